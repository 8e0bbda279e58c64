"""Labelled data sets: inputs, outputs and the value of each wire."""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._errors import InputError
from .._values.numbers import shown
from .._values.ports import Array, count_columns, pack, unpack
from .._values.types import Port, parse_type

if TYPE_CHECKING:
    from .._network import Network

MOST_LISTED_INPUTS = 1 << 20
MOST_NUMBERS = 1 << 28
_MOST_DRAWS = 1000


class Dataset(NamedTuple):
    """What `Network.dataset` gives. Every array has a row for each sample."""

    inputs: Array
    outputs: Array
    wires: dict[str, Array]


def whole_number(name: str, given: Any) -> int:
    try:
        number = operator.index(given)
    except TypeError:
        number = -1
    if number < 0 or isinstance(given, bool):
        raise InputError(f"{name} must be a whole number from 0 up, not {shown(given)}")
    return number


def _bounds(network: Network) -> list[tuple[int, int]]:
    """Each input's least and greatest value, in steps of its grid. A program's may be narrower."""
    if network._handle.signature():
        return network._signature.ranges
    types = [port.type for port in network.inputs]
    return [(int(type.low * 2**type.fraction), int(type.high * 2**type.fraction)) for type in types]


def _batch(ports: Sequence[Port], steps: Sequence[Array], samples: int) -> Array:
    values = {
        port.name: column / 2.0**port.type.fraction if port.type.fraction else column
        for port, column in zip(ports, steps, strict=True)
    }
    return pack(ports, values)[0] if ports else np.empty((samples, 0))


def _admitted(network: Network, batch: Array) -> Array:
    """The rows that meet a program's precondition."""
    port = network._signature.precondition if network._handle.signature() else None
    if port is None:
        return batch
    rows: Array = batch[network.run(batch)[:, count_columns(network.outputs[:port])] == 1]
    return rows


def _count_inputs(network: Network) -> int:
    count = math.prod(high - low + 1 for low, high in _bounds(network))
    if count > MOST_LISTED_INPUTS:
        raise InputError(
            f"the network has at least 2^{count.bit_length() - 1} inputs, and at most "
            f"{MOST_LISTED_INPUTS:,} are listed; give a number of samples to draw"
        )
    return count


def _every_input(network: Network, count: int) -> Array:
    steps, rest = [], np.arange(count)
    for low, high in reversed(_bounds(network)):
        rest, rank = np.divmod(rest, high - low + 1)
        steps.append((rank if max(-low, high) < 2**62 else rank.astype(object)) + low)
    return _admitted(network, _batch(network.inputs, steps[::-1], count))


def _random_inputs(network: Network, samples: int, seed: int) -> Array:
    narrow, wide = np.random.default_rng(seed), random.Random(seed)

    def draw(low: int, high: int) -> Array:
        if max(-low, high) < 2**62:
            return narrow.integers(low, high, samples, endpoint=True)
        return np.array([wide.randint(low, high) for _ in range(samples)], object)

    batches = []
    for _ in range(_MOST_DRAWS):
        steps = [draw(low, high) for low, high in _bounds(network)]
        batches.append(_admitted(network, _batch(network.inputs, steps, samples)))
        if sum(map(len, batches)) >= samples:
            return np.concatenate(batches)[:samples]
    raise InputError("too few random inputs meet the precondition; give your own as inputs=")


def _value_count(port: Port) -> int:
    return int((port.type.high - port.type.low) * 2**port.type.fraction) + 1


def one_hot_columns(ports: Sequence[Port]) -> int:
    return sum(map(_value_count, ports))


def to_one_hot(ports: Sequence[Port], batch: Array, dtype: type) -> Array:
    result: Array = np.zeros((len(batch), one_hot_columns(ports)), dtype)
    first = 0
    for port, values in zip(ports, unpack(ports, batch, False).values(), strict=True):
        ranks = (values - port.type.low) * 2**port.type.fraction
        result[np.arange(len(batch)), first + ranks.astype(np.int64)] = 1
        first += _value_count(port)
    return result


def make_dataset(
    network: Network,
    samples: Any,
    inputs: Any,
    seed: Any,
    unnamed: bool,
    one_hot: bool,
    logits: bool,
) -> Dataset:
    chosen = [wire for wire in network._wires.key["wires"] if unnamed or wire["named"]]
    ports = [Port(wire["name"], parse_type(wire["type"])) for wire in chosen]
    width = count_columns([*network.inputs, *network.outputs, *ports])
    if one_hot:
        _core.one_hot_rows(network._handle)  # which refuses ports that have too many values
        width += one_hot_columns(network.inputs)
    if logits:
        _core.logit_rows(network._handle)
        width += one_hot_columns(network.outputs)

    def checked(rows: int) -> int:
        if rows * width > MOST_NUMBERS:
            raise InputError(
                f"{rows:,} samples of {width:,} columns pass the limit of {MOST_NUMBERS:,} "
                "numbers; make several smaller data sets, each with its own seed"
            )
        return rows

    step = network.bare
    if inputs is not None and samples is not None:
        raise InputError("give a number of samples to draw, or the inputs, but not both")
    if inputs is not None:
        batch = network._doubles(inputs)[0]
        checked(len(batch))
    elif samples is None:
        batch = _every_input(step, checked(_count_inputs(step)))
    else:
        count = checked(whole_number("samples", samples))
        batch = _random_inputs(step, count, whole_number("seed", seed))

    outputs = step.run(batch)
    circuit = _core.tapped_circuit(network._handle, [wire["gate"] for wire in chosen])
    raw = circuit.interpret(np.ascontiguousarray(batch, np.float64), len(batch))
    columns = np.frombuffer(raw).reshape(len(batch), count_columns(ports))
    dtype = np.float32 if "float32" in network.stats.exact_in else np.float64
    return Dataset(
        to_one_hot(network.inputs, batch, dtype) if one_hot else batch.astype(dtype),
        to_one_hot(network.outputs, outputs, dtype) if logits else outputs.astype(dtype),
        unpack(ports, columns, False),
    )
