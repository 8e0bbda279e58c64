"""`relucc key`, `trace`, `patch` and `scramble`, judged from the four tensors alone."""

import itertools
import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from command_line import ROOT, compile_file, compile_text, corpus_file, known_answers, relucc

ADDER = ROOT / "examples" / "adder4.circ"
INPUTS = np.array(list(itertools.product([0, 1], repeat=8)))


def all_values(network, inputs, dtype=np.float64):
    """Inputs and neurons as [values, samples], and outputs as [samples, columns]."""
    tensors = load_file(network)
    start, source = tensors["row_start"], tensors["source"]
    weight, bias = tensors["weight"].astype(dtype), tensors["bias"].astype(dtype)
    first = inputs.shape[1]
    neurons = json.loads(relucc("stats", network, "--json"))["neurons"]
    values = np.zeros((first + len(bias), len(inputs)), dtype)
    values[:first] = inputs.T
    for row in range(len(bias)):
        terms = slice(start[row], start[row + 1])
        total = weight[terms] @ values[source[terms]] + bias[row]
        values[first + row] = np.maximum(total, 0) if row < neurons else total
    return values[: first + neurons], values[first + neurons :].T


def adder_wires(**forced):
    """Each wire of the adder on all inputs, as [columns, samples]."""
    wires = {"a": INPUTS.T[:4], "b": INPUTS.T[4:]}

    def wire(name, value):
        wires[name] = np.full((1, len(INPUTS)), forced[name]) if name in forced else value[None]
        return wires[name][0]

    carry = 0
    for bit in range(4):
        a, b = wire(f"a{bit}", wires["a"][bit]), wire(f"b{bit}", wires["b"][bit])
        one, both = wire(f"one{bit}", a ^ b), wire(f"both{bit}", a & b)
        wire(f"sum{bit}", one ^ carry)
        carry = wire(f"carry{bit + 1}", both | wire(f"pass{bit}", one & carry))
    wires["sum"] = np.vstack([wires[name] for name in ("sum0", "sum1", "sum2", "sum3", "carry4")])
    return wires


def rewritten(network, command, *arguments):
    result = network.with_name(f"{command}.safetensors")
    relucc(command, network, *arguments, "-o", result)
    return result


def check_key(network, wires):
    """Returns the key, and how many columns it has no read-out for."""
    key = json.loads(relucc("key", network))
    values, outputs = all_values(network, INPUTS)
    assert np.array_equal(outputs.T, wires["sum"])
    removed = 0
    for wire in key["wires"]:
        for readout, expected in zip(wire["readout"], wires[wire["name"]], strict=True):
            removed += readout is None
            if readout is not None:
                terms = (weight * values[source] for source, weight in readout["terms"])
                assert np.all(readout["bias"] + sum(terms) == expected), wire["name"]
    for neuron in key["neurons"]:
        if holds := neuron["holds"]:
            column = wires[key["wires"][holds["gate"]]["name"]][holds["column"]]
            assert np.all(values[neuron["value"]] == holds["scale"] * column + holds["offset"])
    assert len({neuron["name"] for neuron in key["neurons"]}) == len(values) - 8
    return key, removed


@pytest.mark.parametrize("layout", ["dag", "mlp"])
@pytest.mark.parametrize("optimize", ["none", "size", "depth"])
def test_the_key_is_true_before_and_after_scrambling(tmp_path, optimize, layout):
    network = compile_file(tmp_path, ADDER, "--optimize", optimize, "--layout", layout, "--restore")
    key, removed = check_key(network, adder_wires())
    assert (removed == 0) == (optimize == "none")
    names = [wire["name"] for wire in key["wires"]]
    sources = [names[source] for source, reader in key["edges"] if names[reader] == "carry2"]
    assert sources == ["both1", "pass1"]
    restoring = [neuron for neuron in key["neurons"] if neuron["role"] == "restoration"]
    assert sorted(names[neuron["gate"]] for neuron in restoring) == ["a"] * 8 + ["b"] * 8

    scrambled = rewritten(network, "scramble", "--seed", 3, "--off-kink")
    key, still_removed = check_key(scrambled, adder_wires())
    assert still_removed == removed
    roles = {neuron["role"] for neuron in key["neurons"]}
    assert roles >= {"logic", "restoration", "decoy"} | ({"copy"} if layout == "mlp" else set())


