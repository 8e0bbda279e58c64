"""`Network.to_hooked`: reading and patching wires, and the hook points."""

import copy
import itertools
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from named_cases import (
    ADDER,
    LAYOUTS,
    SCRAMBLES,
    SEEDS,
    as_lists,
    check_every_patch,
    patched_outputs,
    random_circuit,
)

import relucc
from command_line import edit_tensor
from relucc import InputError, SampleError

torch = pytest.importorskip("torch")
CASES = list(itertools.product(LAYOUTS, SCRAMBLES))


@pytest.fixture(scope="module")
def adder4():
    return relucc.read(ADDER)


@pytest.fixture(scope="module")
def net(adder4):
    return relucc.compile(adder4, patchable=True, layout="mlp").scramble(3, split=0.7)


@pytest.fixture
def model(net):
    return net.to_hooked()


@pytest.mark.parametrize(("layout", "scramble"), CASES)
def test_patching_any_wire_equals_patching_the_circuit(layout, scramble):
    for seed in range(CASES.index((layout, scramble)), SEEDS * len(CASES), len(CASES)):
        circuit = random_circuit(seed, rounds=1 if "paper" in layout else 2)
        net = SCRAMBLES[scramble](relucc.compile(circuit, patchable=True, **LAYOUTS[layout]), seed)
        narrowest = "bfloat16" if "bfloat16" in net.stats.exact_in else None
        check_every_patch(net.to_hooked(dtype=narrowest), net, circuit, seed)


@pytest.mark.parametrize("optimize", ["size", "depth", "none"])
@pytest.mark.parametrize("layout", ["dag", "mlp"])
def test_an_optimised_network_gives_each_wire_that_it_holds(optimize, layout, adder4):
    for circuit in (adder4, random_circuit(5)):
        net = relucc.compile(circuit, optimize=optimize, layout=layout).scramble(1, off_kink=True)
        inputs, outputs, wires = net.dataset(unnamed=True)
        found, cache = net.to_hooked().run_with_cache(inputs, wires.__contains__)
        kept = [
            name for name, value in net.trace(inputs[0], unnamed=True).items() if value is not None
        ]
        assert found.tolist() == outputs.tolist()
        assert as_lists(cache) == {name: wires[name].tolist() for name in kept}


def test_wires_are_read_through_shared_sums():
    lines = [f"input x{at} : num<0,1>" for at in range(1600)] + ["s0 = add x0 x0"]
    lines += [f"s{at} = add s{at - 1} x{at}" for at in range(1, 1600)] + ["output s1599"]
    net = relucc.compile(relucc.parse("\n".join(lines)), optimize="none")
    assert net.key()["version"] == 2
    inputs = net.dataset(3).inputs
    _, cache = net.to_hooked().run_with_cache(inputs, ["s700", "s1599"])
    sums = inputs.cumsum(1) + inputs[:, :1]
    assert as_lists(cache) == {"s700": sums[:, 700].tolist(), "s1599": sums[:, 1599].tolist()}
    direction = np.r_[2, np.ones(700), np.zeros(899 + net.stats.neurons)]
    assert relucc.score(net, "s700", direction=direction).f1 == 1


