"""Verdicts on trained and mutated models, against enumeration in exact arithmetic."""

import copy
import functools
import itertools
import os
import random
from collections import Counter
from fractions import Fraction

import pytest
from oracle import Task, exact_outputs

import relucc
from relucc._imported.models import compare
from relucc._verify import prove_model

torch = pytest.importorskip("torch")

MODELS = 200 * int(os.environ.get("RELUCC_MUTATIONS", "1"))
WORDS = "input a : bits<{}>\ninput b : bits<{}>\ny = {} a b\noutput y\n"
PARITY = "input x : bits<5>\ny = parity x\noutput y\n"
NUMBERS = "input a : num<-1,1.5,1>\ninput b : num<-2,2>\ny = {} a b\noutput y\n"
TASKS = [
    (WORDS.format(3, 3, "lt"), lambda a, b: a < b, ["bits", "bits"]),
    (WORDS.format(2, 2, "ge"), lambda a, b: a >= b, ["signs", "numbers"]),
    (WORDS.format(2, 2, "add"), lambda a, b: (a + b) % 4, ["one_hot", "signs"]),
    (PARITY, lambda x: int(x).bit_count() % 2, ["signs"]),
    (NUMBERS.format("lt"), lambda a, b: a < b, ["bits", "one_hot"]),
    (NUMBERS.format("max"), max, ["numbers", "numbers"]),
]


def floats(rows, dtype=torch.float32):
    return torch.tensor([[float(value) for value in row] for row in rows], dtype=dtype)


def linears(model):
    return list(model[::2])


def run_exactly(model, task):
    return exact_outputs([(each.weight, each.bias) for each in linears(model)], task.inputs)


def perceptron(*widths):
    layers = [torch.nn.Linear(a, b) for a, b in itertools.pairwise(widths)]
    return torch.nn.Sequential(*[each for one in layers for each in (one, torch.nn.ReLU())][:-1])


def trained(task, readout):
    torch.manual_seed(0)
    inputs, targets = floats(task.inputs), floats(task.targets(readout))
    model = perceptron(inputs.shape[1], 14, 10, targets.shape[1])
    optimizer = torch.optim.Rprop(model.parameters())
    for _ in range(70):
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()
    return model


def tabulated(task, readout):
    """Exactly right: its first layer has the distances from each value of each input."""
    inputs, targets = floats(task.inputs), floats(task.targets(readout))
    kinks = [
        (at, value) for at, column in enumerate(inputs.T) for value in column.unique().tolist()
    ]
    model = perceptron(inputs.shape[1], 2 * len(kinks), len(inputs), targets.shape[1])
    first, second, third = linears(model)
    signs = torch.tensor([1.0, -1.0]).repeat(len(kinks))
    places, values = (torch.tensor(each).repeat_interleave(2) for each in zip(*kinks, strict=True))
    first.weight.data = signs[:, None] * torch.eye(inputs.shape[1])[places]
    first.bias.data = -signs * values
    second.weight.data = -2.0 * (inputs[:, places] == values)
    second.bias.data = torch.ones(len(inputs))
    third.weight.data, third.bias.data = targets.T.clone(), torch.zeros(targets.shape[1])
    return model


@functools.cache
def starting_point(number, readout, make):
    task = Task(*TASKS[number])
    return task, make(task, readout)


def move_to_a_tie(model, task, readout, choices):
    """Shifts a bias until the narrowest margin is as near to zero as the format allows."""
    outputs, targets = run_exactly(model, task), task.targets(readout)
    column = choices.randrange(len(targets[0]))
    highest = max(row[column] for row in targets)
    rows = [row for row, aim in zip(outputs, targets, strict=True) if aim[column] == highest]
    if readout == "argmax":
        gap = min(row[column] - max(row[:column] + row[column + 1 :]) for row in rows)
    else:
        half = Fraction(1, 2 ** (task.type.fraction + 1))
        gap = min(row[column] for row in rows) - (0 if readout == "sign" else highest - half)
    bias = model[-1].bias.data
    bias[column] = float(Fraction(bias[column].item()) - gap)
    for _ in range(choices.randrange(2)):
        bias[column] = torch.nextafter(bias[column], bias[column] + choices.choice([-9, 9]))


