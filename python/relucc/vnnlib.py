"""Benchmarks for network verifiers, with verdicts that are known: `relucc vnnlib`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import _core
from ._circuit import Circuit, PathLike, Source, as_circuit, as_path
from ._errors import InputError
from ._imported.models import Encoding, ModelLike, Readout, compare, open_model
from ._values.numbers import shown
from ._values.ports import Values, pack, unpack

__all__ = ["Answer", "Question", "differ", "family", "write", "write_model"]


@dataclass(frozen=True)
class Question:
    """Asks whether some input makes the circuit's one output bit 1."""

    name: str
    circuit: Circuit
    witness: Values | None = None
    """Inputs by port that are known to give 1. They are checked, and spare a search."""


@dataclass(frozen=True)
class Answer:
    name: str
    """The stem of the instance's .onnx and .vnnlib files."""
    satisfiable: bool | None
    """None if the budget ran out."""
    relus: int
    witness: list[float] | None
    """X_0, X_1 and so on, where satisfiable."""


def family(
    name: Literal["equivalence", "needle", "cnf"], *, size: int = 4, count: int = 10, seed: int = 0
) -> list[Question]:
    """Seeded questions on `size` input bits, half of them satisfiable."""
    questions = []
    for stem, handle, columns in _core.make_questions(name=name, size=size, count=count, seed=seed):
        circuit = Circuit(handle, stem)
        witness = None if columns is None else unpack(circuit.inputs, np.array([columns]), True)
        questions.append(Question(stem, circuit, witness))
    return questions


def differ(first: Source, second: Source) -> Circuit:
    """A circuit whose one output is 1 where the two differ."""
    return Circuit(_core.differ(as_circuit(first)._handle, as_circuit(second)._handle), "differ")


def _entry(given: Question | Circuit | PathLike) -> tuple[str, _core.Circuit, list[float] | None]:
    if isinstance(given, (str, os.PathLike)):
        given = as_circuit(given)
    if isinstance(given, Circuit):
        return given._name, given._handle, None
    if not isinstance(given, Question):
        raise InputError(f"expected a Question, a Circuit or a file's path, not {shown(given)}")
    circuit = as_circuit(given.circuit)
    if given.witness is None:
        return given.name, circuit._handle, None
    return given.name, circuit._handle, pack(circuit.inputs, given.witness)[0].ravel().tolist()


def write(
    questions: Question | Circuit | PathLike | Iterable[Question | Circuit | PathLike],
    folder: PathLike,
    *,
    optimize: Literal["size", "depth", "none"] = "none",
    timeout: int = 60,
    budget: float = 60,
) -> list[Answer]:
    """Writes NAME.onnx and NAME.vnnlib for each question, instances.csv and answers.json.

    `timeout` is the seconds that instances.csv allows a verifier, and `budget` those that finding
    each answer may take. Optimising may settle a question, and leave a verifier nothing to do.
    """
    listed = (
        questions
        if isinstance(questions, Iterable) and not isinstance(questions, str)
        else [questions]
    )
    entries = [_entry(question) for question in listed]
    answers = _core.write_benchmark(
        entries, as_path(folder), optimize=optimize, timeout=timeout, budget=budget
    )
    return [
        Answer(name, satisfiable, relus, witness if satisfiable else None)
        for name, satisfiable, relus, witness in answers
    ]


def write_model(
    model: ModelLike,
    source: Source,
    folder: PathLike,
    *,
    name: str = "model",
    readout: Readout | None = None,
    encoding: Encoding | None = None,
    optimize: Literal["size", "depth", "none"] = "none",
    timeout: int = 60,
    budget: float = 60,
) -> Answer:
    """Writes one instance, which asks whether a model from outside is ever wrong about its source.

    The model, `readout` and `encoding` are as for `relucc.prove`, and the rest as for `write`.
    """
    sides = compare(open_model(model), as_circuit(source), readout, encoding)
    stem, satisfiable, relus, witness = sides.model.write_benchmark(
        sides.source._handle,
        sides.interface,
        as_path(folder),
        name=name,
        optimize=optimize,
        timeout=timeout,
        budget=budget,
    )
    return Answer(stem, satisfiable, relus, witness if satisfiable else None)
