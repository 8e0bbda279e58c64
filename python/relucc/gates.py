"""A function for every gate, for use in traced functions.

They are made from the library's table of gates, and take their arguments in the order of circuit
text: wires, then numbers, then a type. Lists are opened. A name that Python reserves ends in an
underscore, as in `and_`.
"""

import keyword
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._errors import TraceError, warn
from ._tracing import functions as _functions
from ._tracing.wire import Wire, add_gate, as_wires, constant
from ._values.nested import is_list, leaves
from ._values.numbers import to_float
from ._values.types import Type, as_type

# These take a function, a list or a selector, which the table's plain form cannot say.
_SPECIAL: dict[str, Callable[..., Wire]] = {
    "concat": _functions.concat,
    "const": constant,
    "exists": _functions.exists,
    "forall": _functions.forall,
    "mux": _functions.mux,
    "table": _functions.table,
}
# The decorator makes inputs, and calling a Circuit makes the other two.
_IMPLICIT = ("input", "call", "result")
# Where a gate has no parameters, a number among its arguments is a constant operand.
_ONLY_OPERANDS = ("x", "x...", "a b", "a b...")


def _warn_if_reduced(name: str, given: tuple[Any, ...]) -> None:
    """Two lists, or an array beside anything, look like NumPy's work item by item."""
    lists = [each for each in given if is_list(each) and len(each) > 1]
    has_array = any(isinstance(each, np.ndarray) for each in lists)
    if len(lists) > 1 or (has_array and len(given) > 1):
        warn(
            f"the gate {name} opens every list and array that it is given, and makes one wire of "
            "them all. To work item by item, call it for each pair in zip(a, b); to reduce them "
            "all, join them in one list"
        )


def _make_function(name: str, arguments: str, accepts: str, meaning: str) -> Callable[..., Wire]:
    def function(*given: Any) -> Wire:
        items = [item for _, item in leaves(given)]
        if arguments in _ONLY_OPERANDS:
            result = add_gate(name, as_wires(items))
            _warn_if_reduced(name, given)
            return result
        type = as_type(items.pop()) if items and isinstance(items[-1], (Type, str)) else None
        count = sum(isinstance(item, Wire) for item in items)
        if not all(isinstance(item, Wire) for item in items[:count]):
            raise TraceError(f"{name}: wires come before numbers, as in `{name} {arguments}`")
        return add_gate(name, items[:count], [to_float(item) for item in items[count:]], type)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"`{name} {arguments}`, on {accepts}. {meaning}"
    return function


_FUNCTIONS = {
    name + "_" * keyword.iskeyword(name): _SPECIAL.get(name) or _make_function(name, *rest)
    for name, *rest in _core.gate_definitions()
    if name not in _IMPLICIT
}
__all__ = list(_FUNCTIONS)


def __getattr__(name: str) -> Callable[..., Wire]:
    if name not in _FUNCTIONS:
        raise AttributeError(f"there is no gate {name!r}; dir(relucc.gates) lists them")
    return _FUNCTIONS[name]


def __dir__() -> list[str]:
    return __all__
