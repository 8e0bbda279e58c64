"""The lists, tuples, arrays and dicts that a traced function takes and returns."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np


def is_list(value: object) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _parts(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if is_list(value):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    return None


def _part_name(name: str, whole: object, key: object) -> str:
    if name:
        return f"{name}_{key}"
    return str(key) if isinstance(whole, Mapping) or isinstance(key, str) else ""


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf in order, named for its place: x_0 in a list x. Places with no name give ""."""
    parts = _parts(value)
    if parts is None:
        yield name, value
    else:
        for key, part in parts.items():
            yield from leaves(part, _part_name(name, value, key))


def map_leaves(change: Callable[[str, Any], Any], value: Any, name: str = "") -> Any:
    """The same nesting, with `change(name, leaf)` for each leaf."""
    parts = _parts(value)
    if parts is None:
        return change(name, value)
    changed = {
        key: map_leaves(change, part, _part_name(name, value, key)) for key, part in parts.items()
    }
    if isinstance(value, Mapping):
        return changed
    if hasattr(value, "_fields"):
        return type(value)(**changed)
    if isinstance(value, np.ndarray):
        return np.array(list(changed.values()), object)
    return type(value)(changed.values())
