"""Tracing, patching, scrambling and verifier benchmarks, from Python."""

import json

import numpy as np
import pytest

import relucc
from command_line import relucc as run_program
from relucc import InputError, bits, vnnlib
from samples import all_inputs


@pytest.fixture(scope="module")
def circuit():
    @relucc.circuit(a=bits(4), b=bits(4))
    def circuit(a, b):
        (a * b).named("unused")
        both = (a & b).named("both")
        return {"y": both + (a ^ b).named("either")}

    return circuit


def test_a_trace_has_each_named_wire_and_marks_the_removed(circuit):
    trace = relucc.compile(circuit, optimize="none").trace(a=6, b=3)
    assert trace == {"a": 6, "b": 3, "unused": 2, "both": 2, "either": 5}
    assert trace.outputs == {"y": 7}
    assert "either" in str(trace)
    net = relucc.compile(circuit)
    assert net.trace(net.pack(a=6, b=3))["unused"] is None
    assert len(net.trace(a=6, b=3, unnamed=True)) > len(trace)
    with pytest.raises(InputError, match="one sample"):
        net.trace(a=[1, 2], b=3)


def test_activations_are_the_neurons_after_their_relu():
    net = relucc.compile(relucc.circuit(lambda a, b: a & b, a=bits(2), b=bits(2)), optimize="none")
    assert net.activations(a=[3, 1, 0], b=3).tolist() == [[1, 1], [1, 0], [0, 0]]
    assert net.activations([0, 1, 0, 1]).tolist() == [0, 1]


@pytest.mark.parametrize("odd_value", [3, 0.1, -1000, np.nan])
@pytest.mark.parametrize("high", [7, 255, 10**6, 2**40])
def test_the_activations_of_a_batch_are_those_of_its_samples(high, odd_value):
    net = relucc.compile(relucc.program(lambda xs: sorted(xs), [range(high + 1)] * 5))
    inputs = np.random.default_rng(1).integers(0, high + 1, (203, 5)).astype(float)
    inputs[150, 2] = odd_value
    expected = [net.activations(row) for row in inputs]
    assert np.array_equal(net.activations(inputs), expected, equal_nan=True)


@pytest.mark.parametrize("options", [{}, {"optimize": "none"}, {"restore": True}])
def test_the_activations_of_a_batch_of_bits_are_those_of_its_samples(circuit, options):
    net = relucc.compile(circuit, **options)
    inputs = np.random.default_rng(2).integers(0, 2, (300, 8))
    for batch in inputs, inputs + 0.125:
        assert np.array_equal(net.activations(batch), [net.activations(row) for row in batch])


def test_the_key_and_the_page_are_the_command_lines(tmp_path, circuit):
    net = relucc.compile(circuit)
    net.save(tmp_path / "net.safetensors")
    assert net.key() == json.loads(run_program("key", tmp_path / "net.safetensors"))
    net.view(tmp_path / "net.html", title="Four bits")
    assert "Four bits" in (tmp_path / "net.html").read_text()
    net.view(tmp_path / "net.dot")
    assert (tmp_path / "net.dot").read_text().startswith("digraph")


def test_a_patched_network_equals_the_patched_circuit(circuit):
    net = relucc.compile(circuit, patchable=True).scramble(3).patch(both=9)
    assert net(a=6, b=3) == {"y": 14}
    assert relucc.verify(net, circuit.patch({"both": 9}))
    with pytest.raises(InputError, match="patchable"):
        relucc.compile(circuit).patch(both=9)
    with pytest.raises(InputError, match="bits<4>"):
        circuit.patch(both=16)


def test_scrambling_keeps_the_function_and_follows_its_seed(circuit):
    net = relucc.compile(circuit)
    inputs = net.pack(all_inputs(net.inputs))
    first, again, other = (net.scramble(seed, decoys=1, off_kink=True) for seed in (1, 1, 2))
    assert np.array_equal(first(inputs), net(inputs))
    assert first.stats.neurons >= 2 * net.stats.neurons
    assert first.to_onnx() == again.to_onnx() != other.to_onnx()


def test_benchmarks_come_with_their_answers(tmp_path, circuit):
    union = relucc.circuit(lambda a, b: a | b, a=bits(4), b=bits(4))
    seven = relucc.circuit(lambda x: x == 7, x=bits(4))
    questions = [
        vnnlib.differ(circuit, union),
        vnnlib.Question("seven", seven, {"x": 7}),
        *vnnlib.family("needle", size=4, count=4),
    ]
    answers = vnnlib.write(questions, tmp_path)
    assert [(each.satisfiable, each.witness) for each in answers[:2]] == [
        (False, None),
        (True, [1, 1, 1, 0]),
    ]
    assert sum(each.satisfiable for each in answers[2:]) == 2
    assert all((tmp_path / f"{each.name}.vnnlib").exists() for each in answers)
    with pytest.raises(InputError, match="witness"):
        vnnlib.write(vnnlib.Question("seven", seven, {"x": 6}), tmp_path)


@pytest.mark.parametrize("given", [str, lambda path: path, lambda path: [path]])
def test_a_question_may_be_a_file(tmp_path, given):
    relucc.circuit(lambda a: a == 2, a=relucc.bits(2)).save(tmp_path / "two.circ")
    (answer,) = relucc.vnnlib.write(given(tmp_path / "two.circ"), tmp_path / "benchmark")
    assert (answer.name, answer.satisfiable, answer.witness) == ("two", True, [0, 1])


def test_any_wire_of_a_netlist_can_be_patched_once_it_has_a_name(tmp_path):
    source = tmp_path / "and3.aag"
    source.write_text("aag 5 3 0 1 2\n2\n4\n6\n10\n8 2 4\n10 8 6\n")
    with pytest.raises(InputError, match=r"Circuit.name_wires\(\)"):
        relucc.compile(source, patchable=True).patch({"%3": 1})
    net = relucc.compile(relucc.read(source).name_wires(), patchable=True)
    assert net.trace(i0=1, i1=1, i2=0) == {"i0": 1, "i1": 1, "i2": 0, "w3": 1, "o0": 0}
    assert net.patch(w3=1)(i0=0, i1=0, i2=1) == {"o0": 1}

    saved = tmp_path / "named.safetensors"
    run_program("compile", source, "--patchable", "--name-wires", "-o", saved)
    assert relucc.load(saved).key() == net.key()


def test_the_dense_form_of_an_mlp_has_the_neurons_of_its_key(circuit):
    onnx = pytest.importorskip("onnx")
    net = relucc.compile(circuit, layout="mlp", patchable=True).scramble(seed=3)
    model = onnx.load_from_string(net.to_onnx(dense=True))
    tensors = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    layers = [net.pack(a=range(16), b=range(15, -1, -1))]
    for layer in range(1, net.stats.depth + 1):
        sums = layers[-1] @ tensors[f"weight{layer}"].T + tensors[f"bias{layer}"]
        layers.append(np.maximum(sums, 0))
    found = [layers[about["layer"]][:, about["position"]] for about in net.key()["neurons"]]
    assert np.array_equal(np.transpose(found), net.activations(layers[0]))
