"""Symbolic values, and the circuit that their operators add gates to."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._errors import InputError, TraceError
from .._values.numbers import Number, is_number, shown, to_decimal, to_float, to_fraction
from .._values.types import Type, TypeLike, as_type, bit, num, parse_type
from .conditions import gives_condition, warn_if_counted

Operand: TypeAlias = "Wire | Number"
Operator = TypeVar("Operator", bound=Callable[..., Any])

_active: ContextVar[Tracer | None] = ContextVar("relucc_tracer", default=None)


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TraceError(f"a name must be a str, not {shown(name)}")


class Tracer:
    """One circuit in the making. With a `parent`, that one's wires become further inputs."""

    def __init__(self, parent: Tracer | None = None) -> None:
        self.builder = _core.Builder()
        self.captured: list[Wire] = []
        self._parent = parent
        self._stand_ins: dict[int, int] = {}
        self._subcircuits: dict[_core.Circuit, int] = {}
        self._scope = ""

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    @contextlib.contextmanager
    def scope(self, name: str) -> Iterator[None]:
        _check_name(name)
        outer = self._scope
        self._scope = f"{outer}/{name}" if outer else name
        self.builder.set_scope(self._scope)
        try:
            yield
        finally:
            self._scope = outer
            self.builder.set_scope(outer)

    def input(self, name: str, type: Type) -> Wire:
        return Wire(self, self.builder.input(name, str(type)), name)

    def number(self, wire: Wire) -> int:
        """What this circuit's builder calls the wire."""
        if wire._tracer is self:
            return wire._number
        if self._parent is None:
            raise TraceError(f"{wire!r} belongs to another circuit; pass it in as an argument")
        outer = self._parent.number(wire)
        if outer not in self._stand_ins:
            self._stand_ins[outer] = self.builder.input(wire._name, str(wire.type))
            self.captured.append(wire)
        return self._stand_ins[outer]

    def define(self, name: str, circuit: _core.Circuit) -> int:
        if circuit not in self._subcircuits:
            self._subcircuits[circuit] = self.builder.define(name, circuit)
        return self._subcircuits[circuit]


def is_tracing() -> bool:
    return _active.get() is not None


def current_tracer() -> Tracer:
    tracer = _active.get()
    if tracer is None:
        raise TraceError("gates can be made only while a function under @relucc.circuit is traced")
    return tracer


def add_gate(
    name: str, operands: Sequence[Wire], parameters: Sequence[float] = (), type: Type | None = None
) -> Wire:
    tracer = current_tracer()
    numbers = [tracer.number(wire) for wire in operands]
    result = Wire(tracer, tracer.builder.gate(name, numbers, parameters, str(type or "")))
    if result.type == bit:
        warn_if_counted(name, operands)
        result._is_condition = gives_condition(name, operands)
    return result


def least_type(values: Sequence[Any]) -> Type:
    """The narrowest num that holds the numbers."""
    numbers = [to_float(value) for value in values]
    places = max(number.as_integer_ratio()[1] for number in numbers).bit_length() - 1
    try:
        return num(min(numbers), max(numbers), places)
    except InputError:
        listed = ", ".join(map(shown, values[:3])) + ", ..." * (len(values) > 3)
        raise InputError(f"no num type holds {listed} within the 53 bits of float64") from None


def constant(value: Number, type: TypeLike | None = None) -> Wire:
    """A wire that always has the value. With no type, it is the narrowest num."""
    type = least_type([value]) if type is None else as_type(type)
    wire = add_gate("const", [], _core.parse_value(str(type), to_decimal(value)), type)
    wire._constant = value
    return wire


def as_wires(operands: Sequence[Any]) -> list[Wire]:
    """The operands, where each number becomes a constant of the first wire's type."""
    like = next((each.type for each in operands if isinstance(each, Wire)), None)
    type = None if like is None or like.kind == "num" else like
    return [each if isinstance(each, Wire) else constant(each, type) for each in operands]


def exact_reciprocal(value: object) -> float | None:
    if is_number(value) and abs(math.frexp(to_float(value))[0]) == 0.5:
        return 1 / to_float(value)
    return None


def _check_divisor(value: object) -> None:
    if is_number(value) and value == 0:
        raise TraceError("division by the constant 0")


def _broadcasts(method: Operator) -> Operator:
    """Leaves an operator with an array to that array, which comes back to `__array_ufunc__`."""

    @functools.wraps(method)
    def deferring(wire: Wire, other: object) -> Any:
        return NotImplemented if isinstance(other, np.ndarray) else method(wire, other)

    return cast(Operator, deferring)


def _gate_ufunc(name: str) -> Any:
    return np.frompyfunc(lambda *operands: add_gate(name, as_wires(operands)), 2, 1)


# On objects, NumPy's own would branch on a comparison.
_GATE_UFUNCS: dict[np.ufunc, Any] = {np.minimum: _gate_ufunc("min"), np.maximum: _gate_ufunc("max")}


