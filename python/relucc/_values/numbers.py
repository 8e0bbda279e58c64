"""Python's many kinds of number, read without rounding."""

import math
import numbers
import reprlib
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from .._errors import InputError

Number: TypeAlias = (
    "int | float | Fraction | Decimal | np.bool_ | np.integer[Any] | np.floating[Any]"
)


def is_number(value: object) -> bool:
    return isinstance(value, (numbers.Real, Decimal, np.bool_))


def shown(value: object) -> str:
    """A value for a message, kept short."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    return str(value) if is_number(value) else reprlib.repr(value)


def to_fraction(value: Any) -> Fraction:
    if not is_number(value):
        raise InputError(f"{shown(value)} is not a number")
    if isinstance(value, (numbers.Integral, np.bool_)):
        return Fraction(int(value))
    try:
        return Fraction(*value.as_integer_ratio())
    except (OverflowError, ValueError):
        raise InputError(f"{value} is not a finite number") from None


def to_float(value: Any, *, exact: bool = True) -> float:
    """The float that equals the value; or unless `exact`, the next one toward zero."""
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    fraction = to_fraction(value)
    try:
        near = float(fraction)
    except OverflowError:
        raise InputError(f"{shown(value)} is too large for float64") from None
    if exact and near != fraction:
        raise InputError(f"{shown(value)} would have to be rounded to fit float64")
    return math.nextafter(near, 0) if abs(near) > abs(fraction) else near


def to_decimal(value: object) -> str:
    """Text from which the library reads back just this value."""
    if isinstance(value, int) and value.bit_length() > 128:
        return hex(value)  # Python limits the length of decimals
    fraction = to_fraction(value)
    return str(fraction) if fraction.denominator == 1 else f"{Decimal(to_float(value)):f}"
