"""Choosing among wires by the value of another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._errors import TraceError
from .._values.nested import is_list
from .._values.types import Type, bits
from .wire import Wire, add_gate, as_wires


class WireList(list[Any]):
    """What a traced function gets for a list of types: a list that a wire, too, can index."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Wire):
            return pick(self, key)
        item = super().__getitem__(key)
        return WireList(item) if isinstance(key, slice) else item

    def __add__(self, other: list[Any]) -> WireList:
        return WireList(super().__add__(other))

    def copy(self) -> WireList:
        return WireList(self)


def with_wire_lists(value: Any) -> Any:
    """The same nesting, with a WireList for each list."""
    if isinstance(value, list):
        return WireList(map(with_wire_lists, value))
    if isinstance(value, dict):
        return {key: with_wire_lists(part) for key, part in value.items()}
    return value


def count_values(type: Type) -> int:
    return int((type.high - type.low) * 2**type.fraction) + 1


def _rank_bits(wire: Wire) -> list[Wire]:
    """The place of the wire's value among those of its type, lowest bit first."""
    type = wire.type
    if type.kind == "bits":
        return list(wire)
    width = (count_values(type) - 1).bit_length()
    if width == 0:
        return []
    scale = 2**type.fraction
    return list(add_gate("affine", [wire], [scale, -type.low * scale]).to(bits(width)))


def _choose(items: Sequence[Any], selectors: Sequence[Wire]) -> Any:
    """A tree of muxes. Lists are chosen item by item."""
    lengths = {len(item) if is_list(item) else None for item in items}
    if len(lengths) > 1:
        raise TraceError("a wire chooses among values, or among lists of one length")
    if lengths != {None}:
        return WireList(_choose(column, selectors) for column in zip(*items, strict=True))
    level = as_wires(items)
    for selector in selectors:
        pairs = [level[first : first + 2] for first in range(0, len(level), 2)]
        level = [add_gate("mux", [selector, *pair]) if pair[1:] else pair[0] for pair in pairs]
    return level[0]


def look_up(entries: Sequence[Any], operands: Sequence[Wire]) -> Any:
    """From an entry for each combination of ascending operands, the first varying fastest."""
    for operand in operands:
        count, selectors = count_values(operand.type), _rank_bits(operand)
        starts = range(0, len(entries), count)
        entries = [_choose(entries[start : start + count], selectors) for start in starts]
    return entries[0]


def pick(items: Sequence[Any], index: Wire) -> Any:
    """items[index], where a negative index counts from the end."""
    type = index.type
    if type.fraction or not -len(items) <= type.low <= type.high < len(items):
        raise TraceError(
            f"{index!r} has values that are no index among {len(items)} items; narrow it first, as "
            f"in index.to(num(0, {max(len(items) - 1, 0)}))"
        )
    return look_up([items[place] for place in range(int(type.low), int(type.high) + 1)], [index])
