"""Follows the bits that come from comparisons, which Python would add as whole numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .._errors import warn

if TYPE_CHECKING:
    from .wire import Wire

_COMPARISONS = (
    *("eq", "ne", "lt", "le", "gt", "ge", "signed_lt", "signed_le", "forall", "exists"),
    *("at_least", "above", "at_most", "below", "is_point", "outside"),
    *("in_closed", "in_half_open", "in_left_open", "in_open"),
)
# A conversion is how a user says what a bit is to be, and a call's results are followed apart.
_FRESH = ("convert", "table", "call", "result")


def gives_condition(gate: str, operands: Sequence[Wire]) -> bool:
    """For a gate that gives one bit: whether it compares, or is logic on what does."""
    values = operands[1:] if gate == "mux" else operands
    return gate in _COMPARISONS or (
        gate not in _FRESH and any(wire._is_condition for wire in values)
    )


def _can_wrap(gate: str, operands: Sequence[Wire]) -> bool:
    if gate == "add":
        return sum(wire._constant != 0 for wire in operands) > 1
    if gate == "sub":
        return operands[0]._constant != 1 and operands[1]._constant != 0
    return gate in ("neg", "lshift")


def warn_if_counted(gate: str, operands: Sequence[Wire]) -> None:
    if any(wire._is_condition for wire in operands) and _can_wrap(gate, operands):
        warn(
            "a comparison gives one bit, whose arithmetic is modulo 2, so that 1 + 1 is 0 and "
            "0 - 1 is 1. To count, widen each first, as in (x != y).to(num(0, 1)); for parity, "
            "use ^"
        )
