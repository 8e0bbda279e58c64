"""The layers of a hooked module. Their names are those of TransformerLens. This needs PyTorch."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from .._errors import InputError, InternalError
from .._layers import Matrix, import_optional
from .hooks import HookPoint
from .stream import Dense
from .wires import Column, Wires

if TYPE_CHECKING:
    import torch
else:
    torch = import_optional("torch", "torch")

Change: TypeAlias = "Callable[[torch.Tensor], torch.Tensor]"


class SparseRows(torch.nn.Module):  # type: ignore[misc]
    """Maps [sources, samples] to [samples, rows]."""

    def __init__(self, matrix: Matrix, dtype: torch.dtype) -> None:
        super().__init__()
        # Gathering first leaves autograd nothing to save of the values, which are written in place.
        used, places = np.unique(matrix.column, return_inverse=True)
        self.register_buffer("used", torch.tensor(used, dtype=torch.int64))
        self.register_buffer("source", torch.tensor(places, dtype=torch.int64))
        self.register_buffer("offset", torch.tensor(matrix.start[:-1], dtype=torch.int64))
        self.register_buffer("weight", torch.tensor(matrix.weight, dtype=dtype))
        self.register_buffer("bias", torch.tensor(matrix.bias, dtype=dtype))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if values.shape[1] == 0 or len(self.source) == 0:
            return self.bias.repeat(values.shape[1], 1)
        gathered = values.index_select(0, self.used)
        sums = torch.nn.functional.embedding_bag(
            self.source, gathered, self.offset, mode="sum", per_sample_weights=self.weight
        )
        return sums.T.contiguous() + self.bias


def linear(dense: Dense, dtype: torch.dtype) -> torch.nn.Linear:
    # Made empty and then filled, since initialising would draw on the caller's random numbers.
    layer = torch.nn.Linear(1, 1, device="meta")
    layer.out_features, layer.in_features = dense[0].shape
    layer.weight, layer.bias = (
        torch.nn.Parameter(torch.tensor(each, dtype=dtype), requires_grad=False) for each in dense
    )
    return layer


def perceptron(maps: Sequence[Dense], dtype: torch.dtype) -> torch.nn.Module:
    modules = [each for dense in maps for each in (linear(dense, dtype), torch.nn.ReLU())]
    return torch.nn.Sequential(*modules[:-1]) if len(maps) > 1 else modules[0]


class Mlp(torch.nn.Module):  # type: ignore[misc]
    """One layer of the network's neurons, in the order of their positions in the key."""

    def __init__(self, read: torch.nn.Module, write: torch.nn.Module | None = None) -> None:
        super().__init__()
        self.read = read
        self.hook_pre = HookPoint()
        self.hook_post = HookPoint()
        self.write = write

    def forward(self, values: torch.Tensor, visit_wires: Change) -> torch.Tensor:
        neurons = self.hook_post(visit_wires(self.hook_pre(self.read(values)).relu()))
        return neurons if self.write is None else self.write(neurons)


class Block(torch.nn.Module):  # type: ignore[misc]
    """Maps all earlier values, as [values, samples], to a layer's [samples, neurons]."""

    def __init__(self, mlp: Mlp) -> None:
        super().__init__()
        self.mlp = mlp

    def forward(self, values: torch.Tensor, visit_wires: Change) -> torch.Tensor:
        return self.mlp(values, visit_wires)


class ResidualBlock(torch.nn.Module):  # type: ignore[misc]
    """Adds a layer's neurons to a stream of [samples, dimensions]."""

    def __init__(self, mlp: Mlp) -> None:
        super().__init__()
        self.hook_resid_pre = HookPoint()
        self.mlp = mlp
        self.hook_mlp_out = HookPoint()
        self.hook_resid_post = HookPoint()

    def forward(self, stream: torch.Tensor, visit_wires: Change) -> torch.Tensor:
        stream = self.hook_resid_pre(stream)
        return self.hook_resid_post(stream + self.hook_mlp_out(self.mlp(stream, visit_wires)))


def _visited(point: HookPoint, column: torch.Tensor) -> torch.Tensor:
    """The hooks get a copy, since they may write in place."""
    result = torch.as_tensor(point(column.clone()), dtype=column.dtype, device=column.device)
    if result.shape not in ((), column.shape):
        raise InputError(
            f"a hook on {point.name} must give the shape {list(column.shape)}, or one number, "
            f"not {list(result.shape)}"
        )
    return result.expand_as(column)


class _LayerOfWires:
    """The columns whose own neurons lie in one layer."""

    def __init__(self, wires: Wires, points: dict[Column, HookPoint]) -> None:
        self._points = list(points.values())
        own = [wires.own_neurons[column] for column in points]
        holders = [holder for some in own for holder in some]
        counts = torch.tensor([len(some) for some in own])
        self._positions = torch.tensor([wires.neuron(each.value)["position"] for each in holders])
        self._columns = torch.repeat_interleave(counts)
        self._first = counts.cumsum(0) - counts
        self._scales, self._offsets = torch.tensor(
            [(each.scale, each.offset) for each in holders], dtype=torch.float64
        ).T[..., None]

    def __call__(self, neurons: torch.Tensor) -> torch.Tensor:
        """Adds what the hooks change, so that idle ones leave values and gradients as they are."""
        device = neurons.device
        positions, scales = self._positions.to(device), self._scales.to(device)
        held = neurons.T[positions].double()
        before = ((held - self._offsets.to(device)) / scales)[self._first]
        after = [
            _visited(point, column)
            for point, column in zip(self._points, before.unbind(), strict=True)
        ]
        change = (torch.stack(after) - before)[self._columns] * scales
        return neurons.index_add(1, positions, change.T.to(neurons.dtype))


class WireHooks(torch.nn.Module):  # type: ignore[misc]
    """A hook point for each column of each wire that can be forced.

    A word cannot have just one, since some of its bits may be read before others are computed.
    """

    def __init__(self, wires: Wires) -> None:
        super().__init__()
        self.points: dict[str, list[HookPoint]] = {}
        by_layer: dict[int, dict[Column, HookPoint]] = {}
        for (name, column), holders in sorted(
            wires.own_neurons.items(), key=lambda each: each[0][1]
        ):
            layers = {wires.layer_of(holder.value) for holder in holders}
            if len(layers) != 1 or column != len(self.points.setdefault(name, [])):
                raise InternalError(f"the key has lost the neurons of the wire {name!r}")
            self.points[name].append(HookPoint(name, column))
            by_layer.setdefault(layers.pop(), {})[name, column] = self.points[name][-1]
        order = {name: place for place, name in enumerate(wires.entries)}
        self._layers = {
            layer: _LayerOfWires(wires, {each: points[each] for each in in_order})
            for layer, points in by_layer.items()
            for in_order in [sorted(points, key=lambda each: (order[each[0]], each[1]))]
        }
        for name in sorted(self.points, key=lambda name: (not name.isidentifier(), order[name])):
            label = "hook_" + re.sub(r"\W", "_", name)
            label += f"_{order[name]}" * (label in self._modules)
            while label in self._modules:
                label += "_"
            points = self.points[name]
            self.add_module(label, points[0] if len(points) == 1 else torch.nn.ModuleList(points))

    def of_layer(self, layer: int) -> Change:
        return self._layers.get(layer, lambda neurons: neurons)
