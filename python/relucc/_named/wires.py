"""The answer key, arranged for reading wires from a batch's activations and for forcing them."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from .._errors import InputError, SampleError
from .._layers import Layers
from .._values.numbers import shown
from .._values.ports import Array, count_columns, port_columns, to_array, unpack
from .._values.types import Port, SignedPort, parse_type

if TYPE_CHECKING:
    from .._network import Network

Entry: TypeAlias = dict[str, Any]
Column: TypeAlias = tuple[str, int]


class Holder(NamedTuple):
    """A value of the network that equals `scale` times a wire's column, plus `offset`."""

    value: int
    scale: float
    offset: float


@dataclass
class Wires:
    """Values are numbered as in the key: the input columns, and then the neurons."""

    network: Network

    def __post_init__(self) -> None:
        self.key = self.network.key()
        self.inputs = count_columns(self.network.inputs)
        self.entries: dict[str, Entry] = {wire["name"]: wire for wire in self.key["wires"]}

    @cached_property
    def layers(self) -> Layers:
        return Layers.of(self.network._handle)

    @cached_property
    def in_layer_order(self) -> Array:
        """The value that each of the sources of `layers` is."""
        neurons = sorted(self.key["neurons"], key=lambda about: about["layer"])
        return np.array([*range(self.inputs), *(about["value"] for about in neurons)], np.int64)

    @cached_property
    def by_layer(self) -> list[list[int]]:
        """The values of each layer, where the inputs are layer 0."""
        ends = self.inputs + np.array([0, *self.layers.ends[:-2]], np.int64)
        parts = np.split(self.in_layer_order, ends[: len(self.layers.ends) - 1])
        return [part.tolist() for part in parts]

    def neuron(self, value: int) -> Entry:
        about: Entry = self.key["neurons"][value - self.inputs]
        return about

    def layer_of(self, value: int) -> int:
        return 0 if value < self.inputs else int(self.neuron(value)["layer"])

    def find(self, name: object) -> Entry:
        if isinstance(name, str) and name in self.entries:
            return self.entries[name]
        advice = "a trace lists those that are"
        if gates := [port["gate"] for port in self.key["outputs"] if port["name"] == name]:
            wire = self.key["wires"][gates[0]]["name"]
            advice = f"the output of that name is the wire {wire!r}"
        elif assigned := [each for each in self.entries if each.startswith(f"{name}@")]:
            listed = ", ".join(map(repr, assigned[:3])) + ", ..." * (len(assigned) > 3)
            advice = f"a variable has a wire for each line or step that sets it: {listed}"
        elif near := difflib.get_close_matches(str(name), self.entries, 1):
            advice = f"did you mean {near[0]!r}?"
        raise InputError(f"no wire is named {shown(name)}; {advice}")

    def readable(self, unnamed: bool) -> list[str]:
        return [
            name
            for name, wire in self.entries.items()
            if (unnamed or wire["named"]) and None not in wire["readout"]
        ]

    def find_readable(self, name: object) -> Entry:
        wire = self.find(name)
        if None in wire["readout"]:
            raise InputError(
                f"optimisation merged the wire {name!r} into others, so the network does not hold "
                'it; compile with optimize="none" or patchable=True, or take it from dataset()'
            )
        return wire

    def read(self, values: Array, names: Iterable[str]) -> dict[str, Array]:
        """Each wire's value for each sample, from the network's [samples, values]."""
        sums = self.key.get("sums", [])
        rows = np.empty((values.shape[1] + len(sums), len(values)))
        rows[: values.shape[1]] = values.T
        for place, readout in enumerate(sums, values.shape[1]):
            rows[place] = _evaluate(readout, rows)
        result = {}
        for wire in map(self.find_readable, names):
            columns = np.stack([_evaluate(readout, rows) for readout in wire["readout"]], 1)
            result[wire["name"]] = _joined(Port(wire["name"], parse_type(wire["type"])), columns)
        return result

    def expanded(self, readout: Entry) -> tuple[dict[int, float], float]:
        """A read-out's weights on inputs and neurons alone, and its bias."""
        first = self.inputs + len(self.key["neurons"])
        terms, bias = dict(readout["terms"]), readout["bias"]
        for value in range(max(terms, default=0), first - 1, -1):
            if scale := terms.pop(value, 0):
                shared = self.key["sums"][value - first]
                bias += scale * shared["bias"]
                for source, weight in shared["terms"]:
                    terms[source] = terms.get(source, 0) + scale * weight
        return {value: weight for value, weight in terms.items() if weight}, bias

    @cached_property
    def holders(self) -> dict[Column, list[Holder]]:
        """Every input column and neuron that holds a wire's column, copies included."""
        found: dict[Column, list[Holder]] = {}
        columns = (
            (self.key["wires"][port["gate"]]["name"], column)
            for port in self.key["inputs"]
            for column in range(parse_type(port["type"]).columns)
        )
        for value, column in enumerate(columns):
            found[column] = [Holder(value, 1, 0)]
        for about in self.key["neurons"]:
            if holds := about["holds"]:
                column = self.key["wires"][holds["gate"]]["name"], holds["column"]
                holder = Holder(about["value"], holds["scale"], holds["offset"])
                found.setdefault(column, []).append(holder)
        return found

    @cached_property
    def own_neurons(self) -> dict[Column, list[Holder]]:
        """The neurons through which all else reads a column, for each column that can be forced.

        There are several where scrambling has split one. Copies follow them, so are not listed.
        """
        if not (self.key["patchable"] and self.key["certified"]):
            return {}
        own = {
            column: [
                holder
                for holder in holders
                if holder.value >= self.inputs and self.neuron(holder.value)["role"] == "logic"
            ]
            for column, holders in self.holders.items()
            if self.entries[column[0]]["named"]
        }
        return {column: holders for column, holders in own.items() if holders}

    def find_forcible(self, name: object) -> Entry:
        wire = self.find(name)
        if not self.key["patchable"]:
            raise InputError(
                f"the wire {name!r} cannot be patched exactly: in this network it may be merged, "
                "or share neurons with others, and its readers may rely on how it was computed. "
                "Compile with patchable=True"
            )
        if not self.key["certified"]:
            raise InputError("this network has been edited, so its neurons may not be its wires")
        if not wire["named"]:
            raise InputError(
                f"the wire {name!r} has no name, and so no neuron of its own; compile "
                "Circuit.name_wires() with patchable=True to patch any wire"
            )
        if (name, 0) not in self.own_neurons:  # an input that `patch` has already forced
            wire = self.find(f"{name}~forced")
        return wire

    def forced_columns(self, values: object, samples: int) -> dict[Column, Array]:
        """What each column of those wires is to be, for each sample."""
        if not isinstance(values, Mapping):
            raise InputError(f"expected a dict from wires' names to values, not {shown(values)}")
        forced: dict[Column, Array] = {}
        for name, given in values.items():
            wire = self.find_forcible(name)
            if (wire["name"], 0) in forced:
                raise InputError(f"the wire {name!r} is forced twice")
            columns = _columns_for(self._as_port(name, wire), given, samples)
            forced |= {(wire["name"], place): column for place, column in enumerate(columns.T)}
        return forced

    def _as_port(self, name: str, wire: Entry) -> Port:
        """A wire takes negative numbers if it is a signed input, or gives a signed output."""
        is_signed = any(port.signed and port.name == name for port in self.network.inputs) or any(
            port.signed and about["gate"] == wire["gate"]
            for port, about in zip(self.network.outputs, self.key["outputs"], strict=True)
        )
        return (SignedPort if is_signed else Port)(name, parse_type(wire["type"]))


