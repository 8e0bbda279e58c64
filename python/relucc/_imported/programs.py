"""A program as a model's source. Its author chose the ranges of its ports, but not their types."""

from __future__ import annotations

from .. import _core
from .._circuit import Circuit
from .._programs.integers.graph import signed_width
from .._programs.signature import parse_signature


def with_words_out(program: Circuit) -> Circuit:
    """Each number of the result as its binary digits, since a sign gives only a bit."""
    builder = _core.Builder()
    inputs = [builder.input(port.name, str(port.type), port.signed) for port in program.inputs]
    for port, wire in zip(program.outputs, builder.copy(program._handle, inputs), strict=True):
        if port.type.kind == "bits":
            builder.output(port.name, wire, port.signed)
            continue
        low, high = int(port.type.low), int(port.type.high)
        width = max(signed_width(low, high) - (low >= 0), 1)
        builder.output(port.name, builder.gate("convert", [wire], [], f"bits<{width}>"), low < 0)
    return Circuit(builder.finish(), program._name)


def has_precondition(program: Circuit) -> bool:
    signature = parse_signature(program._signature, program.inputs, program.outputs)
    return signature.precondition is not None
