"""Where a network's values lie in some vector of activations."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

import numpy as np

from .._values.ports import Array
from .stream import Stream


@dataclass(frozen=True)
class Space:
    size: int
    direction: Callable[[int], Array | None]
    """What the vector gains when that value rises by 1, if it holds the value."""
    is_orthogonal: bool = True

    def reader(self, terms: Mapping[int, float]) -> Array | None:
        """The weights that give this sum of values from the vector, up to a constant, if any do."""
        total = np.zeros(self.size)
        for value, weight in terms.items():
            direction = self.direction(value)
            if direction is None or not self.is_orthogonal:
                return None
            total += weight * direction / (direction @ direction)
        return total


def axes(size: int, places: Mapping[int, int]) -> Space:
    """Each of these values is one entry of the vector."""

    def direction(value: int) -> Array | None:
        return np.eye(1, size, places[value])[0] if value in places else None

    return Space(size, direction)


def stream_space(stream: Stream, layers: Container[int]) -> Space:
    """The stream, with the values of those layers in it."""

    def direction(value: int) -> Array | None:
        return stream.direction(value) if stream.wires.layer_of(value) in layers else None

    return Space(stream.dimensions, direction, stream.levels == 1)
