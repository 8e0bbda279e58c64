"""Networks as PyTorch modules."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .. import _core
from .._errors import InputError
from .._layers import Layers, Matrix, as_mlp, import_optional, warn_unless_exact
from .._values.ports import Array
from .checks import Witness, check_run, find_witnesses, name_of, warn_if_rounded

if TYPE_CHECKING:
    import torch
else:
    torch = import_optional("torch", "torch")

FORMATS = ("bfloat16", "float16", "float32", "float64")
MOST_DENSE_WEIGHTS = 1 << 30
# Working memory, in values. More would leave the cache, and less would not repay the calls.
TILE_VALUES = 1 << 21

# Sources, where each row starts among them, weights, and where the rows go unless they are outputs.
Layer: TypeAlias = tuple[torch.Tensor, torch.Tensor, torch.Tensor, "torch.Tensor | None"]


def _assign_slots(layers: Layers) -> Array:
    """A row of working memory for each value. A row is used again once its last reader has run."""
    inputs = layers.inputs
    spans = list(layers.spans())
    sizes = [end - first for first, end in spans]
    layer_of_row = np.repeat(np.arange(len(spans)), sizes)
    # A value that nothing reads keeps its row until the next layer, so that no two writes collide.
    last_read = np.concatenate([np.zeros(inputs, np.int64), layer_of_row[: spans[-1][0]] + 1])
    np.maximum.at(last_read, layers.source, np.repeat(layer_of_row, np.diff(layers.start)))
    counts = np.bincount(last_read, minlength=len(spans))
    expiring = np.split(np.argsort(last_read), np.cumsum(counts))

    slots = np.arange(len(last_read))
    free: list[int] = []
    used = inputs
    for (first, end), expired in zip(spans[:-1], expiring, strict=False):
        free += slots[expired].tolist()
        lacking = max(0, end - first - len(free))
        free += range(used, used + lacking)
        used += lacking
        slots[inputs + first : inputs + end] = free[first - end :]
        del free[first - end :]
    return slots


def _evaluate(layers: Iterable[Layer], inputs: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """The last layer's sums. `values` is working memory, full of ones, with a column a sample."""
    values[: len(inputs)] = inputs
    for source, offset, scale, target in layers:
        sums = torch.nn.functional.embedding_bag(
            source, values, offset, mode="sum", per_sample_weights=scale
        )
        if target is not None:
            values.index_copy_(0, target, sums.relu_())
    return sums