def _evaluate(readout: Entry, rows: Array) -> Array:
    sources = [source for source, _ in readout["terms"]]
    weights = np.array([weight for _, weight in readout["terms"]], np.float64)
    total: Array = weights @ rows[sources] + readout["bias"]
    return total


def _joined(port: Port, columns: Array) -> Array:
    try:
        values: Array = unpack([port], columns, False)[port.name]
    except SampleError:  # a hook has left some bit of the word at neither 0 nor 1
        values = np.ldexp(columns, np.arange(columns.shape[1])).sum(axis=1)
    return values


def _columns_for(port: Port, given: Any, samples: int) -> Array:
    """[samples, columns], from one value, a value for each sample, or columns already."""
    values = to_array(given) if hasattr(given, "__array__") else to_array(given, object)
    width = port.type.columns
    is_columns = values.shape == (samples, width)
    if not is_columns and values.shape not in ((), (1,), (samples,), (samples, 1)):
        raise InputError(
            f"the wire {port.name!r} takes one value, or {samples} with one for each sample, or "
            f"its columns as [{samples}, {width}], not an array of shape {list(values.shape)}"
        )
    if values.dtype.kind == "f" and (np.abs(values) < 2.0**15).all() and (values % 1 == 0).all():
        values = values.astype(np.int64)  # which is checked all at once, and not row by row
    try:
        if is_columns and width > 1:
            bit = Port(port.name, parse_type("bit"))
            columns = np.hstack([port_columns(bit, column)[0] for column in values.T])
        else:
            columns, _ = port_columns(port, values.reshape(-1) if values.ndim else values)
    except InputError as error:
        cause = getattr(error, "cause", str(error)).replace("port", "wire", 1)
        if isinstance(error, SampleError):
            raise SampleError(error.row, cause) from None
        raise InputError(cause) from None
    return np.broadcast_to(columns.astype(np.float64), (samples, width))


class Cache(dict[str, Any]):
    """Values by name. Asking for a wire that is missing says why it is."""

    def __init__(self, values: Mapping[str, Any], wires: Wires) -> None:
        super().__init__(values)
        self._wires = wires

    def __missing__(self, name: str) -> Any:
        reason = f"{shown(name)} was not cached; ask for it with names_filter"
        if not str(name).startswith(("blocks.", "wires.", "hook_")):
            try:
                self._wires.find_readable(name)
            except InputError as error:
                reason = str(error)
        raise KeyError(reason)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
