"""What a model of linear layers and ReLUs gives in exact arithmetic, found without relucc."""

import bisect
import functools
import itertools
from fractions import Fraction

import numpy as np

import relucc


def whole_numbers(rows):
    """The numerators over one common denominator, and that."""
    ratios = [[value.as_integer_ratio() for value in row] for row in rows]
    unit = max(below for row in ratios for _, below in row)
    return np.array(
        [[above * unit // below for above, below in row] for row in ratios], object
    ), unit


def exact_outputs(layers, inputs):
    """Of (weight, bias) pairs with ReLUs between."""
    values, scale = whole_numbers(inputs)
    for at, (weight, bias) in enumerate(layers):
        numbers, unit = whole_numbers([*weight.T.tolist(), bias.tolist()])
        values, scale = values @ numbers[:-1] + numbers[-1] * scale, scale * unit
        values = values if at == len(layers) - 1 else np.maximum(values, 0)
    return [[Fraction(value, scale) for value in row] for row in values]


@functools.cache
def values_of(type):
    step = Fraction(1, 2**type.fraction)
    return [
        Fraction(type.low) + rank * step for rank in range(int((type.high - type.low) / step) + 1)
    ]


@functools.cache
def encode(type, value, encoding):
    values = values_of(type)
    rank = values.index(value)
    bits = [rank >> bit & 1 for bit in range((len(values) - 1).bit_length())]
    return {
        "bits": bits,
        "signs": [2 * bit - 1 for bit in bits],
        "numbers": [value],
        "one_hot": [int(each == value) for each in values],
    }[encoding]


def columns(type, value):
    return encode(type, value, "bits" if type.kind == "bits" else "numbers")


class Task:
    """A source, with the Python function that it should be, and an encoding for each port."""

    def __init__(self, text, function, encodings):
        self.source = relucc.parse(text)
        ports = self.source.inputs
        self.encoding = {port.name: each for port, each in zip(ports, encodings, strict=True)}
        self.points = list(itertools.product(*(values_of(port.type) for port in ports)))
        self.inputs = [
            [
                column
                for port, value in zip(ports, point, strict=True)
                for column in encode(port.type, value, self.encoding[port.name])
            ]
            for point in self.points
        ]
        self.type = self.source.outputs[0].type
        self.answers = [Fraction(function(*point)) for point in self.points]

    def targets(self, readout):
        """Outputs that read as the right answers."""
        if readout == "argmax":
            return [encode(self.type, answer, "one_hot") for answer in self.answers]
        if readout == "sign":
            return [encode(self.type, answer, "signs") for answer in self.answers]
        return [columns(self.type, answer) for answer in self.answers]

    def reads_as(self, readout, outputs, answer):
        """A tie goes to the lower value."""
        wanted = columns(self.type, answer)
        if readout == "argmax":
            return values_of(self.type)[outputs.index(max(outputs))] == answer
        if readout == "sign":
            return [int(output > 0) for output in outputs] == wanted
        if readout == "nearest":
            choices = [0, 1] if self.type.kind == "bits" else values_of(self.type)
            middles = [(low + high) / 2 for low, high in itertools.pairwise(choices)]
            return [choices[bisect.bisect_left(middles, each)] for each in outputs] == wanted
        return outputs == wanted

    def wrong_points(self, readout, outputs):
        rows = zip(self.points, outputs, self.answers, strict=True)
        return {point for point, row, answer in rows if not self.reads_as(readout, row, answer)}