def test_what_cannot_be_exact_is_refused_with_the_remedy(adder4, tmp_path):
    model = relucc.compile(adder4).to_hooked()
    inputs = {"a": 3, "b": 5}
    with pytest.raises(InputError, match="'carry2' cannot be patched exactly.*patchable=True"):
        model.run_with_patch(inputs, {"carry2": 0})
    with pytest.raises(InputError, match="patchable=True"):
        model.add_hook("carry2", print)
    with pytest.raises(KeyError, match="optimisation merged the wire .*pass2"):
        model.run_with_cache(inputs)[1]["pass2"]
    with pytest.raises(InputError, match='optimize="none"'):
        model.run_with_cache(inputs, "pass2")

    unnamed = relucc.circuit(lambda a, b: {"y": (a & b) ^ a}, a=relucc.bit, b=relucc.bit)
    model = relucc.compile(unnamed, patchable=True).to_hooked()
    with pytest.raises(InputError, match=r"'%2' has no name.*name_wires\(\)"):
        model.run_with_patch([1, 1], {"%2": 0})
    named = relucc.compile(unnamed.name_wires(), patchable=True).to_hooked()
    assert named.run_with_patch([1, 1], {"w2": 0}).tolist() == [1]

    path = tmp_path / "edited.safetensors"
    net = relucc.compile(adder4, patchable=True)
    net.save(path)
    edit_tensor(path, "bias", [1] * (net.stats.neurons + 5))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", relucc.ExactnessWarning)
        with pytest.raises(InputError, match="has been edited"):
            relucc.load(path).to_hooked().run_with_patch(inputs, {"carry2": 0})


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ({"cary2": 0}, "no wire is named 'cary2'; did you mean 'carry2'"),
        ({"carry2": 2}, "wire 'carry2': 2 is not a value of bits<1>"),
        ({"carry2": [0, 0.5]}, "row 1, wire 'carry2': 0.5 is not"),
        ({"carry2": [0, float("nan")]}, "row 1, wire 'carry2'"),
        ({"carry2": [0, 1, 1]}, r"one value, or 2 with one for each sample.*\[3\]"),
        ({"a": [[0, 1, 2, 0]] * 2}, "wire 'a': 2 is not a value of bits<1>"),
        (["carry2"], "expected a dict"),
    ],
)
def test_a_bad_patch_is_refused_and_leaves_no_hook(model, patch, message):
    inputs = {"a": [3, 1], "b": 5}
    with pytest.raises(InputError, match=message):
        model.run_with_patch(inputs, patch)
    assert not any(point._forward_hooks for point in model.hook_points())


def test_values_come_in_every_shape(model, net):
    inputs = torch.tensor(net.pack(a=[3, 1], b=5))
    for values in (
        [9, 2],
        torch.tensor([9.0, 2]),
        np.array([[9], [2]]),
        [[1, 0, 0, 1], [0, 1, 0, 0]],
    ):
        assert net.unpack(model.run_with_patch(inputs, {"a": values}))["sum"].tolist() == [14, 7]
    assert net.unpack(model.run_with_patch(inputs, {"a": 9}))["sum"].tolist() == [14, 14]
    outputs, cache = model.run_with_cache({"a": 3, "b": 5}, patch={"carry2": 0})
    assert (outputs.tolist(), cache["sum"].item(), cache["carry2"].shape) == (
        [0, 0, 1, 0, 0],
        4,
        (),
    )
    outputs, cache = model.run_with_cache(torch.empty(0, 8), patch={"carry2": 0})
    assert (outputs.shape, cache["sum"].shape) == ((0, 5), (0,))
    with pytest.raises(InputError, match=r"\[samples, 8\]"):
        model(torch.zeros(2, 7))
    with pytest.raises(SampleError):
        model({"a": [16], "b": 0})


def test_a_wire_from_one_run_can_be_put_into_another(model, net, adder4):
    clean, other = net.dataset(40, seed=1), net.dataset(40, seed=2)
    _, cache = model.run_with_cache(other.inputs)
    outputs = model.run_with_patch(clean.inputs, {"carry2": cache["carry2"]})
    expected = patched_outputs(adder4, clean.inputs, {"carry2": other.wires["carry2"]})
    assert outputs.tolist() == expected != clean.outputs.tolist()


def test_wide_and_signed_words_and_odd_names():
    text = 'input x : bits<70> signed\n"a.b/c" = not x\na_b_c = not "a.b/c"\noutput y = a_b_c\n'
    net = relucc.compile(relucc.parse(text), patchable=True)
    model = net.to_hooked()
    outputs, cache = model.run_with_cache({"x": [1, 2]}, patch={"x": [-1, 2**69 + 1]})
    assert net.unpack(outputs)["y"].tolist() == cache["a_b_c"].tolist() == [2**70 - 1, 2**69 + 1]
    assert model.wires.hook_a_b_c[69].wire == "a_b_c"
    assert {point.wire for point in model.hook_points()} == {None, "x", "a.b/c", "a_b_c"}
    with pytest.raises(InputError, match="the output of that name is the wire 'a_b_c'"):
        model.run_with_patch({"x": 1}, {"y": 0})