class Wire:
    """A symbolic value in a traced function. Each operator adds a gate to the circuit.

    Arithmetic on words wraps, even on single bits, so 1 + 1 is 0. To count bits or comparisons,
    widen them first: `sum(b.to(num(0, 1)) for b in x)`. With a NumPy array, an operator gives an
    array of wires.
    """

    __slots__ = ("_constant", "_is_condition", "_name", "_number", "_tracer", "_type")

    def __init__(self, tracer: Tracer, number: int, name: str = "") -> None:
        self._tracer = tracer
        self._number = number
        self._name = name
        self._type = parse_type(tracer.builder.type(number))
        self._is_condition = False
        self._constant: Number | None = None

    @property
    def type(self) -> Type:
        return self._type

    def named(self, name: str) -> Wire:
        """The same value under a name, by which `trace` shows it and `patch` forces it."""
        _check_name(name)
        tracer = current_tracer()
        wire = Wire(tracer, tracer.builder.name(tracer.number(self), name), name)
        wire._is_condition = self._is_condition
        return wire

    def to(self, type: TypeLike) -> Wire:
        """The `convert` gate: toward zero onto the grid; then a number saturates, a word wraps."""
        return add_gate("convert", [self], type=as_type(type))

    def rotate_left(self, distance: int) -> Wire:
        """The word with its bits moved up, and those that fall off the top brought in below."""
        return self.rotate_right(-operator.index(distance))

    def rotate_right(self, distance: int) -> Wire:
        low = operator.index(distance) % len(self)
        return add_gate("concat", [self[low:], self[:low]]) if low else self

    def __repr__(self) -> str:
        return f"<Wire {self._name or f'%{self._number}'}: {self.type}>"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.object_]:
        # NumPy would otherwise open a word as a sequence, and make an array of its bits.
        scalar = np.empty((), object)
        scalar.fill(self)
        return scalar

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        # As objects, the items meet through their own operators, and comparisons stay wires.
        objects = [np.asarray(each).astype(object) for each in inputs]
        return getattr(_GATE_UFUNCS.get(ufunc, ufunc), method)(
            *objects, **options | {"dtype": object}
        )

    # A word is a sequence of bits, the lowest first.

    def __len__(self) -> int:
        if self.type.kind != "bits":
            raise TraceError(f"{self!r} is a number and has no bits; use .to(bits(N)) for a word")
        return self.type.columns

    def __iter__(self) -> Iterator[Wire]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, key: SupportsIndex | slice) -> Wire:
        if isinstance(key, Wire):
            from .selection import pick  # which is built on this module

            return cast(Wire, pick(list(self), key))
        if isinstance(key, slice):
            chosen = range(len(self))[key]
            if not chosen:
                raise TraceError(f"the slice takes no bits of {self!r}; bit 0 is the lowest")
            if chosen.step == 1:
                return add_gate("slice", [self], [chosen.start, len(chosen)])
            return add_gate("concat", [self[index] for index in chosen])
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError(f"{self!r} has no bit {index}")
        return add_gate("slice", [self], [index % len(self), 1])

    # Python must not take a decision on a value that is unknown until the network runs.

    def __bool__(self) -> NoReturn:
        raise TraceError(
            f"{self!r} has no value while it is traced, so Python cannot branch on it. Use "
            "relucc.mux(condition, if_zero, if_one) for `if`; & | ~ for `and`, `or`, `not`; and "
            "relucc.gates.min and max. An array of wires is compared as in "
            "np.equal(array, 3, dtype=object)"
        )

    def __index__(self) -> NoReturn:
        raise TraceError(
            f"{self!r} has no value while it is traced, so it cannot be a Python number, index or "
            "key. Use relucc.table(items, wire) to look it up among numbers or wires, or "
            "relucc.mux to choose"
        )

    __hash__ = __index__

    # Arithmetic

    def _wrapping(self, name: str, other: object, reflected: bool = False) -> Wire:
        # Modulo 2^N, a negative constant such as ~0xff is its two's complement.
        if self.type.kind == "bits" and is_number(other):
            value = to_fraction(other)
            if value.denominator == 1 and -self.type.high - 1 <= value < 0:
                other = value + self.type.high + 1
        return add_gate(name, as_wires([other, self] if reflected else [self, other]))

    @_broadcasts
    def __add__(self, other: Operand) -> Wire:
        return self._wrapping("add", other)

    def __radd__(self, other: Number) -> Wire:
        # sum() starts from 0.
        return self if is_number(other) and other == 0 else self._wrapping("add", other)

    @_broadcasts
    def __sub__(self, other: Operand) -> Wire:
        return self._wrapping("sub", other)

    def __rsub__(self, other: Number) -> Wire:
        return self._wrapping("sub", other, reflected=True)

    @_broadcasts
    def __mul__(self, other: Operand) -> Wire:
        if self.type.kind == "num" and is_number(other):
            return add_gate("affine", [self], [to_float(other), 0])
        return self._wrapping("mul", other)

    __rmul__ = __mul__

    @_broadcasts
    def __pow__(self, exponent: int) -> Wire:
        if operator.index(exponent) < 0:
            raise TraceError("a wire's exponent must be a whole number from 0 up")
        result = self if exponent else as_wires([self, 1])[1]
        for _ in range(exponent - 1):
            result = result * self
        return result

    @_broadcasts
    def __truediv__(self, other: Operand) -> Wire:
        _check_divisor(other)
        if self.type.kind == "fixed":
            return add_gate("div", as_wires([self, other]))
        if self.type.kind == "num" and (scale := exact_reciprocal(other)):
            return self * scale
        raise TraceError(
            f"/ takes fixed<q>, or a num and a power of two; for {self!r} it would round. Use // "
            "or relucc.gates.div"
        )

    def __rtruediv__(self, other: Number) -> Wire:
        return as_wires([self, other])[1] / self

    @_broadcasts
    def __floordiv__(self, other: Operand) -> Wire:
        _check_divisor(other)
        kinds = {each.type.kind for each in (self, other) if isinstance(each, Wire)}
        if kinds == {"num"}:
            from .division import quotient  # which is built on this module

            return quotient(self, other)
        if "fixed" in kinds:
            raise TraceError(
                "// takes words or num; on fixed<q>, / and relucc.gates.div round toward zero"
            )
        return add_gate("div", as_wires([self, other]))

    def __rfloordiv__(self, other: Number) -> Wire:
        return as_wires([self, other])[1] // self

    @_broadcasts
    def __mod__(self, other: Operand) -> Wire:
        _check_divisor(other)
        if self.type.kind == "num":
            return divmod(self, other)[1]
        return add_gate("rem", as_wires([self, other]))

    def __rmod__(self, other: Number) -> Wire:
        return as_wires([self, other])[1] % self

    def __divmod__(self, other: Operand) -> tuple[Wire, Wire]:
        from .division import remainder

        quotient = self // other
        if isinstance(quotient, Wire) and self.type.kind == "num":
            return quotient, remainder(self, other, quotient)
        return quotient, self % other

    def __neg__(self) -> Wire:
        return add_gate("neg", [self])

    def __pos__(self) -> Wire:
        return self

    def __abs__(self) -> Wire:
        return add_gate("abs", [self])

    def __floor__(self) -> Wire:
        return add_gate("floor", [self])

    def __ceil__(self) -> Wire:
        return add_gate("ceil", [self])

    # Bit by bit

    def __invert__(self) -> Wire:
        return add_gate("not", [self])

    @_broadcasts
    def __and__(self, other: Operand) -> Wire:
        return self._wrapping("and", other)

    @_broadcasts
    def __or__(self, other: Operand) -> Wire:
        return self._wrapping("or", other)

    @_broadcasts
    def __xor__(self, other: Operand) -> Wire:
        return self._wrapping("xor", other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def _shift(self, name: str, distance: Operand) -> Wire:
        if not isinstance(distance, Wire):
            return add_gate(name, [self], [min(to_float(distance), len(self))])
        result = self
        for place, selector in enumerate(distance):
            shifted = result._shift(name, min(1 << place, len(self)))
            result = add_gate("mux", [selector, result, shifted])
        return result

    @_broadcasts
    def __lshift__(self, distance: Operand) -> Wire:
        return self._shift("lshift", distance)

    @_broadcasts
    def __rshift__(self, distance: Operand) -> Wire:
        return self._shift("rshift", distance)

    def __rlshift__(self, other: Number) -> NoReturn:
        raise TraceError(f"{shown(other)} has no width; use relucc.constant(value, bits(N))")

    __rrshift__ = __rlshift__

    # Comparisons give one bit. A number may be compared with a constant that is off its grid.

    def _compare(self, name: str, indicator: str, other: object) -> Wire:
        if self.type.kind != "bits" and is_number(other):
            return add_gate(indicator, [self], [to_float(other)])
        return add_gate(name, as_wires([self, other]))

    @_broadcasts
    def __eq__(self, other: object) -> Wire:  # type: ignore[override]
        return self._compare("eq", "is_point", other)

    @_broadcasts
    def __ne__(self, other: object) -> Wire:  # type: ignore[override]
        return add_gate("ne", [self, other]) if isinstance(other, Wire) else ~(self == other)

    @_broadcasts
    def __lt__(self, other: Operand) -> Wire:
        return self._compare("lt", "below", other)

    @_broadcasts
    def __le__(self, other: Operand) -> Wire:
        return self._compare("le", "at_most", other)

    @_broadcasts
    def __gt__(self, other: Operand) -> Wire:
        return self._compare("gt", "above", other)

    @_broadcasts
    def __ge__(self, other: Operand) -> Wire:
        return self._compare("ge", "at_least", other)


def as_bit(value: Operand) -> Wire:
    return value if isinstance(value, Wire) else constant(value, bit)
