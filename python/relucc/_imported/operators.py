"""PyTorch's operators, on tensors whose elements are those of a model that is being built.

They are caught below Python, after `linear`, `@`, `einsum` and the like have become a few plain
operators. So hooks, loops and functional calls need no care of their own.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .. import _core
from .._errors import InputError
from .._values.types import format_name

FORMATS = (torch.bfloat16, torch.float16, torch.float32, torch.float64)

# These only move elements about, so they are run on the elements' numbers.
_MOVES = frozenset(
    {
        *("view", "_unsafe_view", "reshape", "_reshape_alias", "alias", "detach", "clone"),
        *("t", "transpose", "permute", "expand", "squeeze", "unsqueeze", "flip", "roll", "repeat"),
        *("slice", "select", "split", "split_with_sizes", "unbind", "index", "index_select"),
        *("gather", "diagonal", "unfold"),
    }
)
_MOVES_IN_PLACE = frozenset({"squeeze_", "unsqueeze_", "t_", "transpose_"})
# What these make may be written into later.
_BLANKS = frozenset(
    spelling.format(kind)
    for spelling in ("{}", "{}_like", "new_{}")
    for kind in ("zeros", "ones", "empty")
)
# PyTorch's kernels add these to the names that its users know.
_KERNEL_AFFIXES = re.compile("^native_|_legit.*|_forward_only$")
_ADVICE = {
    "sigmoid": 'if it comes last, leave it out, and read the logits with readout="sign"',
    "softmax": 'if it comes last, leave it out, and read the logits with readout="argmax"',
    "argmax": 'if it comes last, leave it out, and read the logits with readout="argmax"',
    "gt": 'if it comes last, leave it out, and read the logits with readout="sign"',
    "round": 'if it comes last, leave it out, and read the outputs with readout="nearest"',
    "mean": "take the sum, and multiply it by a constant",
    "batch_norm": "call eval(), and fold it into its linear layer with "
    "torch.nn.utils.fuse_linear_bn_eval",
    "embedding_bag": "of relucc's own modules, only the dense form can be read, which "
    "to_torch(dense=True) gives",
    "embedding": 'multiply a one-hot input by its weights instead, with encoding="one_hot"',
    "local_scalar_dense": "a module may not branch on its input, or take a number from it",
}


class Symbolic(torch.Tensor):  # type: ignore[misc]
    """A tensor with no values. A view of it shares its elements, as a real one would."""

    elements: torch.Tensor
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls: type[Symbolic], elements: torch.Tensor, dtype: torch.dtype) -> Symbolic:
        tensor: Symbolic = torch.Tensor._make_wrapper_subclass(
            cls, elements.shape, elements.stride(), elements.storage_offset(), dtype=dtype
        )
        tensor.elements = elements
        return tensor

    @classmethod
    def __torch_dispatch__(cls, *_arguments: Any, **_options: Any) -> Any:
        raise InputError("a tensor was kept from a module that relucc read, and has no values")

    def __repr__(self) -> str:
        return f"<a tensor of shape {list(self.shape)} that relucc is following>"


def _refusal(name: str) -> InputError:
    name = _KERNEL_AFFIXES.sub("", name.strip("_"))
    advice = _ADVICE.get(
        name.removeprefix("log_"), "a model may have linear layers, ReLUs and skip connections"
    )
    return InputError(f"the operator '{name}' is not supported; {advice}")


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.builder = _core.ModelBuilder(inputs)

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """PyTorch would otherwise import its compiler, which takes seconds."""
        return False

    def __torch_dispatch__(
        self, operator: Any, _types: Any, arguments: Sequence[Any] = (), options: Any = None
    ) -> Any:
        options = options or {}
        name = operator.overloadpacket.__name__
        if torch.Tag.nondeterministic_seeded in operator.tags:
            raise InputError(
                f"the operator '{name.strip('_')}' is random; for dropout, call eval() first"
            )
        followed = [each for each in tree_leaves((arguments, options)) if type(each) is Symbolic]
        if name in _BLANKS:
            given = tree_map_only(
                Symbolic, lambda each: torch.empty(each.shape, dtype=each.dtype), arguments
            )
            blank = operator(*given, **options)
            if "empty" in name:
                blank.zero_()
            return Symbolic(self.elements(blank), blank.dtype) if blank.dtype in FORMATS else blank
        if not followed:
            return operator(*arguments, **options)
        if name in _MOVES and operator is not torch.ops.aten.view.dtype:
            return self._move(operator, arguments, options)
        if name in _MOVES_IN_PLACE:
            operator(arguments[0].elements, *arguments[1:], **options)
            with torch._C._DisableTorchDispatch():
                return operator(*arguments, **options)
        if follow := getattr(self, f"_on_{name.strip('_')}", None):
            return self._compute(name, follow, arguments, options)
        with self:  # weights that were made in inference mode bring `linear` here whole
            if (result := operator.decompose(*arguments, **options)) is not NotImplemented:
                return result
        if operator._schema.is_mutable or any(self._values(each) is None for each in followed):
            raise _refusal(name)
        arguments, options = tree_map_only(Symbolic, self._values, (arguments, options))
        return operator(*arguments, **options)

    def _compute(
        self, name: str, follow: Callable[..., Symbolic], arguments: Sequence[Any], options: Any
    ) -> Symbolic:
        try:
            if "out" in options or (name.endswith("_") and type(arguments[0]) is not Symbolic):
                raise InputError("it writes into a tensor that does not come from the input")
            result = follow(*arguments, **options)
        except InputError as error:
            raise InputError(f"the operator '{name.strip('_')}': {error}") from None
        return self._on_copy(arguments[0], result) if name.endswith("_") else result

    def _move(self, operator: Any, arguments: Sequence[Any], options: Any) -> Any:
        first, *rest = arguments
        if any(type(each) is Symbolic for each in tree_leaves((rest, options))):
            raise _refusal(operator.overloadpacket.__name__)
        moved = operator(first.elements, *rest, **options)
        return tree_map_only(torch.Tensor, lambda each: Symbolic(each, first.dtype), moved)

    def compute_in(self, dtype: torch.dtype) -> None:
        if dtype not in FORMATS:
            advice = f"; for an embedding, {_ADVICE['embedding']}" if dtype == torch.int64 else ""
            raise InputError(
                f"it computes in {format_name(dtype)}, which is not a float format{advice}"
            )
        self.builder.compute_in(str(format_name(dtype)))

    def elements(self, given: Any, dtype: torch.dtype = torch.float64) -> torch.Tensor:
        """A constant is rounded as PyTorch rounds it, before it is used in that format."""
        if type(given) is Symbolic:
            return given.elements
        if isinstance(given, torch.Tensor):
            given = given.detach().to_dense().cpu()
        values = torch.as_tensor(given, dtype=torch.promote_types(dtype, torch.float32))
        return self._shaped(self.builder.constants(values.flatten().tolist()), values.shape)

    @staticmethod
    def _shaped(elements: list[int], shape: Sequence[int]) -> torch.Tensor:
        return torch.tensor(elements, dtype=torch.int64).reshape(shape)

    def _values(self, tensor: Symbolic) -> torch.Tensor | None:
        """None unless every element is a constant."""
        values = self.builder.values(tensor.elements.flatten().tolist())
        if None in values:
            return None
        return torch.tensor(values, dtype=tensor.dtype).reshape(tensor.shape)

    def _pairwise(
        self, combine: Callable[[list[int], list[int]], list[int]], a: Any, b: Any
    ) -> Symbolic:
        stand_ins = tree_map_only(
            torch.Tensor, lambda each: torch.empty([0] * each.dim(), dtype=each.dtype), (a, b)
        )
        dtype = torch.result_type(*stand_ins)
        self.compute_in(dtype)
        a, b = (
            self._on_to_copy(each, dtype) if type(each) is Symbolic else each for each in (a, b)
        )
        left, right = torch.broadcast_tensors(self.elements(a, dtype), self.elements(b, dtype))
        result = combine(left.flatten().tolist(), right.flatten().tolist())
        return Symbolic(self._shaped(result, left.shape), dtype)

    def _scaled(self, tensor: Any, factor: Any) -> Any:
        if factor == 1:
            return tensor
        if not isinstance(tensor, torch.Tensor):
            return tensor * factor
        return self._on_mul(tensor, factor)

    # Each of the rest follows the operator of its name, in place or not.

    def _on_add(self, a: Any, b: Any, alpha: Any = 1) -> Symbolic:
        return self._pairwise(self.builder.add, a, self._scaled(b, alpha))

    def _on_sub(self, a: Any, b: Any, alpha: Any = 1) -> Symbolic:
        return self._pairwise(self.builder.subtract, a, self._scaled(b, alpha))

    def _on_rsub(self, a: Any, b: Any, alpha: Any = 1) -> Symbolic:
        return self._on_sub(b, a, alpha)

    def _on_neg(self, a: Any) -> Symbolic:
        return self._on_sub(0, a)

    def _on_mul(self, a: Any, b: Any) -> Symbolic:
        return self._pairwise(self.builder.multiply, a, b)

    def _on_div(self, a: Any, b: Any, rounding_mode: str | None = None) -> Symbolic:
        if rounding_mode is not None:
            raise InputError("it rounds, which is not linear")
        return self._pairwise(self.builder.divide, a, b)

    def _on_maximum(self, a: Any, b: Any) -> Symbolic:
        return self._pairwise(self.builder.maximum, a, b)

    _on_clamp_min = _on_maximum

    def _on_relu(self, a: Any) -> Symbolic:
        return self._on_maximum(a, 0)

    def _on_clamp(self, a: Any, low: Any = None, high: Any = None) -> Symbolic:
        if high is not None:
            raise InputError("it is supported only as a ReLU, with no upper limit")
        return self._on_maximum(a, low)

    def _on_mm(self, a: Any, b: Any) -> Symbolic:
        """Also of vectors."""
        if a.shape[-1] != b.shape[0] or a.dtype != b.dtype:
            sides = " and ".join(f"{format_name(each.dtype)}{list(each.shape)}" for each in (a, b))
            raise RuntimeError(f"{sides} cannot be multiplied")
        self.compute_in(a.dtype)
        left, right = (self.elements(each).flatten().tolist() for each in (a, b))
        product = self.builder.product(left, right, b.shape[0])
        return Symbolic(self._shaped(product, (*a.shape[:-1], *b.shape[1:])), a.dtype)

    _on_mv = _on_dot = _on_mm

    def _on_addmm(self, bias: Any, a: Any, b: Any, beta: Any = 1, alpha: Any = 1) -> Symbolic:
        return self._on_add(self._scaled(bias, beta), self._on_mm(a, b), alpha)

    _on_addmv = _on_addmm

    def _on_bmm(self, a: Any, b: Any) -> Symbolic:
        left, right = (self.elements(each) for each in (a, b))
        return self._on_stack(
            [
                self._on_mm(Symbolic(x, a.dtype), Symbolic(y, b.dtype))
                for x, y in zip(left, right, strict=True)
            ]
        )

    def _on_sum(
        self, a: Symbolic, axes: Any = None, keepdim: bool = False, dtype: Any = None
    ) -> Symbolic:
        a = self._on_to_copy(a, dtype)
        shape = a.elements.sum(axes, keepdim).shape
        summed = list(axes or range(a.dim()))
        rows = a.elements.movedim(summed, list(range(-len(summed), 0))).reshape(shape.numel(), -1)
        total = self._on_mm(Symbolic(rows, a.dtype), torch.ones(rows.shape[1], dtype=a.dtype))
        return Symbolic(total.elements.reshape(shape), a.dtype)

    def _join(self, join: Any, parts: Sequence[torch.Tensor], axis: int) -> Symbolic:
        dtype = torch.cat([torch.empty(0, dtype=part.dtype) for part in parts]).dtype
        return Symbolic(join([self.elements(part, dtype) for part in parts], axis), dtype)

    def _on_cat(self, parts: Sequence[torch.Tensor], axis: int = 0) -> Symbolic:
        return self._join(torch.cat, parts, axis)

    def _on_stack(self, parts: Sequence[torch.Tensor], axis: int = 0) -> Symbolic:
        return self._join(torch.stack, parts, axis)

    def _on_constant_pad_nd(self, a: Symbolic, sides: Any, value: Any = 0) -> Symbolic:
        filler = self.elements(value, a.dtype).item()
        return Symbolic(torch.constant_pad_nd(a.elements, sides, filler), a.dtype)

    def _on_to_copy(self, a: Any, dtype: torch.dtype | None = None, **_place: Any) -> Symbolic:
        dtype = dtype or a.dtype
        elements = self.elements(a).clone()
        if dtype not in FORMATS or torch.promote_types(a.dtype, dtype) != dtype:
            self.compute_in(dtype)
            elements = self._shaped(self.builder.rounded(elements.flatten().tolist()), a.shape)
        return Symbolic(elements, dtype)

    def _on_copy(self, target: Symbolic, given: Any, _non_blocking: bool = False) -> Symbolic:
        target.elements.copy_(self._on_to_copy(given, target.dtype).elements)
        return target