def test_a_patched_network_can_be_patched_again(adder4):
    net = relucc.compile(adder4, patchable=True, restore=True).patch(a=7, carry1=1)
    outputs = net.to_hooked().run_with_patch({"a": 0, "b": [0, 0]}, {"a": [2, 4], "carry1": [1, 0]})
    assert net.unpack(outputs)["sum"].tolist() == [4, 4]


def test_a_cell_gives_one_step():
    text = "input add : bits<3>\nstate total : bits<3> = 1\nsum = add total add\nnext total = sum\n"
    cell = relucc.compile(relucc.parse(text + "output total\n"), patchable=True)
    outputs, cache = cell.to_hooked().run_with_cache({"add": 2}, patch={"total": 4})
    assert (outputs.tolist(), cache["sum"].item()) == ([0, 0, 1, 0, 1, 1], 6)


def test_a_network_with_no_neurons():
    net = relucc.compile(relucc.parse("input x : num<0,3>\ny = add x x\noutput y\n"))
    for mix in (None, "dense"):
        outputs, cache = net.to_hooked(mix=mix).run_with_cache({"x": [1, 3]})
        assert (outputs.tolist(), cache["y"].tolist()) == ([[2], [6]], [2, 6])


@pytest.mark.parametrize("layout", ["dag", "mlp"])
def test_the_blocks_hold_the_keys_neurons(adder4, layout):
    net = relucc.compile(adder4, optimize="none", layout=layout)
    inputs = net.dataset().inputs
    _, cache = net.to_hooked().run_with_cache(inputs, lambda name: ".mlp." in name)
    for about, expected in zip(net.key()["neurons"], net.activations(inputs).T, strict=True):
        pre, post = (
            cache[f"blocks.{about['layer'] - 1}.mlp.hook_{end}"] for end in ("pre", "post")
        )
        assert post[:, about["position"]].tolist() == expected.tolist()
        assert torch.equal(pre.relu(), post)


def test_hooks_may_return_a_tensor_or_write_in_place(model, net):
    def returning(value, hook):
        return torch.zeros_like(value)

    def in_place(value, hook):
        value[:] = 0

    def total(**hooks):
        return net.unpack(model.run_with_hooks({"a": 3, "b": 5}, **hooks))["sum"]

    for name, hook in itertools.product(["carry2", "wires.hook_carry2"], [returning, in_place]):
        assert total(fwd_hooks=[(name, hook)]) == 4
    assert total(fwd_hooks=[("a", in_place)]) == 5
    model.add_hook(lambda name: name.endswith("carry2"), in_place)
    assert total(fwd_hooks=[("a", lambda value, hook: value + (hook.column == 3))]) == 12
    assert total() == 4
    model.reset_hooks()
    assert total() == 8
    with pytest.raises(InputError, match=r"hook_carry2 must give the shape \[1\]"):
        total(fwd_hooks=[("carry2", lambda value, hook: value[:, None])])
    with pytest.raises(InputError, match=r"nearest is 'blocks\.1\.mlp\.hook_post'"):
        model.add_hook("blocks.1.mlp.post", print)


def test_idle_hook_points_change_no_gradient_and_a_wires_is_its_effect(adder4):
    net = relucc.compile(adder4, patchable=True, layout="mlp").scramble(1, off_kink=True)
    model, plain = net.to_hooked(), net.to_torch(dense=True)
    inputs = torch.tensor(net.dataset().inputs, requires_grad=True)
    seen = {}
    with model.hooks(bwd_hooks=[("carry4", lambda grad, hook: seen.update({hook.wire: grad}))]):
        [hooked] = torch.autograd.grad(3 * model(inputs)[:, 4].sum(), inputs)
    assert torch.equal(hooked, torch.autograd.grad(3 * plain(inputs)[:, 4].sum(), inputs)[0])
    assert hooked.any()
    assert seen["carry4"].tolist() == [3] * 256


