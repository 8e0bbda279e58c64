"""Transformers that compute exactly: what `Network.to_llama` returns, and Turing machines."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._circuit import PathLike, as_path
from ._turing import as_turing_machine
from ._values.types import format_name

if TYPE_CHECKING:
    from ._named.transformer import HookedLlama

__all__ = ["Summary", "from_turing", "to_hooked"]


@dataclass(frozen=True)
class Summary:
    """A model that has been written."""

    parameters: int
    layers: int
    context: int
    """The most tokens, in prompt and answer together, for which it is certified."""
    tokens: Literal["bits", "values"]
    exact_in: tuple[str, ...]
    prompt: str
    """A well-formed prompt. For a chain of thought, it is the reset state."""


def from_turing(
    machine: PathLike,
    path: PathLike,
    *,
    cells: int = 1,
    tokens: Literal["bits", "values"] | None = None,
    dtype: Any = None,
    context: int | None = None,
) -> Summary:
    """Writes a Llama that runs a Turing machine on an endless tape, as a chain of thought.

    The machine is a file, the text of one, or the busy-beaver notation. The prompt gives `cells`
    cells of the tape. The rest is as for `Network.to_llama`.
    """
    return _write(
        as_turing_machine(machine), path, dtype, cells=cells, tokens=tokens, context=context
    )


def to_hooked(folder: PathLike) -> HookedLlama:
    """Loads a folder that `Network.to_llama` wrote, with `run_with_cache` and `run_with_patch`.

    Those take and give what they do for `Network.to_hooked`. This needs PyTorch and transformers.
    """
    from ._named.transformer import HookedLlama

    return HookedLlama(Path(as_path(folder)))


def _write(
    source: _core.Network | _core.TuringMachine, path: PathLike, dtype: Any, **options: object
) -> Summary:
    target = Path(as_path(path))
    gguf = target.suffix.lower() == ".gguf"
    return Summary(
        *_core.save_llama(source, target, gguf=gguf, dtype=format_name(dtype), **options)
    )