def _evaluate_in_tiles(layers: Sequence[Layer], inputs: torch.Tensor, slots: int) -> torch.Tensor:
    """The same from rows to rows and quicker, but with no gradients, and not fit to be traced."""
    # `index_copy_` takes as long for an element of any size, so it gets them 16 bytes at a time.
    wide, unit = torch.complex128, 16
    tiles = math.ceil(len(inputs) / max(256, TILE_VALUES // slots))
    width = math.ceil(len(inputs) / tiles / unit) * unit
    _, last_offset, weight, _ = layers[-1]
    values = weight.new_ones(slots, width)
    wide_values = values.view(wide)
    outputs = weight.new_empty(len(inputs), len(last_offset))
    for tile, results in zip(inputs.split(width), outputs.split(width), strict=True):
        values[: tile.shape[1], : len(tile)] = tile.T
        for source, offset, scale, target in layers:
            sums = torch.embedding_bag(values, source, offset, False, 0, False, scale)[0]
            if target is not None:
                wide_values.index_copy_(0, target, sums.relu_().view(wide))
        results.copy_(sums[:, : len(tile)].T)
    return outputs


def _is_plain_call(*tensors: torch.Tensor) -> bool:
    """Whether these are ordinary tensors on the CPU, and nothing records what is done to them."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing():
        return False
    return all(
        type(tensor) is torch.Tensor
        and tensor.is_cpu
        and not (tensor.requires_grad and torch.is_grad_enabled())
        and torch.autograd.forward_ad.unpack_dual(tensor).tangent is None
        for tensor in tensors
    )


def _evaluate_plainly(
    layers: Iterable[Layer], inputs: torch.Tensor, values: torch.Tensor
) -> torch.Tensor:
    """As `_evaluate`, in operations that every transform of `torch.func` can take."""
    values = torch.cat([inputs.to(values.dtype), values[len(inputs) :]])
    for source, offset, scale, target in layers:
        entries = torch.arange(len(source), dtype=offset.dtype, device=offset.device)
        rows = torch.bucketize(entries, offset, right=True) - 1
        products = values.index_select(0, source) * scale[:, None]
        sums = values.new_zeros(len(offset), values.shape[1]).index_add(0, rows, products)
        if target is not None:
            values[target] = sums.relu()
    return sums


class SparseNetwork(torch.nn.Module):  # type: ignore[misc]
    """Maps [..., input columns] to [..., output columns], with one sparse product a layer.

    All layers share four flat buffers, since a module for each is slow to build and to move.
    """

    _witnesses: tuple[Witness, ...] = ()  # for a module that was saved without them

    def __init__(self, layers: Layers, dtype: torch.dtype, exact_in: Sequence[str]) -> None:
        super().__init__()
        self.in_features = layers.inputs
        self.exact_in = tuple(exact_in)
        slots = _assign_slots(layers)
        self._one = int(slots.max(initial=-1)) + 1

        # A bias is a weight on a row that holds 1.
        biased = np.flatnonzero(layers.bias)
        source = np.insert(slots[layers.source], layers.start[biased], self._one)
        self._exact_weight = np.insert(layers.weight, layers.start[biased], layers.bias[biased])
        start = layers.start + np.searchsorted(biased, np.arange(len(layers.start)))
        bounds = np.array([0, *layers.ends])
        self._rows = np.diff(bounds).tolist()
        self._entries = np.diff(start[bounds]).tolist()
        self.out_features = self._rows[-1]

        offset = start[:-1] - np.repeat(start[bounds[:-1]], self._rows)
        self.register_buffer("source", torch.tensor(source, dtype=torch.int32))
        self.register_buffer("offset", torch.tensor(offset, dtype=torch.int32))
        self.register_buffer("target", torch.tensor(slots[layers.inputs :]))
        self.register_buffer("weight", torch.tensor(self._exact_weight, dtype=dtype))
        self.weight: torch.Tensor
        self._witnesses = find_witnesses([(self._exact_weight, np.arange(len(source)))])
        self.register_load_state_dict_post_hook(check_loaded)

    def _apply(
        self, change: Callable[[torch.Tensor], torch.Tensor], *arguments: Any, **options: Any
    ) -> Any:
        def without_rounding(tensor: torch.Tensor) -> torch.Tensor:
            changed = change(tensor)
            if changed.dtype == tensor.dtype:
                return changed
            # `Module.type` would cast the indices too.
            kept = self._weight_as(changed.dtype) if tensor is self.weight else tensor
            return kept.to(changed.device)

        return super()._apply(without_rounding, *arguments, **options)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if not isinstance(inputs, torch.Tensor):
            raise InputError(f"expected a tensor, not {type(inputs).__name__}")
        if inputs.shape[-1:] != (self.in_features,):
            raise InputError(
                f"expected a tensor of shape [..., {self.in_features}], not {list(inputs.shape)}"
            )
        # Inputs of a wider type widen the whole computation, rather than being rounded.
        dtype = torch.promote_types(inputs.dtype, self.weight.dtype)
        weight = self.weight if dtype == self.weight.dtype else self._weight_as(dtype)
        check_run(False, self.exact_in, self._witnesses, weight)
        samples = math.prod(inputs.shape[:-1])  # `numel` would fix the batch size in a trace
        shape = (*inputs.shape[:-1], self.out_features)
        if samples == 0:
            return self.weight.new_empty(shape, dtype=dtype)
        rows = inputs.reshape(samples, self.in_features)
        # `torch.vmap` and its kin have no rules for the quicker operations.
        is_transformed = torch._C._are_functorch_transforms_active()
        layers = zip(
            self.source.split(self._entries),
            self.offset.split(self._rows),
            weight.split(self._entries),
            [*self.target.split(self._rows[:-1] or [0])[: len(self._rows) - 1], None],
            strict=True,
        )
        if not is_transformed and _is_plain_call(rows, weight) and samples >= 64:
            return _evaluate_in_tiles(list(layers), rows, self._one + 1).reshape(shape)
        evaluate = _evaluate_plainly if is_transformed else _evaluate
        sums = evaluate(layers, rows.T, weight.new_ones(self._one + 1, samples))
        return sums.T.contiguous().reshape(shape)

    def _weight_as(self, dtype: torch.dtype) -> torch.Tensor:
        """The weights as they were before any cast rounded them, unless someone changed them."""
        if name_of(self.weight.dtype) in self.exact_in or self.weight.is_meta:
            return self.weight.to(dtype)
        exact = torch.from_numpy(self._exact_weight)
        is_original = (exact.to(self.weight) == self.weight).all()
        return torch.where(is_original, exact.to(self.weight.device, dtype), self.weight.to(dtype))

    def extra_repr(self) -> str:
        return (
            f"in_features={self.in_features}, out_features={self.out_features}, "
            f"neurons={len(self.target)}, depth={len(self._rows) - 1}"
        )


def check_format(model: torch.nn.Sequential, _inputs: tuple[torch.Tensor]) -> None:
    """A hook that warns before a dense model runs in a way that is not certified."""
    if not torch.jit.is_scripting():
        check_run(True, model.exact_in, getattr(model, "_witnesses", ()), *model.parameters())


def check_loaded(model: torch.nn.Module, _keys: object = None) -> None:
    """A hook that warns when a state_dict or a cast has left rounded weights."""
    tensors = [model.weight] if isinstance(model, SparseNetwork) else list(model.parameters())
    if all(name_of(tensor.dtype) in model.exact_in for tensor in tensors):
        warn_if_rounded(tensors, model._witnesses)


def apply_and_check(model: torch.nn.Sequential, *arguments: Any, **options: Any) -> Any:
    """Every cast goes through `_apply`. A graph that is compiled or exported next may not check."""
    torch.nn.Sequential._apply(model, *arguments, **options)
    check_loaded(model)
    return model


def _linear(matrix: Matrix, dtype: torch.dtype) -> torch.nn.Linear:
    # Made empty and then filled, since initialising would draw on the caller's random numbers.
    layer = torch.nn.Linear(1, 1, device="meta")
    layer.out_features, layer.in_features = matrix.shape
    layer.weight = torch.nn.Parameter(torch.tensor(matrix.dense(), dtype=dtype))
    layer.bias = torch.nn.Parameter(torch.tensor(matrix.bias, dtype=dtype))
    return layer


def dense_model(layers: Layers, dtype: torch.dtype, exact_in: Sequence[str]) -> torch.nn.Sequential:
    matrices = list(layers.matrices())
    weights = sum(matrix.shape[0] * matrix.shape[1] for matrix in matrices)
    if weights > MOST_DENSE_WEIGHTS:
        raise InputError(
            f"the dense form would have {weights:,} weights, past the limit of "
            f"{MOST_DENSE_WEIGHTS:,}; use the sparse form"
        )
    modules = [each for matrix in matrices for each in (_linear(matrix, dtype), torch.nn.ReLU())]
    model = torch.nn.Sequential(*modules[:-1])
    model.exact_in = tuple(exact_in)
    model._witnesses = find_witnesses(
        each
        for matrix in matrices
        for each in ((matrix.weight, matrix.places()), (matrix.bias, np.arange(len(matrix.bias))))
    )
    model.register_forward_pre_hook(check_format)
    model.register_load_state_dict_post_hook(check_loaded)
    if model._witnesses:  # on the instance, since the class is to be plain Sequential
        model._apply = functools.partial(apply_and_check, model)
    return model


def choose_format(network: _core.Network, format: str | None) -> str:
    if format is None:
        format = "float32" if "float32" in network.stats()["exact_in"] else "float64"
    if format not in FORMATS:
        raise InputError(f"dtype must be one of {', '.join(FORMATS)}, not {format}")
    return format


def convert(network: _core.Network, dense: bool, format: str | None) -> torch.nn.Module:
    format = choose_format(network, format)
    if dense:
        network = as_mlp(network, format)
    exact_in = network.stats()["exact_in"]
    warn_unless_exact(format, exact_in)
    return (dense_model if dense else SparseNetwork)(
        Layers.of(network), getattr(torch, format), exact_in
    )
