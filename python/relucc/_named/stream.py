"""A residual stream in which each value of a network lies along a dense direction.

A value is kept as its *digit*: how many steps of its grid it lies above its least. The stream is a
signed Hadamard matrix times some whole-number *coordinates*. The first values each take one
coordinate. Any others lie on top of those, in *levels*: within a level the directions are
orthogonal, and each is so long that all lower levels together cannot hide its digit. Thresholds
then read the top level, which is subtracted, and so on down. docs/internals/passes.md has more.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from .. import _core
from .._errors import InputError
from .._values.ports import Array
from .dataset import whole_number
from .wires import Wires

MOST_WEIGHTS = 1 << 28
_MOST_LEVELS = 16
_MOST_STACKED_DIGIT = 16
_GROUP = 4

Exact: TypeAlias = int | Fraction
# Weights by source. The source `_ONE` is the constant 1.
Form: TypeAlias = dict[int, Exact]
_ONE = -1
# A weight of [outputs, inputs], and a bias.
Dense: TypeAlias = tuple[Array, Array]

# Significant bits, and the exponents of the least normal number and of the greatest.
_FORMATS = {
    "bfloat16": (8, -126, 127),
    "float16": (11, -14, 15),
    "tf32": (11, -126, 127),
    "float32": (24, -126, 127),
    "float64": (53, -1022, 1023),
}


class Precision:
    """The formats that hold every partial sum that has been shown to it."""

    def __init__(self, formats: Iterable[str] = _FORMATS) -> None:
        self.formats = [name for name in formats if name in _FORMATS]

    def need(self, bound: Exact, grid: Exact) -> None:
        """Notes sums that are multiples of `grid`, and at most `bound` in magnitude."""
        self.formats = [
            name
            for name in self.formats
            for bits, least, greatest in [_FORMATS[name]]
            if bound <= grid * 2**bits and grid * 2**-least >= 1 and bound <= 2**greatest
        ]


def grid_of(numbers: Iterable[Exact]) -> Fraction:
    """The greatest power of two that divides them all."""
    return min(
        (Fraction(each.numerator & -each.numerator, each.denominator) for each in numbers if each),
        default=Fraction(1),
    )


def _hadamard(size: int) -> Array:
    matrix: Array = np.ones((1, 1), np.int8)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix


def _combined(*parts: tuple[Exact, Form]) -> Form:
    total: Form = {}
    for scale, form in parts:
        for source, weight in form.items():
            total[source] = total.get(source, 0) + scale * weight
    return {source: weight for source, weight in total.items() if weight}


def _span(ends: Iterable[int]) -> tuple[int, int]:
    """The least and greatest sum of numbers that each lie between 0 and one of these."""
    listed = list(ends)
    return sum(min(end, 0) for end in listed), sum(max(end, 0) for end in listed)


@dataclass
class _Feature:
    """A value, which is `low + step * digit`, and adds `length * digit * signs` to coordinates."""

    layer: int
    low: Fraction
    step: Fraction
    top: int
    level: int = 0
    signs: dict[int, int] = field(default_factory=dict)
    length: int = 1
    noise: tuple[int, int] = (0, 0)
    """The least and the most that lower levels add to the coordinates, summed with `signs`."""

    @property
    def reach(self) -> int:
        """The most that one step of the digit changes an entry of the stream."""
        return self.length * len(self.signs)


class Stream:
    """The weights of a residual network, whose block l has the neurons of layer l + 1."""

    def __init__(self, wires: Wires, mix: object, dimensions: object, seed: object) -> None:
        if not wires.key["certified"]:
            raise InputError("an uncertified network cannot be mixed, as nothing bounds its values")
        self.wires = wires
        ranges = np.frombuffer(_core.value_ranges(wires.network._handle)).reshape(-1, 3).tolist()
        self.features = [
            _Feature(wires.layer_of(value), low, step, int((high - low) / step))
            for value, numbers in enumerate(ranges)
            for low, high, step in [map(Fraction, numbers)]
        ]
        self.dimensions = self._choose_dimensions(mix, dimensions)
        self.levels = max(1, -(-len(self.features) // self.dimensions))
        self._weights = 0
        self._count_weights(max(2 * len(self.features), self.dimensions) * self.dimensions)
        draw = np.random.default_rng(whole_number("seed", seed))
        signs = draw.choice(np.array([-1, 1], np.int8), self.dimensions)
        # A row for each coordinate.
        self._mixing = _hadamard(self.dimensions)[:, draw.permutation(self.dimensions)] * signs
        self.sharers: list[list[int]] = [[] for _ in range(self.dimensions)]
        self._place_features(draw)
        self.bound = sum(feature.reach * feature.top for feature in self.features)
        self.precision = Precision()
        self.precision.need(self.bound, 1)

    def _choose_dimensions(self, mix: object, given: object) -> int:
        values = len(self.features)
        if given is not None:
            size = whole_number("dimensions", given)
            if size.bit_count() != 1:
                raise InputError(f"dimensions must be a power of two, not {size}")
            if (size >= values) != (mix == "dense"):
                other = "superposed" if mix == "dense" else "dense"
                raise InputError(
                    f"the stream holds {values} inputs and neurons, so {size} dimensions need "
                    f'mix="{other}"'
                )
            return size
        if mix == "dense":
            return 1 << max(values - 1, 0).bit_length()
        readouts = [each for wire in self.wires.key["wires"] for each in wire["readout"] if each]
        return 1 << max((min(len(readouts), values) - 1).bit_length() - 1, 0)

    def refusal(self, cause: str) -> InputError:
        more = f"give dimensions={2 * self.dimensions} or more, or " * (self.levels > 1)
        return InputError(
            f"a stream of {self.dimensions} dimensions cannot hold these {len(self.features)} "
            f"inputs and neurons exactly: {cause}; {more}use a network with fewer neurons, such as "
            'one that has layout="dag" and is not scrambled'
        )

    def _count_weights(self, more: int) -> None:
        self._weights += more
        if self._weights > MOST_WEIGHTS:
            raise InputError(
                f"the mixed form would pass the limit of {MOST_WEIGHTS:,} weights; use a network "
                "with fewer neurons"
            )

    def _place_features(self, draw: np.random.Generator) -> None:
        """Values with many digits go lowest, since they need no thresholds there. Wires go last."""
        if self.levels > _MOST_LEVELS:
            raise self.refusal(f"more than {_MOST_LEVELS} would share each dimension")
        held = {holder.value for holders in self.wires.holders.values() for holder in holders}
        order = draw.permutation(len(self.features)).tolist()
        order.sort(key=lambda value: (-self.features[value].top, value in held))
        for level in range(self.levels):
            group = _hadamard(min(_GROUP, self.dimensions) if level else 1)
            places = draw.permutation(self.dimensions).reshape(-1, len(group))
            flips = draw.choice([-1, 1], places.shape)
            values = order[level * self.dimensions : (level + 1) * self.dimensions]
            for rank, value in enumerate(values):
                block, row = divmod(rank, len(group))
                signs = (group[row] * flips[block]).tolist()
                self._place(value, level, dict(zip(places[block].tolist(), signs, strict=True)))

    def _place(self, value: int, level: int, signs: dict[int, int]) -> None:
        feature = self.features[value]
        if level and feature.top > _MOST_STACKED_DIGIT:
            raise self.refusal(f"too many take over {_MOST_STACKED_DIGIT + 1} different values")
        overlapping = {other for place in signs for other in self.sharers[place]}
        feature.level, feature.signs = level, signs
        feature.noise = _span(
            other.length * other.top * sum(other.signs.get(at, 0) * signs[at] for at in signs)
            for other in (self.features[each] for each in overlapping)
        )
        feature.length = (feature.noise[1] - feature.noise[0]) // len(signs) + 1
        for place in signs:
            self.sharers[place].append(value)

    def _mixed(self, form: Form) -> Array:
        weights = np.array([float(weight) for weight in form.values()])
        vector: Array = weights @ self._mixing[list(form)]
        return vector

    def direction(self, value: int) -> Array:
        """What the stream gains when the value rises by 1."""
        feature = self.features[value]
        return self._mixed(_combined((feature.length / feature.step, dict(feature.signs))))

    def offset(self, value: int) -> float:
        """The value at which it adds nothing to the stream."""
        return float(self.features[value].low)

    def writer(self, values: Sequence[int]) -> Dense:
        """The linear map that adds these values to the stream."""
        features = [self.features[value] for value in values]
        self.precision.need(
            sum(each.reach * (2 * abs(each.low) / each.step + each.top) for each in features), 1
        )
        for feature in features:
            self.precision.need(feature.reach / feature.step, 1 / feature.step)
            self.precision.need(abs(feature.low) + feature.top * feature.step, feature.step)
        weight = np.zeros((self.dimensions, len(values)))
        for place, value in enumerate(values):
            weight[:, place] = self.direction(value)
        return weight, 0.0 - weight @ np.array([self.offset(value) for value in values])

    def reader(self, layer: int) -> list[Dense]:
        """Linear maps with ReLUs between them, from the stream to the sums of a layer's rows."""
        layers, values = self.wires.layers, self.wires.in_layer_order
        unpacker = _Unpacker(self, layer)
        rows = []
        for row in range(layers.ends[layer - 2] if layer > 1 else 0, layers.ends[layer - 1]):
            entries = slice(layers.start[row], layers.start[row + 1])
            parts: list[tuple[Exact, Form]] = [(Fraction(layers.bias[row]), {_ONE: 1})]
            for value, weight in zip(
                values[layers.source[entries]].tolist(),
                map(Fraction, layers.weight[entries].tolist()),
                strict=True,
            ):
                feature = self.features[value]
                parts.append((weight * feature.low, {_ONE: 1}))
                parts.append((weight * feature.step, unpacker.digit(value, self.levels - 1)))
            rows.append(_combined(*parts))
        stages = [*unpacker.units[1:], rows]
        return [
            self._dense(forms, unpacker.highs[stage] if stage else None)
            for stage, forms in enumerate(stages)
        ]

    def _dense(self, forms: Sequence[Form], highs: Sequence[int] | None) -> Dense:
        """The forms are over units with those greatest values, or else over the coordinates."""
        if highs is not None:
            self._count_weights(len(forms) * len(highs))
        weight = np.zeros((len(forms), self.dimensions if highs is None else len(highs)))
        for row, form in enumerate(forms):
            terms = {source: each for source, each in form.items() if source != _ONE}
            bound = abs(Fraction(form.get(_ONE, 0)))
            for source, each in terms.items():
                bound += max(each, -each) * max(self.bound if highs is None else highs[source], 1)
            share = self.dimensions if highs is None else 1
            self.precision.need(bound, grid_of(form.values()) / share)
            if highs is None:
                weight[row] = self._mixed(terms) / share
            else:
                weight[row, list(terms)] = [float(each) for each in terms.values()]
        return weight, np.array([float(form.get(_ONE, 0)) for form in forms])


