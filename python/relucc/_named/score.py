"""Scores for what a method claims about a network, against the answer key."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._errors import InputError
from .._network import Network
from .._values.numbers import shown
from .._values.ports import Array, to_array
from .spaces import Space, axes
from .wires import Entry, Wires

# Scores of directions pass through a singular value decomposition, so their last places are noise.
_PLACES = 10


@dataclass(frozen=True)
class Score:
    """How well a claim matches the key. For a direction, `extra` and `missed` are empty."""

    precision: float
    """The share of the claim that is true."""
    recall: float
    """The share of the truth that is claimed."""
    extra: tuple[Any, ...] = field(default=(), repr=False)
    missed: tuple[Any, ...] = field(default=(), repr=False)

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def _compare(claimed: set[Any], truth: set[Any]) -> Score:
    right = len(claimed & truth)
    return Score(
        right / len(claimed) if claimed else float(not truth),
        right / len(truth) if truth else 1.0,
        tuple(sorted(claimed - truth)),
        tuple(sorted(truth - claimed)),
    )


def _reached(starts: Iterable[int], sources: Callable[[int], Iterable[int]]) -> set[int]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        fresh = set(sources(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


def _items(claim: Any, what: str) -> list[Any]:
    listed = claim.tolist() if hasattr(claim, "tolist") else claim
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        raise InputError(f"{what} must be a list, not {shown(claim)}")
    return list(listed)


def _pairs(claim: Any, what: str) -> Iterator[tuple[Any, Any]]:
    for item in _items(claim, what):
        pair = _items(item, f"each of the {what}")
        if len(pair) != 2:
            raise InputError(f"each of the {what} must be a source and a reader, not {shown(item)}")
        yield pair[0], pair[1]


def _index(given: Any, count: int, what: str) -> int:
    try:
        if 0 <= operator.index(given) < count:
            return operator.index(given)
    except TypeError:
        pass
    raise InputError(f"{shown(given)} is not one of the {count} {what}, which count from 0")


def _true_sources(wires: Wires) -> dict[int, list[int]]:
    """What each neuron and output column reads, but for decoys. Outputs follow the neurons."""
    layers, order = wires.layers, wires.in_layer_order.tolist()
    decoys = {about["value"] for about in wires.key["neurons"] if about["role"] == "decoy"}
    readers = [*order[wires.inputs :], *range(len(order), wires.inputs + len(layers.bias))]
    start, source = layers.start.tolist(), wires.in_layer_order[layers.source].tolist()
    return {
        reader: [each for each in source[start[row] : start[row + 1]] if each not in decoys]
        for row, reader in enumerate(readers)
    }


def _values_of(wires: Wires, wire: Entry) -> set[int]:
    """The neurons that work for a wire's gate, that hold the wire, or that it is read from."""
    values = {about["value"] for about in wires.key["neurons"] if about["gate"] == wire["gate"]}
    for column, readout in enumerate(wire["readout"]):
        values |= {holder.value for holder in wires.holders.get((wire["name"], column), ())}
        values |= wires.expanded(readout)[0].keys() if readout else set()
    if not values:
        wires.find_readable(wire["name"])
    return values


def _mechanism(
    wires: Wires, wire: Entry | None, upstream: bool
) -> tuple[set[int], dict[int, list[int]]]:
    sources = _true_sources(wires)
    outputs = [value for value in sources if value >= len(wires.in_layer_order)]
    values = set(outputs) if wire is None else _values_of(wires, wire)
    if wire is None or upstream:
        values = _reached(values, lambda value: sources.get(value, ()))
    return values, sources


def _claimed_neurons(wires: Wires, claim: Any) -> set[int]:
    neurons = wires.key["neurons"]
    items = _items(claim, "neurons")
    if any(isinstance(item, (bool, np.bool_)) for item in items):
        if len(items) != len(neurons):
            raise InputError(f"a mask needs {len(neurons)} entries, one a neuron, not {len(items)}")
        return set(np.flatnonzero(items).tolist())
    known: dict[Hashable, int] = {}
    for number, about in enumerate(neurons):
        known[about["name"]] = known[about["layer"], about["position"]] = number

    def number_of(item: Any) -> int:
        if not isinstance(item, (str, list, tuple)):
            return _index(item, len(neurons), "neurons")
        name = item if isinstance(item, str) else tuple(_index(n, 2**32, "places") for n in item)
        if name not in known:
            raise InputError(f"no neuron has the name, or the layer and position, {shown(item)}")
        return known[name]

    return set(map(number_of, items))


def _score_neurons(wires: Wires, wire: Entry | None, upstream: bool, claim: Any) -> Score:
    values, _ = _mechanism(wires, wire, upstream)
    truth = {value - wires.inputs for value in values} & set(range(len(wires.key["neurons"])))
    return _compare(_claimed_neurons(wires, claim), truth)


def _score_connections(wires: Wires, wire: Entry | None, upstream: bool, claim: Any) -> Score:
    values, sources = _mechanism(wires, wire, upstream)
    count = wires.inputs + len(sources)
    claimed = {
        (_index(source, count, "values"), _index(reader, count, "values"))
        for source, reader in _pairs(claim, "connections")
    }
    return _compare(claimed, {(each, value) for value in values for each in sources.get(value, ())})


