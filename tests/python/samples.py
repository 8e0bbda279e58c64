"""Inputs for the tests."""

import itertools

import numpy as np


def values_of(type):
    scale = 2**type.fraction
    steps = range(int(type.low * scale), int(type.high * scale) + 1)
    return [step / scale if type.fraction else step for step in steps]


def all_inputs(ports):
    """Every valid input, as a list of values for each port."""
    points = itertools.product(*(values_of(port.type) for port in ports))
    columns = zip(*points, strict=True)
    return {port.name: list(column) for port, column in zip(ports, columns, strict=True)}


def random_bits(net, samples):
    return np.random.default_rng(0).integers(0, 2, (samples, net.stats.inputs), np.uint8)
