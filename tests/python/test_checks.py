"""Testing, proving and lifting, from Python."""

import json

import numpy as np
import pytest

import relucc
from command_line import compile_corpus
from relucc import InputError, bits

NEEDLE = 0x0123_4567_89AB_CDEF


@pytest.fixture(scope="module")
def wide():
    circuit = relucc.circuit(lambda a, b: {"y": a + b}, a=bits(64), b=bits(64))
    return circuit, relucc.compile(circuit)


def test_a_test_says_how_much_it_covered(tmp_path, adder, adder_net, wide):
    adder.save(tmp_path / "add.circ")
    adder_net.save(tmp_path / "add.safetensors")
    result = relucc.verify(tmp_path / "add.safetensors", tmp_path / "add.circ")
    assert result
    assert str(result) == "equal on all 65536 inputs"
    assert str(relucc.verify(wide[1], wide[0], samples=1000)) == "equal on 1000 random inputs"


def test_a_counterexample_replays(adder_net):
    wrong = relucc.circuit(lambda a, b: {"sum": a + b, "less": a <= b}, a=bits(8), b=bits(8))
    result = relucc.verify(adder_net, wrong)
    assert not result
    found = result.counterexample
    assert adder_net(found.inputs) == adder_net.unpack(found.network_outputs)
    assert wrong(found.inputs) == adder_net.unpack(found.source_outputs) != adder_net(found.inputs)


def test_a_test_warns_if_only_exact_arithmetic_makes_the_network_right(tmp_path):
    save_file = pytest.importorskip("safetensors.numpy").save_file
    port = [{"name": "x", "type": "bits<1>", "columns": 1}]
    ports = json.dumps({"inputs": port, "outputs": port})
    tensors = {  # relu(x + 2^60) - 2^60
        "row_start": np.array([0, 1, 2], np.int64),
        "source": np.array([0, 1], np.int32),
        "weight": np.ones(2),
        "bias": np.array([2.0**60, -(2.0**60)]),
    }
    save_file(tensors, tmp_path / "n", {"format": "relucc.network", "version": "1", "ports": ports})
    with pytest.warns(relucc.ExactnessWarning, match="uncertified"):
        net = relucc.load(tmp_path / "n")
    with pytest.warns(relucc.ExactnessWarning, match="do not fit float64"):
        assert relucc.verify(net, relucc.circuit(lambda x: x, x=bits(1)))


def test_a_proof_is_true_only_when_proved(wide):
    circuit, net = wide
    proof = relucc.prove(net, circuit)
    assert (bool(proof), proof.verdict) == (True, "proved")

    @relucc.circuit(a=bits(64), b=bits(64))
    def wrong(a, b):
        return relucc.mux((a == NEEDLE) & (b == 5), a + b, 0)

    proof = relucc.prove(net, wrong)
    assert (bool(proof), proof.verdict) == (False, "refuted")
    assert proof.counterexample.inputs == {"a": NEEDLE, "b": 5}


def test_a_budget_that_runs_out_is_no_proof(tmp_path):
    product = relucc.circuit(lambda a, b: a * b, a=bits(48), b=bits(48))
    net = relucc.compile(product, optimize="none")
    proof = relucc.prove(net, product, budget=1e-6)
    assert (bool(proof), proof.verdict) == (False, "undecided")
    with pytest.raises(relucc.BudgetError):
        relucc.lift(net, tmp_path / "net.aig", budget=1e-6)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["aig", "aag"])
def test_a_lifted_circuit_is_the_same_function(tmp_path, adder_net, suffix):
    path = tmp_path / f"add.{suffix}"
    relucc.lift(adder_net, path)
    assert path.read_bytes().startswith(suffix.encode())
    assert relucc.verify(adder_net, path, exhaustive=True)


def test_carries_that_look_ahead_are_lifted(tmp_path):
    net = relucc.load(compile_corpus(tmp_path, "bristol/sha256.txt", "depth"))
    relucc.lift(net, tmp_path / "lifted.aig")
    assert relucc.verify(net, tmp_path / "lifted.aig", samples=256)


def test_arguments_in_the_wrong_order_or_at_odds_are_refused(adder, adder_net, wide):
    with pytest.raises(InputError, match="expected a Network"):
        relucc.verify(adder, adder_net)
    with pytest.raises(InputError, match="bits<64>"):
        relucc.prove(adder_net, wide[0])
    with pytest.raises(InputError, match="samples"):
        relucc.verify(adder_net, adder, samples=5, exhaustive=True)