def _score_edges(wires: Wires, wire: Entry | None, upstream: bool, claim: Any) -> Score:
    gates = wires.key["wires"]
    pairs = list(_pairs(claim, "edges"))
    by_name = all(isinstance(end, str) for pair in pairs for end in pair)

    def gate_of(end: Any) -> int:
        return (
            int(wires.find(end)["gate"])
            if isinstance(end, str)
            else _index(end, len(gates), "gates")
        )

    claimed = {(gate_of(source), gate_of(reader)) for source, reader in pairs}
    operands: list[list[int]] = [[] for _ in gates]
    for operand, reader in wires.key["edges"]:
        operands[reader].append(operand)
    readers = {port["gate"] for port in wires.key["outputs"]} if wire is None else {wire["gate"]}
    if wire is None or upstream:
        readers = _reached(readers, operands.__getitem__)

    # A method that knows only the named wires is held to the edges between those.
    is_seen = [each["named"] or each is wire for each in gates]
    if not (by_name and all(is_seen[end] for pair in claimed for end in pair)):
        is_seen = [True] * len(gates)
    truth = {
        (source, reader)
        for reader in readers
        if is_seen[reader]
        for source in _reached(
            operands[reader], lambda gate: () if is_seen[gate] else operands[gate]
        )
        if is_seen[source]
    }
    if by_name:
        named = (
            {(gates[a]["name"], gates[b]["name"]) for a, b in each} for each in (claimed, truth)
        )
        return _compare(*named)
    return _compare(claimed, truth)


def _basis(vectors: Sequence[Array] | Array) -> Array:
    """Orthonormal rows with the same span."""
    rows = np.array([each / np.abs(each).max() for each in vectors if each.any()])
    if len(rows) == 0:
        return rows
    _, sizes, basis = np.linalg.svd(rows, full_matrices=False)
    kept: Array = basis[sizes > sizes[0] * 10.0**-_PLACES]
    return kept


def _true_directions(wires: Wires, wire: Entry, column: int, space: Space) -> list[Array]:
    """Those of the values that hold the column, and that of its read-out."""
    values = [holder.value for holder in wires.holders.get((wire["name"], column), ())]
    terms = wires.expanded(wire["readout"][column])[0] if wire["readout"][column] else {}
    values += terms if len(terms) == 1 else []
    found = [space.reader(terms), *map(space.direction, values)]
    return [each for each in found if each is not None and each.any()]


def _network_space(wires: Wires, size: int) -> Space:
    """The neurons, as `activations` gives them, with or without the inputs before them."""
    count = len(wires.in_layer_order)
    first = 0 if size == count else wires.inputs
    return axes(count - first, {value: value - first for value in range(first, count)})


def _score_direction(
    wires: Wires, wire: Entry, column: Any, space: Space | None, claim: Any
) -> Score:
    claimed = np.atleast_2d(to_array(claim, np.float64))
    space = space or _network_space(wires, claimed.shape[-1])
    if claimed.ndim != 2 or claimed.shape[1] != space.size or not np.isfinite(claimed).all():
        raise InputError(
            f"a direction here is {space.size} finite numbers, and several are "
            f"[directions, {space.size}]; this has the shape {list(np.shape(to_array(claim)))}"
        )
    width = len(wire["readout"])
    columns = range(width) if column is None else [_index(column, width, "columns")]
    truths = [_true_directions(wires, wire, each, space) for each in columns]
    if not any(truths):
        wires.find_readable(wire["name"])
        raise InputError(
            f"the key has no direction for the wire {wire['name']!r} in these activations: it is "
            "not yet computed there, or no longer kept, or is a sum that they do not show"
        )
    claimed = _basis(claimed)
    if len(claimed) == 0:
        return Score(0.0, 0.0)
    inside = np.square(claimed @ _basis([each for some in truths for each in some]).T).sum()
    covered = [np.linalg.norm(claimed @ _basis(some).T, 2) ** 2 for some in truths if some]
    precision, recall = float(inside) / len(claimed), float(np.mean(covered))
    return Score(round(precision, _PLACES), round(recall, _PLACES))


def score(
    model: Any,
    wire: str | None = None,
    *,
    neurons: Any = None,
    edges: Any = None,
    connections: Any = None,
    direction: Any = None,
    upstream: bool = False,
    column: int | None = None,
    at: str | None = None,
) -> Score:
    """The precision and recall of one claim about a network, or about a hooked module of it.

    `neurons` are numbers, names, (layer, position) pairs or a mask. `edges` are pairs of wires, and
    `connections` pairs of the key's values. Each is compared with the mechanism of `wire`, and with
    `upstream` all that feeds it too, or with no wire with all that the outputs depend on.

    `direction` is a vector for the wire, or several, in the activations of the hook point `at`.
    Its precision is the share of it, by squared length, that lies along the wire's true directions.
    """
    claims = {
        "neurons": neurons,
        "edges": edges,
        "connections": connections,
        "direction": direction,
    }
    given = [name for name, claim in claims.items() if claim is not None]
    if len(given) != 1:
        raise InputError("give just one of neurons, edges, connections and direction")
    if not isinstance(model, Network) and not isinstance(getattr(model, "_wires", None), Wires):
        raise InputError(f"expected a Network, or what to_hooked gives, not {shown(model)}")
    wires = model._wires
    entry = None if wire is None else wires.find(wire)
    if direction is None:
        if column is not None or at is not None:
            raise InputError(f"column and at are for a direction, and not for {given[0]}")
        scorers = {"neurons": _score_neurons, "edges": _score_edges}
        return scorers.get(given[0], _score_connections)(wires, entry, upstream, claims[given[0]])
    if entry is None or upstream:
        raise InputError("a direction is scored against one wire; name it, and leave out upstream")
    if isinstance(model, Network) and at is not None:
        raise InputError("at names a hook point, so give what to_hooked returned, not the Network")
    space = None if isinstance(model, Network) else model._space(at)
    return _score_direction(wires, entry, column, space, direction)