def mutate(model, task, readout, choices):
    layers = linears(model)
    at = choices.randrange(len(layers) - 1)
    neuron = choices.randrange(layers[at].out_features)
    kind = choices.choice(["none", "rescale", "weight", "speck", "noise", "tie", "tie"])
    if kind == "rescale":
        scale = 2.0 ** choices.randint(-4, 4)
        layers[at].weight.data[neuron] *= scale
        layers[at].bias.data[neuron] *= scale
        layers[at + 1].weight.data[:, neuron] /= scale
    elif kind in ("weight", "speck"):
        row = choices.choice(
            [layers[at].weight.data[neuron], layers[at + 1].weight.data[:, neuron]]
        )
        size = choices.choice([1, 0.25]) if kind == "weight" else 2.0 ** -choices.choice([20, 70])
        row[choices.randrange(len(row))] += choices.choice([-size, size])
    elif kind == "noise":
        size = 10 ** -choices.uniform(1, 4)
        for parameter in model.parameters():
            parameter.data += size * torch.randn_like(parameter)
    elif kind == "tie" and readout != "exact":
        move_to_a_tie(model, task, readout, choices)


def summed_in_a_random_order(model, inputs):
    """One product and one addition at a time, each rounded to the model's format."""
    values = inputs
    for layer in linears(model):
        terms = [*(values[:, None, :] * layer.weight).unbind(2), layer.bias]
        sums = sum(terms[at] for at in torch.randperm(len(terms)))
        values = sums.relu()
    return sums


def check_proof(proof, task, wrong):
    assert proof.verdict == ("refuted" if wrong else "proved")
    found = [tuple(failure.inputs.values()) for failure in proof.failures]
    assert set(found) <= wrong and len(set(found)) == len(found)
    assert proof.share == (relucc.Share(len(wrong), len(task.points), True) if wrong else None)


def check_rounding(rounding, model, task, readout, outputs):
    # An output that is moved by less than the margin still reads as it did.
    shift = Fraction(rounding.margin) * Fraction(2**40 - 1, 2**40)
    for move in (shift, -shift) if shift else ():
        moved = [[row[0] + move, *row[1:]] for row in outputs]
        assert not task.wrong_points(readout, moved)
    if rounding.survives:
        inputs = floats(task.inputs, model[0].weight.dtype)
        for rounded in (model(inputs), summed_in_a_random_order(model, inputs)):
            assert not task.wrong_points(readout, rounded.tolist())


@pytest.mark.parametrize("readout", ["exact", "sign", "argmax", "nearest"])
def test_the_verdict_is_that_of_exact_enumeration(readout):
    seen = Counter()
    for seed in range(MODELS):
        choices = random.Random(seed)
        number = seed % (len(TASKS) - (readout == "sign"))
        is_trained = choices.random() < (0.1 if readout == "exact" else 0.85)
        task, model = starting_point(number, readout, trained if is_trained else tabulated)
        torch.manual_seed(seed)
        dtype = choices.choice([torch.float32, torch.float64] * 2 + [torch.float16, torch.bfloat16])
        model = copy.deepcopy(model).to(dtype).requires_grad_(False)
        mutate(model, task, readout, choices)
        outputs = run_exactly(model, task)
        wrong = task.wrong_points(readout, outputs)

        # So few inputs are all tried. The second proof bounds and branches down to single points.
        sides = compare(model, task.source, readout, task.encoding)
        proofs = [prove_model(sides), prove_model(sides, test_first=False, most_tried=1)]
        for proof in proofs:
            check_proof(proof, task, wrong)
        if not wrong:
            strongest = relucc.Rounding(
                "",
                any(each.rounding for each in proofs),
                max(each.rounding.margin for each in proofs),
            )
            check_rounding(strongest, model, task, readout, outputs)
        seen["refuted" if wrong else "survives" if proofs[1].rounding else "fragile"] += 1
    assert min(seen["refuted"], seen["survives"]) >= MODELS // 10, seen
