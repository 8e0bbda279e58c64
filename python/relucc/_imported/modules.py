"""Reads a PyTorch module, by running it on tensors that record what is done to them."""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Sequence

import torch

from .. import _core
from .._errors import InputError
from .operators import FORMATS, Recorder, Symbolic


def _input_format(module: torch.nn.Module) -> torch.dtype:
    tensors = [*module.parameters(), *module.buffers()]
    return next((each.dtype for each in tensors if each.dtype in FORMATS), torch.float32)


def _argument_count(module: torch.nn.Module) -> int:
    try:
        parameters = inspect.signature(module.forward).parameters.values()
    except ValueError:  # TorchScript may have no signature
        return 1
    return sum(
        each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
        for each in parameters
    )


def _declared_width(module: torch.nn.Module) -> int | None:
    widths = (getattr(each, "in_features", None) for each in module.modules())
    return next((width for width in widths if isinstance(width, int)), None)


def _tensors_in(result: object) -> list[torch.Tensor]:
    if isinstance(result, torch.Tensor):
        return [result]
    if not isinstance(result, (tuple, list, dict)):
        raise InputError(f"the module must return tensors, not {type(result).__name__}")
    parts = result.values() if isinstance(result, dict) else result
    return [tensor for part in parts for tensor in _tensors_in(part)]


def _uncompiled() -> contextlib.AbstractContextManager[object]:
    """Nothing has been through `torch.compile` unless its machinery, slow to import, is there."""
    if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
        stance: contextlib.AbstractContextManager[object] = torch.compiler.set_stance("force_eager")
        return stance
    return contextlib.nullcontext()


def _record(module: torch.nn.Module, widths: Sequence[int], is_batched: bool) -> _core.Model:
    """A batch has a second sample, so that an operator that mixes the two shows."""
    dtype = _input_format(module)
    recorder = Recorder(sum(widths))
    recorder.compute_in(dtype)
    arguments = [
        Symbolic(torch.stack([part, torch.zeros_like(part)]) if is_batched else part, dtype)
        for part in torch.tensor(recorder.builder.inputs(), dtype=torch.int64).split(list(widths))
    ]
    with torch.inference_mode(False), torch.no_grad(), _uncompiled(), recorder:
        result = module(*arguments)
    outputs: list[int] = []
    for tensor in _tensors_in(result):
        elements = recorder.elements(tensor)
        if is_batched and elements.shape[:1] != (2,):
            raise InputError("the module's result has no row for each sample of a batch")
        outputs += (elements[0] if is_batched else elements).flatten().tolist()
    return recorder.builder.finish(outputs)


def _record_either_way(module: torch.nn.Module, widths: Sequence[int]) -> _core.Model:
    """Some modules take only a single sample. If neither way works, the batch's error stands."""
    try:
        return _record(module, widths, is_batched=True)
    except (RuntimeError, IndexError, TypeError, ValueError) as error:
        failure = error
    try:
        single = _record(module, widths, is_batched=False)
    except (RuntimeError, IndexError, TypeError, ValueError):
        if isinstance(failure, InputError):
            raise failure from None
        shapes = ", ".join(f"[batch, {width}]" for width in widths)
        raise InputError(f"the module could not be followed on {shapes}: {failure}") from failure
    if isinstance(failure, InputError) and "mixes the samples" in str(failure):
        raise failure
    return single


def read_module(module: torch.nn.Module, interface: _core.Interface | None) -> _core.Model:
    """A module takes all the ports side by side in one tensor, or else a tensor for each port."""
    declared = _declared_width(module)
    count = _argument_count(module)
    if interface is None:
        if declared is None or count > 1:
            raise InputError("the module does not say how many inputs it takes; give its source")
        return _record_either_way(module, [declared])
    widths = interface.input_widths()
    if count > 1:
        if count != len(widths):
            raise InputError(
                f"the module takes {count} tensors, and the source has {len(widths)} input ports"
            )
        return _record_either_way(module, widths)
    try:
        return _record_either_way(module, [sum(widths)])
    except InputError as error:
        if declared in (None, sum(widths)) or error.__cause__ is None:
            raise
        failure = error
    # If it runs on the width that it declares, the interface can say which encoding would fit.
    try:
        return _record_either_way(module, [declared or 0])
    except InputError:
        raise failure from failure.__cause__
