"""Value types, ports and number formats."""

import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._errors import InputError
from .numbers import Number, shown, to_decimal


@dataclass(frozen=True, repr=False)
class Type:
    """The type of a port or wire: `bit`, or one made by `bits`, `fixed` or `num`."""

    _text: str
    columns: int = field(compare=False)
    """How many columns of a batch one value takes."""
    low: int | float = field(compare=False)
    high: int | float = field(compare=False)
    fraction: int = field(compare=False)
    """Values are the multiples of 2^-fraction from `low` to `high`."""

    @property
    def kind(self) -> str:
        """One of "bits", "fixed" and "num"."""
        return self._text.partition("<")[0]

    def __repr__(self) -> str:
        return self._text


TypeLike: TypeAlias = Type | str


class Port(NamedTuple):
    name: str
    type: Type

    @property
    def signed(self) -> bool:
        """Whether a word may also be given in two's complement. `==` passes over it."""
        return isinstance(self, SignedPort)


class SignedPort(Port):
    """A class and not a field, so that every port stays a pair."""

    __slots__ = ()


def _make_ports(listed: list[tuple[str, str, bool]]) -> tuple[Port, ...]:
    return tuple(
        (SignedPort if signed else Port)(name, parse_type(text)) for name, text, signed in listed
    )


@functools.lru_cache(maxsize=4096)
def parse_type(text: str) -> Type:
    text, columns, low, high, fraction = _core.describe_type(text)
    if text.startswith("bits"):
        return Type(text, columns, 0, (1 << columns) - 1, 0)
    if fraction == 0:
        return Type(text, columns, int(low), int(high), 0)
    return Type(text, columns, low, high, fraction)


def as_type(given: object) -> Type:
    if isinstance(given, Type):
        return given
    if isinstance(given, str):
        return parse_type(given)
    raise InputError(f"{shown(given)} is not a type such as bit, bits(8), fixed(3) or num(0, 9)")


class HasPorts:
    _handle: "_core.Circuit | _core.Network"

    @functools.cached_property
    def inputs(self) -> tuple[Port, ...]:
        return _make_ports(self._handle.inputs())

    @functools.cached_property
    def outputs(self) -> tuple[Port, ...]:
        return _make_ports(self._handle.outputs())


def bits(width: int) -> Type:
    """Words of that many bits, one column a bit and the lowest first. Arithmetic wraps."""
    return parse_type(f"bits<{to_decimal(width)}>")


def fixed(q: int) -> Type:
    """The paper's R_q: multiples of 2^-q below 2^(q+1) in magnitude. Arithmetic wraps."""
    return parse_type(f"fixed<{to_decimal(q)}>")


def num(low: Number, high: Number, fraction: int = 0) -> Type:
    """Multiples of 2^-fraction from `low` to `high`. Arithmetic is exact, and widens the type."""
    return parse_type(f"num<{to_decimal(low)},{to_decimal(high)},{to_decimal(fraction)}>")


bit = bits(1)


def format_name(dtype: Any) -> str | None:
    """What the library calls a number format, given as a name or as NumPy's or PyTorch's type."""
    if dtype is None or isinstance(dtype, str):
        return dtype
    if isinstance(dtype, type):
        return str(np.dtype(dtype))
    return str(dtype).removeprefix("torch.")
