"""A network's weights, sorted into layers for other frameworks."""

from __future__ import annotations

import importlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from . import _core
from ._errors import ExactnessWarning, InputError, warn
from ._values.ports import Array


def import_optional(module: str, package: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module}; install it with `pip install {package}`"
        ) from error


def warn_unless_exact(format: str, exact_in: Collection[str]) -> None:
    if format not in exact_in:
        advice = (
            f"it is exact in {', '.join(exact_in)}, and compile(dtype=...) can aim at others"
            if exact_in
            else "it has no certificate"
        )
        message = f"the network may give wrong outputs in {format}: {advice}"
        warn(message, ExactnessWarning)


@dataclass(frozen=True)
class Layers:
    """Sparse rows, as in the network file, with neurons renumbered to come layer by layer."""

    start: Array
    source: Array
    weight: Array
    bias: Array
    inputs: int
    ends: list[int]
    """The row after each layer. The outputs are the last layer."""

    @staticmethod
    def of(network: _core.Network) -> Layers:
        types = (np.int64, np.int32, np.float64, np.float64, np.int32)
        inputs, *arrays = network.arrays()
        start, source, weight, bias, starts = (
            np.frombuffer(raw, dtype).copy() for raw, dtype in zip(arrays, types, strict=True)
        )
        return Layers(start, source.astype(np.int64), weight, bias, inputs, starts[1:].tolist())

    def spans(self) -> Iterator[tuple[int, int]]:
        """The first row of each layer, and the row after its last."""
        return zip([0, *self.ends], self.ends, strict=False)

    def matrices(self, skip_connections: bool = False) -> Iterator[Matrix]:
        """Each layer, over the one before it or else over all earlier values."""
        lowest = 0
        for first, end in self.spans():
            entries = slice(self.start[first], self.start[end])
            yield Matrix(
                (end - first, self.inputs + first - lowest),
                self.start[first : end + 1] - self.start[first],
                self.source[entries] - lowest,
                self.weight[entries],
                self.bias[first:end],
            )
            lowest = 0 if skip_connections else self.inputs + first


@dataclass(frozen=True)
class Matrix:
    shape: tuple[int, int]
    start: Array
    column: Array
    weight: Array
    bias: Array

    def places(self) -> Array:
        """Where each weight lies in the flattened dense matrix."""
        rows = np.repeat(np.arange(self.shape[0]), np.diff(self.start))
        places: Array = rows * self.shape[1] + self.column
        return places

    def dense(self) -> Array:
        result = np.zeros(self.shape[0] * self.shape[1])
        np.add.at(result, self.places(), self.weight)  # an edited file may repeat a source
        return result.reshape(self.shape)


def form_options(activation: Any, conv: Any, padding: Any, **encoding: Any) -> dict[str, Any]:
    """The keywords that ask the extension for another form; none for Linear and ReLU."""
    is_plain = activation in ("relu", None) and padding in ("zeros", None) and conv is None
    if is_plain and not any(encoding.values()):
        return {}
    if conv is not None:
        conv = list(conv) if isinstance(conv, (tuple, list)) else [conv]
        if not conv:
            raise InputError("conv needs the sides of a neighbourhood, such as 3 or (3, 3)")
    return {"activation": activation, "conv": conv, "padding": padding, **encoding}


def warn_if_layered_anew(network: _core.Network) -> None:
    if network.has_key() and network.stats()["layout"] != "mlp":
        warn(
            "the network was layered anew, so these neurons are not those of its key() and "
            'activations(); with compile(layout="mlp") they are. The outputs are the same'
        )


def as_mlp(network: _core.Network, format: str) -> _core.Network:
    """The network with no skip connections, and still exact in the format if it was."""
    stats = network.stats()
    if stats["layout"] == "mlp":
        return network
    layered = network.layered(dtype=format if format in stats["exact_in"] else None)
    warn_if_layered_anew(network)
    return layered


def to_scipy(network: _core.Network, skip_connections: bool) -> list[tuple[Any, Array]]:
    sparse = import_optional("scipy.sparse", "scipy")
    if not skip_connections:
        network = as_mlp(network, "float64")
    warn_unless_exact("float64", network.stats()["exact_in"])
    return [
        (sparse.csr_array((layer.weight, layer.column, layer.start), layer.shape), layer.bias)
        for layer in Layers.of(network).matrices(skip_connections)
    ]