class _Unpacker:
    """Makes the ReLU units that read digits for one layer, as they are asked for.

    Stage 0 is the coordinates, and stage s reads the level that is s-th from the top.
    """

    def __init__(self, stream: Stream, layer: int) -> None:
        self._stream = stream
        self._layer = layer
        self.units: list[list[Form]] = [[] for _ in range(stream.levels)]
        self.highs: list[list[int]] = [[] for _ in range(stream.levels)]
        self._digits: dict[tuple[int, int], Form] = {}
        self._rests: dict[tuple[int, int], Form] = {}

    def _relu(self, stage: int, form: Form, shift: int, high: int) -> Form:
        self.units[stage].append(_combined((1, form), (shift, {_ONE: 1})))
        self.highs[stage].append(high)
        return {len(self.units[stage]) - 1: 1}

    def digit(self, value: int, stage: int) -> Form:
        if (value, stage) not in self._digits:
            self._digits[value, stage] = self._make_digit(value, stage)
        return self._digits[value, stage]

    def _make_digit(self, value: int, stage: int) -> Form:
        feature = self._stream.features[value]
        if feature.level == 0:
            return self._along(feature, stage)
        if feature.level > self._stream.levels - stage:
            return self._relu(stage, self.digit(value, stage - 1), 0, feature.top)
        # For a whole t, [t ≥ b] = relu(t - b + 1) - relu(t - b).
        total = self._along(feature, stage - 1)
        high = feature.reach * feature.top + feature.noise[1]
        steps = []
        for digit in range(1, feature.top + 1):
            least = feature.reach * digit + feature.noise[0]
            steps.append((1, self._relu(stage, total, 1 - least, high - least + 1)))
            steps.append((-1, self._relu(stage, total, -least, high - least)))
        return _combined(*steps)

    def _along(self, feature: _Feature, stage: int) -> Form:
        return _combined(*((sign, self._rest(at, stage)) for at, sign in feature.signs.items()))

    def _rest(self, place: int, stage: int) -> Form:
        """A coordinate, less the levels that have been read."""
        if stage == 0:
            return {place: 1}
        if (place, stage) not in self._rests:
            level = self._stream.levels - stage
            written = {
                value: feature
                for value in self._stream.sharers[place]
                for feature in [self._stream.features[value]]
                if feature.layer < self._layer and feature.level <= level
            }
            low, high = _span(
                each.length * each.signs[place] * each.top for each in written.values()
            )
            self._rests[place, stage] = _combined(
                (1, self._relu(stage, self._rest(place, stage - 1), -low, high - low)),
                (low, {_ONE: 1}),
                *(
                    (-each.length * each.signs[place], self.digit(value, stage))
                    for value, each in written.items()
                    if each.level == level
                ),
            )
        return self._rests[place, stage]