@pytest.mark.parametrize("mix", [None, "dense"])
def test_copies_work_and_narrow_formats_warn(net, mix):
    model = net.to_hooked(mix=mix)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model)), model.double()):
        assert net.unpack(twin.run_with_patch({"a": 3, "b": 5}, {"carry2": 0})) == {"sum": 4}
    wide = relucc.compile(relucc.parse("input x : num<0,999>\ny = mul x x\noutput y\n"))
    with pytest.warns(relucc.ExactnessWarning, match="bfloat16"):
        wide.to_hooked(mix=mix).bfloat16()({"x": 3})


def test_names_and_hooks_are_those_of_transformer_lens(net):
    lens = pytest.importorskip("transformer_lens")
    model = net.to_hooked(mix="dense")
    inputs = net.dataset(8).inputs
    _, cache = model.run_with_cache(inputs, lambda name: name in model.hook_dict)
    wrapped = lens.ActivationCache(cache, model)
    assert torch.equal(wrapped["resid_pre", 2] + wrapped["mlp_out", 2], wrapped["resid_post", 2])
    assert torch.equal(wrapped["embed"], wrapped["resid_pre", 0])
    assert wrapped["pre", 1].shape == wrapped["post", 1].shape

    seen = []
    theirs = lens.hook_points.HookPoint()
    theirs.name = lens.utilities.get_act_name("post", 3)
    for point in (theirs, model.hook_dict[theirs.name]):
        point.add_hook(
            lambda value, hook: seen.append((hook.name, hook.layer(), hook.ctx)) or -value
        )
        seen.append(point(torch.ones(1)).tolist())
        point.remove_hooks()
        seen.append(point(torch.ones(1)).tolist())
    assert seen[:3] == seen[3:] == [("blocks.3.mlp.hook_post", 3, {}), [-1], [1]]


@pytest.mark.parametrize("mix", [None, "dense"])
def test_nnsight_reads_and_patches_wires(net, adder4, mix):
    traced = pytest.importorskip("nnsight").NNsight(net.to_hooked(mix=mix))
    data = net.dataset(16)
    with traced.trace(torch.tensor(data.inputs)):
        neurons = traced.blocks[0].mlp.hook_post.output.save()
        carry = traced.wires.hook_carry2.output.clone().save()
        traced.wires.hook_carry2.output = 1 - carry
        outputs = traced.output.save()
    assert neurons.tolist() == net.activations(data.inputs)[:, : neurons.shape[1]].tolist()
    assert carry.tolist() == data.wires["carry2"].tolist()
    flipped = {"carry2": 1 - data.wires["carry2"]}
    assert outputs.tolist() == patched_outputs(adder4, data.inputs, flipped)


def test_relucc_may_be_imported_after_nnsight(tmp_path):
    pytest.importorskip("nnsight")
    code = "import nnsight, relucc, sys; relucc.compile(sys.argv[1]).save(sys.argv[2])"
    (tmp_path / "not.circ").write_text("input a : bit\ny = not a\noutput y\n")
    subprocess.run(
        [sys.executable, "-c", code, "not.circ", tmp_path / "net"], cwd=tmp_path, check=True
    )
    assert relucc.load(tmp_path / "net")(a=0) == {"y": 1}


def test_a_variable_of_a_program_is_told_its_wires():
    def spread(a, b):
        gap = a - b
        return max(gap, 0)

    model = relucc.compile(relucc.program(spread, range(4), range(4)), patchable=True).to_hooked()
    with pytest.raises(relucc.InputError, match=r"no wire is named 'gap'.*'gap@\d+'"):
        model.run_with_patch({"a": 1, "b": 2}, {"gap": 3})
