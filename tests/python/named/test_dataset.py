"""`Network.dataset`, and the one-hot inputs and logits of the exports."""

import numpy as np
import onnxruntime
import pytest
from named_cases import ADDER, as_lists, random_circuit

import command_line
import relucc
from relucc import InputError
from samples import all_inputs, values_of


def test_every_wire_is_labelled_even_if_it_was_optimised_away():
    net = relucc.compile(ADDER)
    inputs, outputs, wires = net.dataset()
    a, b = np.divmod(np.arange(256), 16)
    assert net.trace(a=0, b=0)["pass2"] is None
    assert (inputs.dtype, inputs.tolist()) == (np.float32, net.pack(a=a, b=b).tolist())
    assert net.unpack(outputs)["sum"].tolist() == wires["sum"].tolist() == (a + b).tolist()
    assert wires["pass2"].tolist() == ((a ^ b) >> 2 & 1 & (a % 4 + b % 4 >= 4)).tolist()
    assert as_lists(net.dataset(inputs={"a": a, "b": b}).wires) == as_lists(wires)
    assert net.dataset(inputs=inputs[53]).wires["sum"].tolist() == [8]


def test_samples_cover_the_types_and_follow_the_seed():
    text = "input w : bits<100>\ninput x : num<-1,0.5,1>\nv = not w\noutput v\noutput x\n"
    net = relucc.compile(relucc.parse(text))
    inputs, _, wires = net.dataset(200, seed=3)
    assert set(wires["x"].tolist()) == {-1, -0.5, 0, 0.5}
    assert set((wires["w"] + wires["v"]).tolist()) == {2**100 - 1}
    assert inputs[:, :100].min(0).max() == 0 < inputs[:, :100].max(0).min()
    assert (
        inputs.tolist()
        == net.dataset(200, seed=3).inputs.tolist()
        != net.dataset(200).inputs.tolist()
    )
    assert net.dataset(0).inputs.shape == (0, 101)
    for arguments, message in [
        ({}, r"at least 2\^102 inputs.*give a number of samples"),
        ({"samples": 10**12}, "pass the limit"),
        ({"samples": 1.5}, "samples must be a whole number"),
        ({"samples": 1, "inputs": inputs}, "not both"),
        ({"samples": 1, "one_hot": True}, "'w' : bits<100> brings them past the limit"),
        ({"inputs": inputs + 2}, "row 0"),
    ]:
        with pytest.raises(InputError, match=message):
            net.dataset(**arguments)


def test_a_programs_ranges_and_precondition_are_kept():
    def both(a, b):
        return a & b

    program = relucc.program(both, range(-2, 3), range(6), requires=lambda a, b: a < b)
    net = relucc.compile(program)
    allowed = {(a, b) for a in range(-2, 3) for b in range(6) if a < b}
    for data, count in ((net.dataset(), len(allowed)), (net.dataset(500), 500)):
        assert len(data.inputs) == count
        assert {tuple(row) for row in data.inputs.tolist()} == {
            tuple(net.pack(a=a, b=b)[0].tolist()) for a, b in allowed
        }


def test_a_cells_state_is_among_its_inputs():
    text = "input add : bits<2>\nstate total : bits<2> = 1\nsum = add total add\nnext total = sum\n"
    inputs, _, wires = relucc.compile(relucc.parse(text + "output total\n")).dataset()
    assert inputs.shape == (16, 4)
    assert wires["sum"].tolist() == [(a + b) % 4 for a in range(4) for b in range(4)]


def one_hot(ports, values):
    parts = [np.array(values[port.name])[:, None] == values_of(port.type) for port in ports]
    return np.hstack(parts).astype(np.float32)


def check_logits(circuit, logits, outputs):
    sizes = [len(values_of(port.type)) for port in circuit.outputs]
    for port, own in zip(circuit.outputs, np.split(logits, np.cumsum(sizes)[:-1], 1), strict=True):
        assert np.array(values_of(port.type))[own.argmax(1)].tolist() == outputs[port.name].tolist()
        assert np.diff(np.sort(own)[:, -2:]).min(initial=16) == 16


@pytest.mark.parametrize("seed", range(4))
def test_every_export_takes_one_hot_inputs_and_gives_logits(seed):
    torch = pytest.importorskip("torch")
    circuit = random_circuit(seed)
    net = relucc.compile(circuit, dtype="float32", layout=["dag", "mlp"][seed % 2], patchable=True)
    values = all_inputs(circuit.inputs)
    inputs, outputs = one_hot(circuit.inputs, values), circuit(values)
    both = {"one_hot": True, "logits": True}
    data = net.dataset(**both)
    assert data.inputs.tolist() == inputs.tolist()
    assert data.outputs.tolist() == one_hot(circuit.outputs, outputs).tolist()

    [logits] = onnxruntime.InferenceSession(net.to_onnx(**both)).run(None, {"input": inputs})
    check_logits(circuit, logits, outputs)
    dense = [net.to_torch(**both), net.to_torch(activation="gelu", **both)]
    for model in [*dense, net.to_hooked(**both), net.to_hooked(mix="dense", **both)]:
        assert model(torch.tensor(inputs)).tolist() == logits.tolist()
    assert len(dense[0]) == 2 * net.stats.depth + 1
    assert (
        net.to_torch(one_hot=True)(torch.tensor(inputs)).tolist()
        == circuit(net.pack(values)).tolist()
    )
    assert net.to_torch(logits=True)(torch.tensor(net.dataset().inputs)).tolist() == logits.tolist()
    patched = net.to_hooked(**both).run_with_patch(values, {"b0": 1}).numpy()
    check_logits(circuit, patched, circuit.patch(b0=1)(values))


def test_the_command_line_has_both_options(tmp_path):
    network = command_line.compile_file(tmp_path, ADDER)
    command_line.relucc("export", network, "--one-hot", "--logits", "-o", tmp_path / "net.onnx")
    expected = relucc.load(network).to_onnx(one_hot=True, logits=True)
    assert (tmp_path / "net.onnx").read_bytes() == expected
    refusal = command_line.relucc("export", network, "--logits", "-o", tmp_path / "a.nir", status=2)
    assert "--logits is for an ONNX model" in refusal


def test_logits_that_would_round_are_refused():
    torch = pytest.importorskip("torch")
    net = relucc.compile(relucc.parse("input x : num<0,9000>\noutput x\n"), dtype="float32")
    with pytest.raises(InputError, match="logits would not be exact in float32.*float64"):
        net.to_onnx(logits=True)
    with pytest.raises(InputError, match="not exact in float32; it is in float64"):
        net.to_hooked(logits=True, dtype="float32")
    inputs = torch.tensor([[8999.0], [4097]], dtype=torch.float64)
    for model in (net.to_torch(logits=True, dtype="float64"), net.to_hooked(logits=True)):
        assert model(inputs).argmax(1).tolist() == [8999, 4097]
    with pytest.raises(InputError, match="convolutional model cannot"):
        net.to_onnx(one_hot=True, conv=1)
    with pytest.raises(InputError, match="'w' : bits<17> brings them past the limit of 65536"):
        relucc.compile(relucc.parse("input w : bits<17>\noutput w\n")).to_onnx(one_hot=True)