@pytest.mark.parametrize("layout", ["dag", "mlp"])
def test_a_patch_reaches_every_copy_and_reader(tmp_path, layout):
    network = compile_file(tmp_path, ADDER, "--patchable", "--layout", layout)
    for before in (network, rewritten(network, "scramble", "--off-kink")):
        circuit = tmp_path / "patched.circ"
        options = ("--layout", layout, "--circuit", circuit)
        patched = rewritten(before, "patch", "carry2=1", "a3=0", *options)
        check_key(patched, adder_wires(carry2=1, a3=0))
        assert json.loads(relucc("stats", patched, "--json"))["layout"] == layout
        assert relucc("verify", patched, circuit, "--prove").startswith("proved")


def test_the_same_options_give_the_same_key(tmp_path):
    keys = [
        relucc("key", rewritten(compile_file(tmp_path, ADDER), "scramble", "--seed", seed))
        for seed in (1, 1, 2)
    ]
    assert keys[0] == keys[1] != keys[2]


def test_a_trace_as_json_and_through_noise(tmp_path):
    network = compile_file(tmp_path, ADDER, "--restore")
    trace = json.loads(relucc("trace", network, "a=[0.8, 1.2, 0.1, -0.2]", "b=5", "--json"))
    values = {wire["name"]: wire["value"] for wire in trace["wires"]}
    assert (values["a"], values["carry3"], values["sum"], values["pass2"]) == (3, 1, 8, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trace", "a=3"], "b"),
        (["trace", "a=16", "b=0"], "bits<4>"),
        (["patch", "carry2=1", "-o", "OUT"], "--patchable"),
        (["scramble", "--split", "2", "-o", "OUT"], "from 0 to 1"),
        (["scramble", "--rescale", "99", "-o", "OUT"], "from 0 to 32"),
        (["key", "-o", "NET"], "overwrite"),
        (["view", "-o", "NET"], "overwrite"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(tmp_path, arguments, message):
    network = compile_file(tmp_path, ADDER)
    before = network.read_bytes()
    command, *rest = ({"NET": network, "OUT": tmp_path / "out"}.get(a, a) for a in arguments)
    assert message in relucc(command, network, *rest, status=2)
    assert list(tmp_path.iterdir()) == [network]
    assert network.read_bytes() == before


def test_aes_gives_all_its_vectors_under_noise(tmp_path):
    source = corpus_file("bristol/aes_128.txt")
    inputs, outputs = (np.tile(side, (2, 1)) for side in known_answers(source))
    noise = np.random.default_rng(0).uniform(-0.24, 0.24, inputs.shape)
    noise[len(noise) // 2 :] = np.copysign(0.24, noise[len(noise) // 2 :])
    network = compile_file(tmp_path, source, "--restore")
    for dtype in (np.float64, np.float32):
        assert np.array_equal(all_values(network, inputs + noise, dtype)[1], outputs)


def test_the_shared_sums_of_a_long_chain_give_its_wires(tmp_path):
    length = 2000
    links = (f"input x{k} : num<0,3>\ns{k} = add s{k - 1} x{k}\n" for k in range(1, length))
    network = compile_text(tmp_path, f"input s0 : num<0,3>\n{''.join(links)}output s{length - 1}\n")
    inputs = np.random.default_rng(0).integers(0, 4, (5, length))
    key = json.loads(relucc("key", network))
    values = list(all_values(network, inputs)[0])

    def value_of(form):
        return form["bias"] + sum(weight * values[source] for source, weight in form["terms"])

    assert key["version"] == 2
    for form in key["sums"]:
        values.append(value_of(form))
    readouts = {wire["name"]: wire["readout"][0] for wire in key["wires"]}
    found = [value_of(readouts[f"s{k}"]) for k in range(length)]
    assert np.array_equal(found, inputs.cumsum(axis=1).T)
