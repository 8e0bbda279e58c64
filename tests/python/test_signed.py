"""Signed ports, on the command line and in Python."""

import json
import pickle

import numpy as np
import pytest

import relucc
from command_line import compile_text
from command_line import relucc as run_program
from relucc import InputError, bits

DECREMENT = """\
circuit less_one
  input x : bits<{width}>
  one = const bits<{width}> 1
  less = sub x one
  output less
end
input a : bits<{width}> signed
input u : bits<4>
y = call less_one a
output y signed
output plain = y
output v = u
"""
BYTES = DECREMENT.format(width=8)


def marks(holder):
    return [port.signed for port in holder.inputs + holder.outputs]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return compile_text(tmp_path_factory.mktemp("signed"), BYTES, "--patchable")


@pytest.mark.parametrize("width", [1, 2, 8, 63, 64, 65, 200])
def test_python_takes_both_notations_and_gives_either(width):
    circuit = relucc.parse(DECREMENT.format(width=width))
    net, half = relucc.compile(circuit, optimize="none"), 2 ** (width - 1)
    given = [-half, -1, 0, half - 1, 2 * half - 1]
    unsigned = [(value - 1) % (2 * half) for value in given]
    signed = [(value - 1 + half) % (2 * half) - half for value in given]
    for run in (circuit, net):
        assert run(a=given, u=0)["y"].tolist() == unsigned
        result = run(a=given, u=0, signed=True)
        assert (result["y"].tolist(), result["plain"].tolist()) == (signed, unsigned)
        assert run(a=np.array([-1], np.int8), u=0)["y"].tolist() == unsigned[1:2]
        for wrong in (-half - 1, 2 * half):
            with pytest.raises(InputError, match="signed, which takes whole numbers from -"):
                run(a=wrong, u=0)
        with pytest.raises(InputError, match="not a value of bits<4>"):
            run(a=0, u=-1)
    assert net.unpack(net(net.pack(a=given, u=0)), signed=True)["y"].tolist() == signed


def test_the_mark_survives_every_change(tmp_path):
    circuit = relucc.parse(BYTES)
    same = relucc.circuit(lambda x: x + 255, x=bits(8))
    circuits = [circuit.name_wires(), circuit.replace("y", same), circuit.patch(y=-1)]
    options = [{}, {"layout": "mlp"}, {"gates": "paper"}, {"optimize": "depth"}, {"restore": True}]
    nets = [relucc.compile(circuit, **each) for each in options]
    nets += [nets[0].scramble(), relucc.compile(circuit, patchable=True).patch(a=-3)]
    for each in circuits + nets:
        assert marks(pickle.loads(pickle.dumps(each))) == [True, False, True, False, False]
    assert nets[-1](a=0, u=0)["y"] == 252
    assert marks(circuit.fix(a=-3)) == [False, True, False, False]
    assert circuit.fix(a=-3)(u=0, signed=True)["y"] == -4
    assert relucc.circuit(lambda u: circuit(-3, u), u=bits(4))(u=0)["o0"] == 252


def test_the_mark_changes_only_the_list_of_ports():
    circuit, unmarked = relucc.parse(BYTES), relucc.parse(BYTES.replace(" signed", ""))
    net, plain = relucc.compile(circuit), relucc.compile(unmarked)
    assert net.inputs == plain.inputs == (("a", bits(8)), ("u", bits(4)))
    assert relucc.prove(plain, circuit).verdict == relucc.prove(net, unmarked).verdict == "proved"
    files = [each._handle.serialize() for each in (net, plain)]
    tensors = [file[8 + int.from_bytes(file[:8], "little") :] for file in files]
    assert tensors[0] == tensors[1]
    assert b"signed" not in files[1]


def test_a_port_may_be_named_signed():
    circuit = relucc.parse("input signed : bits<2> signed\noutput signed signed\n")
    net = relucc.compile(relucc.parse(str(circuit)))
    assert net(signed=-1) == circuit(signed=-1) == net.trace(signed=-1).outputs == {"signed": 3}
    assert net.run({"signed": 3}, signed=True) == {"signed": -1}


def test_only_words_can_be_signed():
    with pytest.raises(InputError, match=r"1: only a port of bits<N> can be signed"):
        relucc.parse("input a : num<0,3> signed\noutput a\n")


def test_run_prints_unsigned_unless_asked(saved):
    assert run_program("run", saved, "a=-3", "u=15") == "y=252\nplain=252\nv=15\n"
    assert run_program("run", saved, "a=-0x3", "u=15", "--signed") == "y=-4\nplain=252\nv=15\n"
    assert json.loads(run_program("run", saved, "a=0", "u=0", "--signed", "--json"))["y"] == -1
    assert "from -128 to 255" in run_program("run", saved, "a=-129", "u=0", status=2)
    assert "from 0 to 15" in run_program("run", saved, "a=0", "u=-1", status=2)


def test_a_batch_takes_and_gives_negative_numbers(saved, tmp_path):
    batch = tmp_path / "batch.csv"
    batch.write_text("a,u\n-128,0\n-3,1\n200,2\n")
    printed = run_program("run", saved, "--input", batch, "--signed")
    assert printed == "y,plain,v\n127,127,0\n-4,252,1\n-57,199,2\n"
    batch.write_text("a,u\n-1000,-1\n-3.9,1\n-0.5,2\n")
    printed = run_program("run", saved, "--input", batch, "--signed", "--round")
    assert printed == "y,plain,v\n127,127,0\n-4,252,1\n-1,255,2\n"


@pytest.mark.parametrize("options", [[], ["--round"], ["--real"]])
def test_one_signed_bit_is_minus_one(tmp_path, options):
    net = compile_text(tmp_path, "input a : bit signed\noutput a signed\n")
    assert run_program("run", net, "a=-1", *options) == "a=1\n"
    assert run_program("run", net, "a=1", "--signed", *options) == "a=-1\n"


def test_trace_and_stats_show_the_sign(saved):
    traced = json.loads(run_program("trace", saved, "a=-3", "u=9", "--signed", "--json"))
    values = {wire["name"]: wire["value"] for wire in traced["wires"] + traced["outputs"]}
    assert [values[name] for name in ("a", "u", "y", "plain")] == [-3, 9, -4, 252]
    trace = relucc.load(saved).trace(a=-3, u=9, signed=True)
    assert {**trace, **trace.outputs} == values
    assert f"{trace}\n" == run_program("trace", saved, "a=-3", "u=9", "--signed")
    assert "-" not in run_program("trace", saved, "a=-3", "u=9")
    assert "a : bits<8> signed, u : bits<4>)" in run_program("stats", saved)


def test_a_patched_circuit_keeps_its_marks(saved, tmp_path):
    files = ("-o", tmp_path / "net.safetensors", "--circuit", tmp_path / "patched.circ")
    run_program("patch", saved, "y=-7", *files)
    assert relucc.read(files[-1])(a=-1, u=0, signed=True)["y"] == -7
