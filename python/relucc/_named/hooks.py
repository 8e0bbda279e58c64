"""Hook points, with the methods that TransformerLens gives its own. This needs PyTorch."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from .._errors import InputError
from .._layers import import_optional
from .._values.numbers import shown

if TYPE_CHECKING:
    import torch
else:
    torch = import_optional("torch", "torch")

Direction: TypeAlias = Literal["fwd", "bwd"]
Hook: TypeAlias = Callable[..., Any]
Names: TypeAlias = str | Iterable[str] | Callable[[str], bool]
Hooks: TypeAlias = Iterable[tuple[Names, Hook]]


def chosen_names(names: Names, known: Iterable[str]) -> list[str]:
    """One name, several, or those of the known that a function accepts."""
    if callable(names):
        return [name for name in known if names(name)]
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise InputError(f"expected a name, a list of names or a function, not {shown(names)}")
    return [str(name) for name in listed]


class HookPoint(torch.nn.Module):  # type: ignore[misc]
    """The identity, as a place where a hook can read or replace a tensor."""

    def __init__(self, wire: str | None = None, column: int | None = None) -> None:
        super().__init__()
        self.name = ""
        self.wire = wire
        self.column = column
        self.ctx: dict[str, Any] = {}
        self._handles: dict[int, tuple[Direction, Any]] = {}

    def forward(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor

    def add_hook(self, hook: Hook, dir: Direction = "fwd") -> Callable[[], None]:
        """Calls `hook(tensor, hook=self)` on every run. The result, if any, replaces the tensor.

        With "bwd" the tensor is the gradient. This returns a function that removes the hook.
        """

        def backward(_module: Any, _inputs: Any, gradients: tuple[torch.Tensor]) -> Any:
            result = hook(gradients[0], hook=self)
            return None if result is None else (result,)

        if dir == "fwd":
            handle = self.register_forward_hook(lambda _, __, tensor: hook(tensor, hook=self))
        elif dir == "bwd":
            handle = self.register_full_backward_hook(backward)
        else:
            raise InputError(f'dir must be "fwd" or "bwd", not {shown(dir)}')
        self._handles[handle.id] = dir, handle

        def remove() -> None:
            self._handles.pop(handle.id, None)
            handle.remove()

        return remove

    def remove_hooks(self, dir: Direction | Literal["both"] = "fwd") -> None:
        for number, (own, handle) in list(self._handles.items()):
            if dir in (own, "both"):
                del self._handles[number]
                handle.remove()

    def layer(self) -> int:
        """The number of the block that this lies in."""
        if not self.name.startswith("blocks."):
            raise InputError(f"the hook point {self.name!r} lies in no block")
        return int(self.name.split(".")[1])


class HookedRoot(torch.nn.Module):  # type: ignore[misc]
    """A module whose hook points are reached by name, through `hook_dict`."""

    def _name_hook_points(self) -> None:
        self.hook_dict: dict[str, HookPoint] = {
            name: module for name, module in self.named_modules() if isinstance(module, HookPoint)
        }
        for name, point in self.hook_dict.items():
            point.name = name

    def _points_named(self, name: str) -> list[HookPoint]:
        raise NotImplementedError

    def _points(self, names: Names) -> list[HookPoint]:
        chosen = chosen_names(names, self.hook_dict)
        return [point for name in chosen for point in self._points_named(name)]

    def hook_points(self) -> Iterable[HookPoint]:
        return self.hook_dict.values()

    def add_hook(self, name: Names, hook: Hook, dir: Direction = "fwd") -> None:
        """Adds a hook that stays until `reset_hooks`."""
        for point in self._points(name):
            point.add_hook(hook, dir)

    def reset_hooks(self) -> None:
        for point in self.hook_points():
            point.remove_hooks("both")
            point.ctx.clear()

    @contextlib.contextmanager
    def hooks(self, fwd_hooks: Hooks = (), bwd_hooks: Hooks = ()) -> Iterator[HookedRoot]:
        """Adds each `(name, hook)` for the length of a `with` block."""
        sides: dict[Direction, Hooks] = {"fwd": fwd_hooks, "bwd": bwd_hooks}
        with contextlib.ExitStack() as stack:
            for dir, pairs in sides.items():
                for names, hook in pairs:
                    for point in self._points(names):
                        stack.callback(point.add_hook(hook, dir))
            yield self

    def run_with_hooks(self, inputs: Any, fwd_hooks: Hooks = ()) -> torch.Tensor:
        """The outputs, with each `(name, hook)` in place for this run."""
        with self.hooks(fwd_hooks):
            return self(inputs)
