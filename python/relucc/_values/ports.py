"""Between values by port name and the [samples, columns] arrays that the library takes."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError, SampleError, warn
from .numbers import shown, to_decimal, to_float, to_fraction
from .types import Port, Type

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = dict[str, Any]
Item = TypeVar("Item")


def list_ports(ports: Sequence[Port], most: int = 8) -> str:
    listed = [f"{port.name}: {port.type}{' signed' * port.signed}" for port in ports[:most]]
    return ", ".join(listed + [f"{len(ports) - most} more"] * (len(ports) > most))


def count_columns(ports: Sequence[Port]) -> int:
    return sum(port.type.columns for port in ports)


def _untorched(values: Any) -> Any:
    """NumPy takes no tensor that has a gradient, is on another device or is in bfloat16."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(values, torch.Tensor):
        return values
    return (values.float() if values.dtype == torch.bfloat16 else values).detach().cpu()


def to_array(values: Any, dtype: type | None = None) -> Array:
    if np.ma.isMaskedArray(values) and values.mask.any():
        raise InputError("the array has masked values; fill them first")
    try:
        return np.asarray(_untorched(values), dtype)
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{shown(values)} is not an array of numbers: {error}") from None


def to_batch(values: ArrayLike, columns: int, *, exact: bool = True) -> tuple[Array, bool]:
    """A [samples, columns] view of the values, and whether they were one sample, [columns]."""
    array = to_array(values)
    if array.dtype.kind not in "biufO":
        raise InputError(f"a batch holds integers, Booleans or floats, not {array.dtype}")
    if array.ndim not in (1, 2) or array.shape[-1] != columns:
        raise InputError(
            f"expected an array of shape [samples, {columns}], or [{columns}] for one sample, not "
            f"{list(array.shape)}; to give ports by name, use keywords or a dict"
        )
    batch = np.atleast_2d(array)
    if batch.dtype.kind == "O":
        rows = _each_row(batch, "", lambda row: [to_float(value, exact=exact) for value in row])
        batch = np.array(rows, np.float64).reshape(batch.shape)
    return batch.astype(batch.dtype.newbyteorder("="), copy=False), array.ndim == 1


def to_doubles(values: ArrayLike, columns: int) -> tuple[NDArray[np.float64], bool]:
    """The same as contiguous float64, for the library's slower paths."""
    batch, single = to_batch(values, columns)
    doubles = np.ascontiguousarray(batch, np.float64)
    if batch.dtype.kind == "f" and not np.array_equal(doubles, batch, equal_nan=True):
        raise InputError("the array would have to be rounded to fit float64")
    return doubles, single


def _each_row(rows: Array, where: str, convert: Callable[[Any], Item]) -> list[Item]:
    results: list[Item] = []
    try:
        for row in rows:
            results.append(convert(row))
    except InputError as error:
        raise SampleError(len(results), f"{where}{error}") from None
    return results


def _refusal(value: object, type: Type, signed: bool = False) -> InputError:
    step = f"multiples of {to_decimal(2.0**-type.fraction)}" if type.fraction else "whole numbers"
    high = f"2^{type.columns} - 1" if type.columns > 32 else to_decimal(type.high)
    if signed:
        half = f"2^{type.columns - 1}" if type.columns > 32 else 2 ** (type.columns - 1)
        return InputError(
            f"{shown(value)} is not a value of {type} signed, which takes {step} from "
            f"-{half} to {high}"
        )
    return InputError(
        f"{shown(value)} is not a value of {type}, which holds {step} from "
        f"{to_decimal(type.low)} to {high}"
    )


def _lowest(port: Port) -> int:
    return -(1 << (port.type.columns - 1)) if port.signed else 0


def to_word(value: Any, port: Port) -> int:
    """The unsigned value of the bits that a number gives a port."""
    type = port.type
    number = value if isinstance(value, int) else to_fraction(value)
    if number.denominator != 1 or not _lowest(port) <= number <= type.high:
        raise _refusal(value, type, port.signed)
    if isinstance(value, (float, np.floating)) and abs(int(number)) >= 2**53:
        raise InputError(f"the float {value} may have lost its low bits; give an integer")
    return int(number) & int(type.high)


def _number(value: Any, type: Type) -> float:
    steps = to_fraction(value) * 2**type.fraction
    if steps.denominator != 1 or not type.low <= to_fraction(value) <= type.high:
        raise _refusal(value, type)
    return float(value)


