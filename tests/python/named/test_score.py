"""`relucc.score`: claims about neurons, edges, connections and directions."""

import numpy as np
import pytest
from named_cases import ADDER

import relucc
from relucc import InputError, score

# Neuron 0 is x, and neuron 1 is y. No output reads neuron 2.
SMALL = """
input a : bit
input b : bit
input c : bit
x = and a b
y = and x c
idle = and a c
output y
"""


@pytest.fixture(scope="module")
def small():
    return relucc.compile(relucc.parse(SMALL), optimize="none")


def shares(result):
    return result.precision, result.recall


def test_neurons_in_each_spelling(small):
    for claim in ([0, 2], ["x:0", "idle:0"], [(1, 0), (1, 1)], np.array([True, False, True])):
        result = score(small, neurons=claim)
        assert (*shares(result), result.f1, result.extra, result.missed) == (
            0.5,
            0.5,
            0.5,
            (2,),
            (1,),
        )
    assert shares(score(small, "y", neurons=[0, 1])) == (0.5, 1)
    assert shares(score(small, "y", neurons=[1], upstream=True)) == (1, 0.5)
    assert shares(score(small, neurons=[])) == (0, 0)


def test_edges_and_connections(small):
    result = score(small, edges=[("a", "x"), ("x", "y"), ("a", "y"), ("a", "x")])
    assert (*shares(result), result.extra) == (2 / 3, 0.5, (("a", "y"),))
    assert result.missed == (("b", "x"), ("c", "y"))
    assert shares(score(small, "y", edges=[("x", "y")])) == (1, 0.5)
    assert shares(score(small, "y", edges=[("x", "y")], upstream=True)) == (1, 0.25)
    assert shares(score(small, edges=small.key()["edges"])) == (4 / 6, 1)
    result = score(small, connections=np.array([[0, 3], [3, 4], [4, 6], [0, 5]]))
    assert (*shares(result), result.missed) == (0.75, 0.6, ((1, 3), (2, 4)))


def test_edges_between_named_wires_pass_over_the_others():
    circuit = relucc.circuit(lambda a, b: ((a & b) ^ a).named("y"), a=relucc.bit, b=relucc.bit)
    net = relucc.compile(circuit)
    assert shares(score(net, edges=[("a", "y"), ("b", "y")])) == (1, 1)
    assert shares(score(net, edges=[("a", "y"), ("b", "y"), ("%2", "y")])) == (2 / 3, 0.5)


@pytest.mark.parametrize("layout", ["dag", "mlp"])
def test_decoys_are_never_part_of_the_truth(layout):
    net = relucc.compile(ADDER, patchable=True, layout=layout).scramble(7, split=0, decoys=1)
    neurons = net.key()["neurons"]
    decoys = tuple(number for number, about in enumerate(neurons) if about["role"] == "decoy")
    result = score(net, neurons=range(len(neurons)))
    assert (result.extra, result.recall) == (decoys, 1)
    assert result.precision == (len(neurons) - len(decoys)) / len(neurons) < 0.6


def test_directions_among_neurons(small):
    assert shares(score(small, "x", direction=[-3, 0, 0])) == (1, 1)
    assert shares(score(small, "x", direction=[3, 4, 0])) == (0.36, 0.36)
    assert shares(score(small, "x", direction=[[1, 1, 0], [1, -1, 0], [2, 0, 0]])) == (0.5, 1)
    assert shares(score(small, "x", direction=[0, 0, 0])) == (0, 0)
    assert shares(score(small, "b", direction=[0, 1, 0, 0, 0, 0])) == (1, 1)


def test_a_read_out_is_a_true_direction_and_a_word_has_several():
    net = relucc.compile(ADDER).scramble(1)
    readouts = next(wire["readout"] for wire in net.key()["wires"] if wire["name"] == "sum")
    directions = np.zeros((5, 8 + net.stats.neurons))
    for direction, readout in zip(directions, readouts, strict=True):
        for value, weight in readout["terms"]:
            direction[value] = weight
    assert shares(score(net, "sum", direction=directions)) == (1, 1)
    assert shares(score(net, "sum", direction=directions[2], column=2)) == (1, 1)
    assert score(net, "sum", direction=directions[2]).recall < 0.5


@pytest.mark.parametrize("mix", ["dense", "superposed"])
def test_directions_in_a_stream(mix):
    pytest.importorskip("torch")
    model = relucc.compile(ADDER, patchable=True).scramble(1).to_hooked(mix=mix)
    true = {wire["name"]: wire["directions"][0] for wire in model.key()["wires"]}
    carry = true["carry2"]
    for at in (None, carry["hook"], carry["hook"].replace("resid_post", "mlp_out")):
        assert shares(score(model, "carry2", direction=carry["write"], at=at)) == (1, 1)
    assert score(model, "carry2", direction=true["carry3"]["write"]).f1 <= 0.5 * (mix != "dense")
    with pytest.raises(InputError, match="no direction for the wire 'carry2'"):
        score(model, "carry2", direction=carry["write"], at=carry["hook"].replace("post", "pre"))
    with pytest.raises(InputError, match="after their ReLU"):
        score(model, "carry2", direction=carry["write"], at="blocks.0.mlp.hook_pre")


def test_a_direction_in_one_layer(small):
    pytest.importorskip("torch")
    result = score(small.to_hooked(), "idle", direction=[3, 4], at="blocks.0.mlp.hook_post")
    assert shares(result) == (0.64, 0.64)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({}, "give just one of"),
        ({"neurons": [0], "edges": []}, "give just one of"),
        ({"neurons": [3]}, "3 is not one of the 3 neurons"),
        ({"neurons": [0.5]}, "0.5 is not one of"),
        ({"neurons": 0}, "neurons must be a list"),
        ({"neurons": [True]}, "a mask needs 3 entries"),
        ({"neurons": [(9, 0)]}, "no neuron has"),
        ({"neurons": [0], "at": "hook_input"}, "are for a direction"),
        ({"edges": [("a", "x", "y")]}, "a source and a reader"),
        ({"edges": [("a", "z")]}, "no wire is named 'z'"),
        ({"direction": [1, 0, 0]}, "against one wire"),
        ({"wire": "x", "direction": [1, 0]}, "3 finite numbers"),
        ({"wire": "x", "direction": [1, 0, np.nan]}, "3 finite numbers"),
        ({"wire": "x", "direction": [1, 0, 0], "at": "hook_input"}, "give what to_hooked returned"),
    ],
)
def test_refusals(small, claim, message):
    with pytest.raises(InputError, match=message):
        score(small, **claim)
