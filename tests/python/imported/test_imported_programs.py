"""A model from outside beside a Python program."""

import itertools

import pytest

import relucc

torch = pytest.importorskip("torch")


def add(a, b):
    return a + b


def subtract(a, b):
    return a - b


def table_model(function, values, width):
    """A neuron for each pair of one-hot inputs, and a logit for each bit of the result."""
    pairs = list(itertools.product(values, repeat=2))
    first, last = torch.nn.Linear(2 * len(values), len(pairs)), torch.nn.Linear(len(pairs), width)
    codes = [[float(x == value) for x in pair for value in values] for pair in pairs]
    first.weight.data, first.bias.data = torch.tensor(codes), -torch.ones(len(pairs))
    digits = [[float(function(*pair) >> bit & 1) for pair in pairs] for bit in range(width)]
    last.weight.data, last.bias.data = torch.tensor(digits), torch.full([width], -0.5)
    return torch.nn.Sequential(first, torch.nn.ReLU(), last)


@pytest.mark.parametrize(
    ("function", "values", "width"),
    [(add, range(4), 3), (add, range(3, 8), 4), (subtract, range(5), 4)],
)
def test_signs_give_the_binary_digits_of_a_result(function, values, width):
    program, model = relucc.program(function, values, values), table_model(function, values, width)
    options = {"readout": "sign", "encoding": "one_hot"}
    assert relucc.prove(model, program, **options).verdict == "proved"
    assert relucc.prove(relucc.load(model, program, **options), program).verdict == "proved"
    model[2].weight.data[-1, 1] = 1 - model[2].weight.data[-1, 1]
    proof = relucc.prove(model, program, **options)
    assert proof.counterexample.inputs == {"a": values[0], "b": values[1]}
    assert (proof.share.wrong, proof.share.inputs) == (1, len(values) ** 2)


def test_a_precondition_is_named_as_the_output_that_a_model_lacks():
    program = relucc.program(add, range(4), range(4), requires=lambda a, b: a != b)
    with pytest.raises(relucc.InputError, match=r"need 2.*'precondition'.*without requires"):
        relucc.prove(torch.nn.Linear(2, 1), program)


def test_a_signed_word_is_one_hot_in_unsigned_order():
    program = relucc.program(lambda a: a >> 1 & a & 1, range(-2, 2))
    model = torch.nn.Linear(4, 1, bias=False)
    model.weight.data = torch.tensor([[0.0, 0, 0, 1]])
    assert program.inputs[0].signed
    assert relucc.prove(model, program, encoding="one_hot", readout="sign").verdict == "proved"
