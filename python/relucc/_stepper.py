"""Running a cell step after step."""

import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from . import _core
from ._circuit import PathLike, as_path
from ._errors import InputError, SampleError
from ._values.numbers import shown
from ._values.ports import (
    Array,
    Values,
    count_columns,
    list_ports,
    named_columns,
    one_input,
    pack,
    to_batch,
)
from ._values.steps import CellPorts, at_step, pack_steps, unpack_steps

# The outputs that one piece of a run may hold, where the run's length is unknown or they are
# written as they come.
_PIECE_VALUES = 1 << 18


def _count(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {shown(value)}")
    return int(value)


def _pieces(rows: Array, steps: int | None, most_given: int, most_held: int) -> Iterator[Array]:
    """Views of [steps, streams, columns]: the rows, and then the last one held, up to `steps`."""
    given = rows[:steps]
    for first in range(0, len(given), most_given):
        yield given[first : first + most_given]
    done = len(given)
    while steps is None or done < steps:
        if len(rows) == 0:
            raise InputError("the inputs have no rows, so there is none to hold")
        count = most_held if steps is None else min(most_held, steps - done)
        yield np.broadcast_to(rows[-1], (count, *rows.shape[1:]))
        done += count


class Stepper:
    """A cell with its state, from `Network.stepper`. Outputs are read before each edge."""

    def __init__(
        self,
        cell: _core.Network,
        ports: CellPorts,
        streams: int | None,
        signed: bool,
        options: Mapping[str, Any],
    ) -> None:
        self._cell = cell
        self._ports = ports
        self._shape = () if streams is None else (_count("streams", streams, 0),)
        self._streams = self._shape[0] if self._shape else 1
        self._signed = signed
        self._options = options
        self._strict = options["handling"] == "checked" and not cell.restores()
        self._handle = ports.idle_stepper.another(**options)
        self._lock = threading.RLock()  # the library works without the GIL
        self.reset()

    @property
    def state(self) -> Values:
        """The registers by name. It may be set by name, with the rest at reset, or as columns."""
        with self._lock:
            columns = np.frombuffer(self._handle.state())
        shape = *self._shape, len(self._ports.reset)
        return unpack_steps(self._ports.registers, columns.reshape(shape), self._signed)

    @state.setter
    def state(self, state: Any) -> None:
        rows, _ = _pack_state(self._ports, state, strict=self._strict)
        with self._lock:
            self._handle.set_state(self._for_each_stream(rows, "the state is"), rows.dtype.kind)
            self._earlier_steps: Array = np.zeros(self._streams, np.int64)

    @property
    def steps(self) -> int | Array:
        """How many steps each stream has taken since its state was last set."""
        with self._lock:
            steps: Array = self._earlier_steps + np.frombuffer(self._handle.steps(), np.int64)
        return steps if self._shape else int(steps[0])

    def reset(self) -> None:
        """Gives every register its reset value."""
        self.state = self._ports.reset

    def step(self, inputs: Any = None, /, **ports: Any) -> Any:
        """One step, on ports by name or on columns: one value for all streams, or one for each."""
        given = named_columns(self._ports.inputs, one_input(inputs, ports))
        if isinstance(given, Mapping):
            rows, _ = pack(self._ports.inputs, given, strict=self._strict)
        else:
            rows, _ = to_batch(given, count_columns(self._ports.inputs), exact=self._strict)
        each = self._for_each_stream(rows, "the inputs are")
        with self._lock:
            self._handle.run(each[None], rows.dtype.kind, np.empty(0))
            return self._result(self._last_outputs(self._handle), isinstance(given, Mapping))

    def run(
        self,
        inputs: Any = None,
        *,
        steps: int | None = None,
        until: str | None = None,
        last: bool = False,
        vcd: PathLike | None = None,
    ) -> Any:
        """Takes a step for each row of the inputs, and gives the outputs in the same form.

        They are [steps, columns] or [streams, steps, columns], or a dict in which each port has a
        number, [steps] or [streams, steps]. With `steps` there are just so many, and the last row
        is held if the rows end sooner. A stream stops after the first step in which the output
        `until` is not 0, and repeats its outputs until all have stopped. With `last` only the last
        step's outputs are kept. `vcd` names a file for the waveform.
        """
        given = named_columns(self._ports.inputs, {} if inputs is None else inputs)
        array = pack_steps(self._ports.inputs, given, strict=self._strict)
        return self._run(array, isinstance(given, Mapping), steps, until, last, vcd)

    def _run(
        self,
        array: Array,
        by_name: bool,
        steps: int | None,
        until: str | None,
        last: bool = False,
        vcd: PathLike | None = None,
    ) -> Any:
        if until is not None and (not isinstance(until, str) or not until):
            raise InputError(f"until must be the name of an output, not {shown(until)}")
        streams = array[(None,) * (3 - array.ndim)]
        rows = self._for_each_stream(streams, "the inputs are").swapaxes(0, 1)
        if steps is not None:
            steps = _count("steps", steps, 0)
        elif array.ndim > 1 or until is None:
            steps = len(rows)
        if last and steps == 0:
            raise InputError("there are no steps, so there is no last one")
        with self._lock:
            if vcd is None:
                outputs = self._collect(self._handle, rows, steps, until, last)
            else:
                outputs = self._record(rows, steps, until, last, vcd)
            return self._result(outputs, by_name)

    def _collect(
        self,
        handle: _core.Stepper,
        rows: Array,
        steps: int | None,
        until: str | None,
        last: bool,
        waveform: _core.Waveform | None = None,
    ) -> Array:
        """The outputs as [streams, steps, columns], or if `last` as [streams, columns]."""
        dtype = np.uint8 if handle.gives_bits() else np.float64
        columns = count_columns(self._ports.outputs)
        width = 0 if last and not waveform else handle.output_columns()
        piece = _PIECE_VALUES // (self._streams * width + 1) + 1
        most = piece if waveform else 1 << 40
        kept, done = [], 0
        handle.stop_at(until or "")
        try:
            for inputs in _pieces(rows, steps, most, piece if until else most):
                outputs: Array = np.empty((self._streams, len(inputs), width), dtype)
                try:
                    taken = handle.run(inputs, inputs.dtype.kind, outputs)
                except SampleError as error:
                    raise at_step(error, (*self._shape, len(inputs)), done) from None
                taken = taken if until else len(inputs)  # which differ if there are no streams
                done += taken
                if waveform:
                    waveform.write(outputs[0, :taken].astype(np.float64))
                if not last:
                    kept.append(np.ascontiguousarray(outputs[:, :taken, :columns]))
                if until and not handle.running():
                    break
        finally:
            handle.stop_at("")
        if last:
            return self._last_outputs(handle)[:, :columns]
        if len(kept) == 1:
            return kept[0]
        return np.concatenate([np.empty((self._streams, 0, columns), dtype), *kept], axis=1)

    def _record(
        self, rows: Array, steps: int | None, until: str | None, last: bool, path: PathLike
    ) -> Array:
        """The same, through a copy of the cell that shows its inputs and its state too."""
        if self._streams != 1:
            raise InputError(f"a waveform shows one stream, not {self._streams}")
        probed = _core.stepper(_core.with_probes(self._cell)).another(**self._options)
        probed.set_state(np.frombuffer(self._handle.state())[None], "f")
        waveform = _core.Waveform(self._cell, as_path(path))
        outputs = self._collect(probed, rows, steps, until, last, waveform)
        waveform.finish()
        self._earlier_steps = self.steps + np.frombuffer(probed.steps(), np.int64)
        self._handle.set_state(np.frombuffer(probed.state())[None], "f")
        return outputs.astype(np.uint8) if self._handle.gives_bits() else outputs

    def _for_each_stream(self, array: Array, what: str) -> Array:
        if len(array) not in (1, self._streams):
            raise InputError(f"{what} for {len(array)} streams, but the run has {self._streams}")
        return np.broadcast_to(array, (self._streams, *array.shape[1:]))

    def _last_outputs(self, handle: _core.Stepper) -> Array:
        outputs = np.frombuffer(handle.outputs()).reshape(self._streams, handle.output_columns())
        return outputs.astype(np.uint8 if handle.gives_bits() else np.float64)

    def _result(self, outputs: Array, by_name: bool) -> Any:
        shaped = outputs if self._shape else outputs[0]
        return unpack_steps(self._ports.outputs, shaped, self._signed) if by_name else shaped

    def __repr__(self) -> str:
        streams = f"{self._streams} streams" if self._shape else "one stream"
        return f"<Stepper of {streams}, at step {np.max(self.steps, initial=0)}>"


def _pack_state(ports: CellPorts, state: Any, *, strict: bool) -> tuple[Array, bool]:
    """[streams, state columns], and whether that is one state for any number of streams."""
    state = named_columns(ports.registers, state)
    if isinstance(state, Mapping):
        if others := [name for name in state if name not in ports.register_names]:
            registers = list_ports(ports.registers)
            raise InputError(f"no register is named {shown(others[0])}; there are {registers}")
        return pack(ports.registers, {**ports.left_at_reset(state), **state}, strict=strict)
    return to_batch(state, len(ports.reset), exact=strict)


def run_cell(
    cell: _core.Network,
    ports: CellPorts,
    inputs: Any,
    steps: int | None,
    until: str | None,
    last: bool,
    state: Any,
    signed: bool,
    options: Mapping[str, Any],
) -> Any:
    """One run, on as many streams as the inputs or the state have."""
    strict = options["handling"] == "checked" and not cell.restores()
    if isinstance(inputs, Mapping) and ports.names_register(inputs):
        raise InputError("give the registers in `state`, and only the inputs in the first argument")
    array = pack_steps(ports.inputs, inputs, strict=strict)
    start, single = _pack_state(ports, ports.reset if state is None else state, strict=strict)
    streams = len(array) if array.ndim == 3 else None
    if not single and streams in (None, 1):
        streams = len(start)
    stepper = Stepper(cell, ports, streams, signed, options)
    stepper.state = start
    return stepper._run(array, isinstance(inputs, Mapping), steps, until, last)
