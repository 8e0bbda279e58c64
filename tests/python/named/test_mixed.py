"""Hooked modules whose wires lie along dense directions of a residual stream."""

import itertools

import numpy as np
import pytest
from named_cases import (
    ADDER,
    SCRAMBLES,
    SEEDS,
    check_every_patch,
    patched_outputs,
    random_circuit,
)

import relucc
from relucc import InputError

torch = pytest.importorskip("torch")
CASES = list(
    itertools.product(["dense", "superposed"], ["dag", "mlp"], ["plain", "scrambled", "twice"])
)


def last_stream(model, inputs):
    name = f"blocks.{len(model.blocks) - 1}.hook_resid_post"
    return model.run_with_cache(inputs, name)[1][name].double().numpy()


@pytest.mark.parametrize(("mix", "layout", "scramble"), CASES)
def test_patching_any_wire_equals_patching_the_circuit(mix, layout, scramble):
    for seed in range(CASES.index((mix, layout, scramble)), SEEDS * len(CASES), len(CASES)):
        circuit = random_circuit(seed, rounds=1)
        net = SCRAMBLES[scramble](relucc.compile(circuit, patchable=True, layout=layout), seed)
        values = net.stats.inputs + net.stats.neurons
        dimensions = 1 << (values - 1).bit_length() - 1 if mix == "superposed" else None
        check_every_patch(
            net.to_hooked(mix=mix, dimensions=dimensions, seed=seed), net, circuit, seed
        )


@pytest.mark.parametrize(
    ("options", "dimensions"),
    [({"patchable": True}, each) for each in (None, 16, 4)] + [({}, None), ({}, 4)],
)
def test_a_stream_holds_more_wires_than_it_has_dimensions(options, dimensions):
    net = relucc.compile(ADDER, **options)
    model = net.to_hooked(mix="superposed", dimensions=dimensions)
    inputs, outputs, _ = net.dataset()
    key = model.key()
    stream = last_stream(model, inputs)
    columns = sum(each is not None for wire in key["wires"] for each in wire["readout"])
    assert stream.shape[1] == key["dimensions"] == model.dimensions < columns
    assert model(inputs).tolist() == outputs.tolist()
    # Every value is in the stream at once, along its direction.
    values = np.hstack([inputs, net.activations(inputs)])
    assert np.array_equal(stream - stream[0], (values - values[0]) @ np.array(key["directions"]))


def test_directions_are_dense_and_none_repeats_another():
    net = relucc.compile(ADDER, patchable=True)
    for mix, overlap in (("dense", 0), ("superposed", 0.5)):
        directions = np.array(net.to_hooked(mix=mix).key()["directions"])
        products = directions @ directions.T
        squares = products**2 / np.outer(products.diagonal(), products.diagonal())
        assert (squares - np.eye(len(squares))).max() == overlap**2
        assert ((directions != 0).mean(1) >= (1 if mix == "dense" else 0.25)).all()


@pytest.mark.parametrize("options", [{}, {"layout": "mlp"}, {"patchable": True}], ids=str)
def test_the_key_reads_each_wire_from_a_dense_stream(options):
    net = relucc.compile(random_circuit(4), **options).scramble(2, off_kink=True)
    model = net.to_hooked(mix="dense", seed=5)
    inputs, _, wires = net.dataset()
    _, cache = model.run_with_cache(inputs, lambda name: name in model.hook_dict)
    kept = [wire for wire in model.key()["wires"] if None not in wire["directions"]]
    assert len(kept) > 10
    for wire in kept:
        columns = [
            cache[each["hook"]].double().numpy() @ each["read"] + each["bias"]
            for each in wire["directions"]
        ]
        assert (
            sum(each * 2**bit for bit, each in enumerate(columns)).tolist()
            == wires[wire["name"]].tolist()
        )


@pytest.mark.parametrize("mix", ["dense", "superposed"])
def test_moving_the_stream_along_a_wires_direction_patches_it(mix):
    circuit = relucc.read(ADDER)
    net = relucc.compile(circuit, patchable=True).scramble(1, split=0.5)
    model = net.to_hooked(mix=mix)
    inputs, _, wires = net.dataset()
    for wire in model.key()["wires"]:
        if wire["type"] == "bits<1>":
            [direction], value = wire["directions"], wires[wire["name"]]
            move = torch.tensor(np.outer(1 - 2 * value, direction["write"]))
            hook = (direction["hook"], lambda stream, hook, move=move: stream + move.to(stream))
            expected = patched_outputs(circuit, inputs, {wire["name"]: 1 - value})
            assert model.run_with_hooks(inputs, [hook]).tolist() == expected


def test_each_format_that_is_named_is_exact_and_others_are_refused():
    tiny = relucc.compile(relucc.parse("input a : bit\ninput b : bit\ny = and a b\noutput y\n"))
    named = set()
    for net, mix in itertools.product([tiny, relucc.compile(ADDER)], ["dense", "superposed"]):
        inputs, outputs, _ = net.dataset()
        exact_in = net.to_hooked(mix=mix).exact_in
        named.add(exact_in)
        for format in ("bfloat16", "float16", "float32", "float64"):
            if format in exact_in:
                assert net.to_hooked(mix=mix, dtype=format)(inputs).tolist() == outputs.tolist()
            else:
                with pytest.raises(InputError, match=f"not exact in {format}; it is in"):
                    net.to_hooked(mix=mix, dtype=format)
    assert {"bfloat16" in each for each in named} == {False, True}


def test_float64_is_chosen_where_float32_would_round():
    text = "input x : num<0,4000000>\ninput y : num<0,4000000>\nz = max x y\noutput z\n"
    net = relucc.compile(relucc.parse(text), patchable=True, dtype="float32")
    model = net.to_hooked(mix="dense")
    inputs, outputs, _ = net.dataset(200)
    assert (model.exact_in, model(inputs).tolist()) == (("float64",), outputs.tolist())
    with pytest.warns(relucc.ExactnessWarning):
        assert model.float()(inputs).tolist() != outputs.tolist()
    with pytest.raises(InputError, match="too many take over 17 different values"):
        net.to_hooked(mix="superposed")


def test_a_stream_that_float64_cannot_hold_is_refused():
    net = relucc.compile(ADDER, patchable=True, layout="mlp").scramble(1, off_kink=True)
    with pytest.raises(InputError, match="53 bits of float64; give dimensions=32 or more"):
        net.to_hooked(mix="superposed", dimensions=16)


def test_the_seed_chooses_the_directions():
    net = relucc.compile(ADDER)
    first, again, other = (net.to_hooked(mix="dense", seed=seed).key() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mix": "hadamard"}, 'mix must be "dense", "superposed" or None'),
        ({"dimensions": 8}, "dimensions are for a stream"),
        ({"mix": "dense", "dimensions": 24}, "a power of two"),
        ({"mix": "dense", "dimensions": 8}, 'need mix="superposed"'),
        ({"mix": "superposed", "dimensions": 64}, 'need mix="dense"'),
        ({"mix": "superposed", "dimensions": 2}, "more than 16 would share.*dimensions=4 or more"),
        ({"mix": "dense", "dimensions": 2**40}, "limit of 268,435,456 weights"),
        ({"mix": "dense", "seed": -1}, "seed must be a whole number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        relucc.compile(ADDER, patchable=True).to_hooked(**options)