def _word_columns(values: Array, port: Port, where: str) -> Array:
    type = port.type
    lowest = _lowest(port) if type.columns <= 64 else 0  # NumPy extends a sign to 64 bits
    if (
        values.dtype.kind in "biu"
        and lowest <= int(values.min(initial=0)) <= int(values.max(initial=0)) <= type.high
    ):
        size = 8
        raw = values.astype("<u8").tobytes()
    else:
        size = (type.columns + 7) // 8
        raw = b"".join(
            _each_row(values, where, lambda x: to_word(x, port).to_bytes(size, "little"))
        )
    rows = np.frombuffer(raw, np.uint8).reshape(-1, size)
    return np.unpackbits(rows, axis=1, count=type.columns, bitorder="little")


def _number_column(values: Array, type: Type, where: str, strict: bool) -> Array:
    # Whole numbers lie on every grid.
    is_whole = values.dtype.kind in "iu" and values.size > 0
    if is_whole and type.low <= int(values.min()) and int(values.max()) <= type.high:
        return values.astype(np.float64)[:, None]
    if values.dtype.kind in "biuf":
        column = values.astype(np.float64)
        within = np.clip(column, type.low, type.high) * 2.0**type.fraction
        valid = np.array_equal(np.floor(within) / 2.0**type.fraction, values)
        if valid or (not strict and values.dtype.kind == "f" and values.dtype.itemsize <= 8):
            return column[:, None]
    if strict:
        return np.array(_each_row(values, where, lambda x: _number(x, type)))[:, None]
    return np.array(_each_row(values, where, lambda x: to_float(x, exact=False)))[:, None]


def _from_python(value: object) -> Array:
    # Left to itself, NumPy would round a large integer in a list that also has a float.
    objects = to_array(value, object)
    if all(type(each) in (int, float) and abs(each) < 2**53 for each in objects.flat):
        return np.array(objects.tolist())
    return objects


def port_columns(port: Port, value: object, *, strict: bool = True) -> tuple[Array, bool]:
    """[samples, columns] for one value or a sequence of them, and whether it was one."""
    where = f"port '{port.name}': "
    values = to_array(value) if hasattr(value, "__array__") else _from_python(value)
    if values.ndim > 1:
        raise InputError(f"{where}expected a number, or one for each sample, not {values.shape}")
    try:
        if port.type.kind == "bits":
            return _word_columns(values.reshape(-1), port, where), values.ndim == 0
        return _number_column(values.reshape(-1), port.type, where, strict), values.ndim == 0
    except SampleError as error:
        raise (InputError(error.cause) if values.ndim == 0 else error) from None


def _is_sequence(value: object) -> bool:
    is_list = isinstance(value, Sequence) and not isinstance(value, str)
    return is_list or getattr(value, "ndim", 0) > 0


def _warn_if_square(name: str, given: Any, ports: int) -> None:
    """A batch for a list has its samples last. With them first it fits too, if it is square."""
    shape = []
    while _is_sequence(given) and len(given) > 0:
        shape.append(len(given))
        given = next(iter(given))
    if len(set(shape)) == 1 and shape[0] > 1 and shape[0] ** (len(shape) - 1) == ports:
        warn(
            f"the batch for the list {name!r} has the shape {shape}, which could be read either "
            f"way. Its last axis is taken as the samples, so {name}[0] holds the values of "
            f"{name}_0. If your first axis is the samples, move it last. To be plain, give each "
            "port by its own name"
        )


