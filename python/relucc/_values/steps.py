"""Between a cell's values by port name and its arrays of [streams, steps, columns]."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._errors import InputError, SampleError
from .ports import (
    Array,
    Values,
    count_columns,
    match_ports,
    port_columns,
    to_array,
    to_batch,
    unpack,
)
from .types import Port


class CellPorts:
    """A network's ports, sorted by what they are to a cell. One with no state has no registers."""

    def __init__(
        self, handle: _core.Network, inputs: Sequence[Port], outputs: Sequence[Port]
    ) -> None:
        count = _core.register_count(handle)
        self.inputs = inputs[: len(inputs) - count]
        self.registers = inputs[len(inputs) - count :]
        self.outputs = outputs[: len(outputs) - count]
        self.reset: Array = np.frombuffer(_core.reset_columns(handle))
        self._handle = handle

    @cached_property
    def idle_stepper(self) -> _core.Stepper:
        """It holds what all the cell's steppers share, such as machine code, and never runs."""
        return _core.stepper(self._handle)

    @cached_property
    def _reset_values(self) -> Values:
        return unpack(self.registers, self.reset[None], True)

    @cached_property
    def register_names(self) -> dict[str, list[str]]:
        """The registers that each name stands for. A list x stands for x_0, x_1 and so on."""
        names = {port.name: [port.name] for port in self.registers}
        taken = {port.name for port in (*self.inputs, *self.registers)}
        for port in self.registers:
            name = port.name
            while part := re.fullmatch(r"(.*)_\d+", name, re.DOTALL):
                if (name := part[1]) not in taken:
                    names.setdefault(name, []).append(port.name)
        return names

    def left_at_reset(self, given: Mapping[str, Any]) -> Values:
        """The reset values of the registers that are not given."""
        named = {each for name in given for each in self.register_names.get(name, ())}
        return {name: value for name, value in self._reset_values.items() if name not in named}

    def names_register(self, given: Mapping[str, Any]) -> bool:
        return not self.register_names.keys().isdisjoint(given)

    def is_one_step(self, given: Any) -> bool:
        """Whether values by name are for the bare step: they name a register, or are no series."""
        return isinstance(given, Mapping) and (
            self.names_register(given)
            or all(_as_array(value).ndim == 0 for value in match_ports(self.inputs, given))
        )


def _as_array(value: Any) -> Array:
    # Left to itself, NumPy would round a large integer in a list that also has a float.
    return to_array(value) if hasattr(value, "__array__") else to_array(value, object)


def at_step(error: SampleError, shape: Sequence[int], first_step: int = 0) -> InputError:
    """The error for a row of [steps] or [streams, steps], with the step as its row."""
    if not shape:
        return InputError(error.cause)
    stream, step = divmod(error.row, shape[-1])
    return SampleError(first_step + step, f"stream {stream}, " * (len(shape) > 1) + error.cause)


def _port_steps(port: Port, value: Any, strict: bool) -> Array:
    values = _as_array(value)
    if values.ndim > 2:
        raise InputError(
            f"port '{port.name}': expected a number, [steps] or [streams, steps], not "
            f"{list(values.shape)}"
        )
    flat = values.reshape(-1)
    try:
        columns, _ = port_columns(
            port, flat if hasattr(value, "__array__") else flat.tolist(), strict=strict
        )
    except SampleError as error:
        raise at_step(error, values.shape) from None
    return columns.reshape(*values.shape, port.type.columns)


def pack_steps(ports: Sequence[Port], given: Any, *, strict: bool = True) -> Array:
    """[columns], [steps, columns] or [streams, steps, columns], from one such or from names."""
    if isinstance(given, Mapping):
        values = match_ports(ports, given)
        parts = [_port_steps(*each, strict) for each in zip(ports, values, strict=True)]
        shapes = sorted({part.shape[:-1] for part in parts})
        try:
            shape = np.broadcast_shapes(*shapes)
        except ValueError:
            raise InputError(
                f"the ports are given different numbers of streams or steps: {shapes}"
            ) from None
        spread = [np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts]
        return np.concatenate([np.empty((*shape, 0), np.uint8), *spread], axis=-1)
    array, columns = to_array(given), count_columns(ports)
    if array.ndim not in (1, 2, 3) or array.shape[-1] != columns:
        raise InputError(
            f"expected an array of shape [steps, {columns}] or [streams, steps, {columns}], with "
            f"no columns for the state, not {list(array.shape)}; `net.bare` takes those too"
        )
    if array.dtype.kind in "biuf" and array.dtype.isnative:
        return array
    try:
        rows, _ = to_batch(_rows(array), columns, exact=strict)
    except SampleError as error:
        raise at_step(error, array.shape[:-1]) from None
    return rows.reshape(array.shape)


def _rows(array: Array) -> Array:
    return array.reshape(math.prod(array.shape[:-1]), array.shape[-1])


def unpack_steps(ports: Sequence[Port], array: Array, signed: bool) -> Values:
    """Each port's values, in the shape of all but the last axis."""
    values = unpack(ports, _rows(array), array.ndim == 1, signed)
    if array.ndim == 1:
        return values
    return {name: column.reshape(array.shape[:-1]) for name, column in values.items()}
