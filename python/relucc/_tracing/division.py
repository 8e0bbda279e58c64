"""Python's // and % on num, which round down, from the `div` gate, which rounds toward zero."""

from __future__ import annotations

from fractions import Fraction

from .._values.numbers import to_float
from .._values.types import Type, num
from .wire import Operand, Wire, add_gate, as_wires, exact_reciprocal, least_type


def _type_of(value: Operand) -> Type:
    return value.type if isinstance(value, Wire) else least_type([value])


def _in_steps(wire: Wire, places: int) -> Wire:
    return add_gate("floor", [wire * 2**places]) if places else wire


def _quotient_by_constant(dividend: Wire, divisor: int) -> Wire:
    if divisor < 0:
        return _quotient_by_constant(-dividend, -divisor)
    # The two roundings agree once whole divisors have lifted the dividend to 0 or more.
    lift = max(0, -(int(dividend.type.low) // divisor))
    if lift == 0:
        return add_gate("div", as_wires([dividend, divisor]))
    return _quotient_by_constant(dividend + lift * divisor, divisor) - lift


def _quotient_by_wire(dividend: Wire, divisor: Wire) -> Wire:
    truncated = add_gate("div", [dividend, divisor])
    if dividend.type.low >= 0 and divisor.type.low >= 0:
        return truncated
    rest = dividend - truncated * divisor
    rounded_up = (rest < 0) & (divisor > 0)
    if divisor.type.low < 0:
        rounded_up |= (rest > 0) & (divisor < 0)
    return truncated - rounded_up.to(num(0, 1))


def quotient(dividend: Wire, divisor: Operand) -> Wire:
    """dividend // divisor, and 0 where the divisor is 0."""
    if scale := exact_reciprocal(divisor):
        return add_gate("floor", [dividend * scale])
    places = max(dividend.type.fraction, _type_of(divisor).fraction)
    if isinstance(divisor, Wire):
        return _quotient_by_wire(_in_steps(dividend, places), _in_steps(divisor, places))
    return _quotient_by_constant(_in_steps(dividend, places), int(to_float(divisor) * 2**places))


def _remainder_type(dividend: Type, divisor: Type) -> Type:
    places = max(dividend.fraction, divisor.fraction)
    step = Fraction(1, 2**places)
    low = min(Fraction(divisor.low) + step, Fraction(0))
    high = max(Fraction(divisor.high) - step, Fraction(0))
    if dividend.low >= 0:
        high = min(high, Fraction(dividend.high))
    if divisor.low <= 0 <= divisor.high:
        low, high = min(low, Fraction(dividend.low)), max(high, Fraction(dividend.high))
    return num(low, high, places)


def remainder(dividend: Wire, divisor: Operand, quotient: Wire) -> Wire:
    """dividend % divisor, and the dividend where the divisor is 0."""
    # Interval arithmetic cannot see that the two terms nearly cancel.
    rest = dividend - quotient * divisor
    return rest.to(_remainder_type(dividend.type, _type_of(divisor)))