def match_ports(ports: Sequence[Port], values: Mapping[str, Any]) -> list[Any]:
    """A value for each port. A sequence named x stands for the ports x_0, x_1 and so on."""
    names = {port.name for port in ports}
    inputs = f"the inputs are {list_ports(ports)}" if ports else "there are no inputs"

    def spread(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if name in names:
            yield name, value
        elif (isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0) and any(
            other.startswith(f"{name}_") for other in names
        ):
            for index, item in enumerate(value):
                yield from spread(f"{name}_{index}", item)
        else:
            raise InputError(f"no input is named {shown(name)}; {inputs}")

    matched: dict[str, Any] = {}
    for given in values.items():
        parts = list(spread(*given))
        if given[0] not in names:
            _warn_if_square(*given, len(parts))
        for name, value in parts:
            if name in matched:
                raise InputError(f"the input '{name}' is given twice")
            matched[name] = value
    for port in ports:
        if port.name not in matched:
            raise InputError(f"no value for the input '{port.name}'; {inputs}")
    return [matched[port.name] for port in ports]


def pack(
    ports: Sequence[Port],
    values: Mapping[str, Any],
    *,
    strict: bool = True,
    any_order: bool = False,
) -> tuple[Array, bool]:
    """The batch for values by name, and whether each was a single number.

    Words are always checked against their types. Numbers are left to the caller unless `strict`.
    With `any_order`, the batch may be column-major, which is quicker to fill with numbers.
    """
    parts = [
        port_columns(port, value, strict=strict)
        for port, value in zip(ports, match_ports(ports, values), strict=True)
    ]
    lengths = sorted({len(columns) for columns, single in parts if not single})
    if len(lengths) > 1:
        raise InputError(f"the ports are given different numbers of samples: {lengths}")
    on_bits = all(port.type.kind == "bits" for port in ports)
    shape = lengths[0] if lengths else 1, count_columns(ports)
    on_numbers = all(port.type.kind != "bits" for port in ports)
    batch: Array = np.empty(
        shape, np.uint8 if on_bits else np.float64, "F" if any_order and on_numbers else "C"
    )
    for (columns, _), (_, target) in zip(parts, _split(ports, batch), strict=True):
        target[...] = columns
    return batch, not lengths


def _split(ports: Sequence[Port], batch: Array) -> Iterator[tuple[Port, Array]]:
    start = 0
    for port in ports:
        yield port, batch[:, start : start + port.type.columns]
        start += port.type.columns


def _port_values(port: Port, columns: Array, signed: bool) -> Array:
    width = port.type.columns
    if width == 1:
        column = columns[:, 0].astype(np.float64)
        if signed:
            column[column == 1] = -1
        if (
            port.type.fraction
            or not -(2**53) < column.min(initial=0) <= column.max(initial=0) < 2**53
        ):
            return column
        whole = column.astype(np.int64)
        return whole if np.array_equal(whole, column) else column
    wrong = np.flatnonzero(((columns != 0) & (columns != 1)).any(axis=1))
    if wrong.size:
        cause = f"port '{port.name}': its columns are not all 0 or 1, so they make no word"
        raise SampleError(int(wrong[0]), cause)
    raw = np.packbits(columns != 0, axis=1, bitorder="little")
    if width > 63:
        words = [int.from_bytes(row.tobytes(), "little") for row in raw]
        return np.array([word - signed * (word >> (width - 1) << width) for word in words], object)
    padded = np.zeros((len(raw), 8), np.uint8)
    padded[:, : raw.shape[1]] = raw
    values = padded.view("<i8")[:, 0]
    return values << (64 - width) >> (64 - width) if signed else values


def unpack(ports: Sequence[Port], batch: Array, single: bool, signed: bool = False) -> Values:
    """Each port's values: a Python number if `single`, else an array."""
    arrays = {
        port.name: _port_values(port, columns, bool(signed) and port.signed)
        for port, columns in _split(ports, batch)
    }
    return {name: array.item() for name, array in arrays.items()} if single else arrays


def one_input(inputs: Any, ports: Mapping[str, Any]) -> Any:
    """What a caller gave in either place: an array or a mapping, or else keywords."""
    if inputs is None:
        return ports
    if not ports:
        return inputs
    if not isinstance(inputs, Mapping):
        raise InputError("give either an array or ports by name, not both")
    if twice := sorted(inputs.keys() & ports.keys()):
        raise InputError(f"{twice[0]!r} is given twice")
    return {**inputs, **ports}


def take_signed(ports: Sequence[Port], keywords: dict[str, Any]) -> bool:
    """Removes the option `signed` from ports given as keywords, unless it names one of them."""
    if "signed" not in keywords or any(re.fullmatch(r"signed(_\d+)*", p.name) for p in ports):
        return False
    return bool(keywords.pop("signed"))


def named_columns(ports: Sequence[Port], given: Any) -> Any:
    """A dict for a data frame or record array whose columns name ports, so order cannot mislead."""
    if isinstance(given, np.ndarray):
        names = given.dtype.names or ()
    else:
        names = given.keys() if hasattr(given, "keys") and not isinstance(given, Mapping) else ()
    if len(names) == 0 or {port.name for port in ports}.isdisjoint(names):
        return given
    return {name: given[name] for name in names}


def assignments(values: Any) -> list[str]:
    """A mapping's items, as the "name=value" texts that the library reads."""
    if not isinstance(values, Mapping):
        raise InputError(f"expected names with values, as keywords or a dict, not {shown(values)}")
    texts = []
    for name, value in values.items():
        try:
            texts.append(f"{name}={to_decimal(value)}")
        except InputError as error:
            raise InputError(f"{shown(name)}: {error}") from None
    return texts
