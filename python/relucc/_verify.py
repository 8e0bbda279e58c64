"""Testing, proving and lifting."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from . import _core, _progress
from ._circuit import Circuit, Parameters, PathLike, Paths, Source, as_circuit, as_path
from ._errors import BudgetError, ExactnessWarning, InputError
from ._imported.models import (
    Comparison,
    Encoding,
    ModelLike,
    Readout,
    compare,
    is_compiled,
    load,
    open_model,
)
from ._imported.results import Rounding, Share
from ._network import Network
from ._programs.check import compare as compare_with_function
from ._programs.samples import choose_inputs
from ._turing import as_turing_machine
from ._values.ports import Array, Values, unpack
from ._values.types import Port


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A valid input on which the network differs from its source, or breaks its certificate."""

    inputs: Values
    """By port, so that `net(counterexample.inputs)` replays it."""
    network_outputs: Array
    """As columns, since a wrong network's need not be values of its ports."""
    source_outputs: Array
    """Empty where the source is a Python function, whose result is in the description."""
    description: str

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True, kw_only=True)
class _Findings:
    """What is found only of a model from outside, or of a network that is given a read-out."""

    failures: tuple[Counterexample, ...] = ()
    """A few with different inputs, of which the first is the counterexample."""
    share: Share | None = None
    rounding: Rounding | None = None
    """Present once the model is known to be right on every input."""
    _report: str = field(default="", repr=False)


@dataclass(frozen=True)
class Verification(_Findings):
    """The outcome of a test. It is true if no difference was found."""

    exhaustive: bool
    """Whether inputs were enumerated, rather than drawn at random."""
    inputs_tried: int
    counterexample: Counterexample | None
    for_all_time: bool = False
    """Whether a cell was equal in its reset values, and on every state and input."""

    def __bool__(self) -> bool:
        return self.counterexample is None

    def __str__(self) -> str:
        if self.counterexample:
            return f"different: {self._report or self.counterexample}"
        if self.for_all_time:
            return f"equal for all time, on all {self.inputs_tried} states and inputs"
        if self.exhaustive:
            return f"equal on all {self.inputs_tried} inputs\n{self._report}".rstrip()
        return f"equal on {self.inputs_tried} random inputs"


@dataclass(frozen=True)
class Proof(_Findings):
    """The outcome of an attempt at proof. It is true only if the verdict is "proved"."""

    verdict: Literal["proved", "refuted", "undecided"]
    explanation: str
    counterexample: Counterexample | None
    for_all_time: bool = False
    """Whether a cell was proved: its reset values and its step, and so every run."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        verdict = self.verdict + " for all time" * self.for_all_time
        if self.counterexample:
            return f"{verdict}: {self._report or self.counterexample}"
        return f"{verdict}: {self.explanation}\n{self._report}".rstrip()


def as_counterexample(
    network: Network, found: "_core.Counterexample | None"
) -> Counterexample | None:
    return None if found is None else _by_port(network.inputs, found)


def _by_port(ports: Sequence[Port], found: "_core.Counterexample") -> Counterexample:
    inputs, network_outputs, source_outputs, description = found
    by_port = unpack(ports, np.array([inputs]), True)
    return Counterexample(by_port, np.array(network_outputs), np.array(source_outputs), description)


def _findings(source: Circuit, judgement: Mapping[str, Any]) -> dict[str, Any]:
    failures = tuple(_by_port(source.inputs, each) for each in judgement["failures"])
    return {
        "counterexample": failures[0] if failures else None,
        "failures": failures,
        "share": Share(*judgement["share"]) if "share" in judgement else None,
        "rounding": Rounding(*judgement["rounding"]) if "rounding" in judgement else None,
        "_report": judgement["report"],
    }


def prove_model(sides: Comparison, **options: object) -> Proof:
    judgement = sides.model.prove(sides.source._handle, sides.interface, **options)
    findings = _findings(sides.source, judgement)
    if judgement["failures"]:
        return Proof("refuted", judgement["explanation"], **findings)
    verdict: Literal["proved", "undecided"] = "proved" if judgement["proved"] else "undecided"
    return Proof(verdict, judgement["explanation"], **findings)


def warn_beyond_float64() -> None:
    message = (
        "some sums do not fit float64, so they were evaluated exactly; running the network may "
        "give other values"
    )
    warnings.warn(message, ExactnessWarning, stacklevel=3)


def _verify_function(
    network: Network, function: Callable[..., Any], count: int | None, seed: int, exhaustive: bool
) -> Verification:
    signature, network = network._signature, network.bare
    columns, is_complete = choose_inputs(signature.ranges, count, seed, exhaustive)
    with _progress.showing("verify"):
        tried, found = compare_with_function(network, network.run, signature, function, columns)
    if found is None:
        return Verification(is_complete, tried, None)
    inputs = {port.name: value for port, value in zip(network.inputs, found.point, strict=True)}
    outputs = network.run(network.pack(inputs))[0]
    return Verification(
        is_complete, tried, Counterexample(inputs, outputs, np.array([]), found.description)
    )


def _read_llama(network: ModelLike) -> "_core.RecoveredLlama | None":
    """For a transformer's folder or GGUF file, the network that its tensors compute."""
    if isinstance(network, str | os.PathLike) and _core.is_llama(as_path(network)):
        return _core.RecoveredLlama.read(as_path(network))
    return None


def _both_sides(
    network: ModelLike,
    source: Source,
    readout: Readout | None,
    encoding: Encoding | None,
    dtype: Any,
    **options: Any,
) -> tuple[Network, Circuit] | Comparison:
    model = _read_llama(network)
    if model is None:
        opened, circuit = open_model(network), as_circuit(source, **options)
        if is_compiled(opened, readout, encoding, dtype):
            return opened, circuit
        return compare(opened, circuit, readout, encoding, dtype)
    if not is_compiled(Network(model.network), readout, encoding, dtype):
        raise InputError("readout, encoding and dtype are not for a transformer")
    if model.endless and not isinstance(source, Circuit):
        circuit = Circuit(model.source_for(as_turing_machine(source)), "turing")
    else:
        circuit = as_circuit(source, **options)
        model.check_source(circuit._handle)
    return Network(model.network), circuit


def verify(
    network: ModelLike,
    source: "Source | Callable[..., Any]",
    *,
    samples: int | None = None,
    seed: int = 0,
    exhaustive: bool = False,
    readout: Readout | None = None,
    encoding: Encoding | None = None,
    dtype: Any = None,
    steps: int | None = None,
    top: str | None = None,
    parameters: Parameters | None = None,
    include: Paths | None = None,
    defines: Parameters | None = None,
    unknown: Literal["refuse", "zero"] = "refuse",
    fix: Mapping[str, Any] | None = None,
    simulate: bool = False,
) -> Verification:
    """Tests the network's weights against the source.

    It tries every input if that takes a few seconds or `exhaustive` is set, and otherwise
    `samples` random ones, by default a second or two's worth. `prove` covers any number of inputs.

    The source may also be any callable, which must then return what `Network.call` does.
    The network may also be a model from outside, with the options that `prove` has for one.
    """
    if exhaustive and samples is not None:
        raise InputError("exhaustive tries every input, and does not go with samples")
    if samples == 0:
        raise InputError("samples must be at least 1")
    if callable(source) and not isinstance(source, Circuit):
        model = _read_llama(network)
        opened = Network(model.network) if model else open_model(network)
        if not is_compiled(opened, readout, encoding, dtype):
            raise InputError(
                "a model takes its ports from the source, and a plain function has none; give "
                "the function to relucc.program first"
            )
        return _verify_function(opened, source, samples, seed, exhaustive)
    sides = _both_sides(
        network,
        source,
        readout,
        encoding,
        dtype,
        steps=steps,
        top=top,
        parameters=parameters,
        include=include,
        defines=defines,
        unknown=unknown,
        fix=fix,
        simulate=simulate,
    )
    if isinstance(sides, Comparison):
        judgement = sides.model.test(
            sides.source._handle, sides.interface, samples=samples, seed=seed, exhaustive=exhaustive
        )
        findings = _findings(sides.source, judgement)
        return Verification(judgement["exhaustive"], judgement["inputs_tried"], **findings)
    network, circuit = sides
    enumerated, tried, beyond_float64, found = _core.test(
        network._handle, circuit._handle, samples=samples, seed=seed, exhaustive=exhaustive
    )
    if beyond_float64:
        warn_beyond_float64()
    for_all_time = enumerated and found is None and circuit._handle.has_state()
    return Verification(enumerated, tried, as_counterexample(network, found), for_all_time)


def prove(
    network: ModelLike,
    source: Source,
    *,
    budget: float = 600,
    readout: Readout | None = None,
    encoding: Encoding | None = None,
    dtype: Any = None,
    steps: int | None = None,
    top: str | None = None,
    parameters: Parameters | None = None,
    include: Paths | None = None,
    defines: Parameters | None = None,
    unknown: Literal["refuse", "zero"] = "refuse",
    fix: Mapping[str, Any] | None = None,
    simulate: bool = False,
) -> Proof:
    """Decides whether the weights equal the source on every input, and the certificate holds.

    For a cell that is one step and its reset values, so the proof holds for all time.
    After `budget` seconds the verdict is "undecided". The network may also be the folder or GGUF
    file of a transformer, whose source may be a Turing machine.

    Or it may be a PyTorch module or an ONNX file of linear layers, ReLUs and skip connections,
    whose weights mean their exact values. `readout` says what its answer is: the "exact" outputs,
    which is the default, the "sign" of each, the "argmax" over each port's values, or the "nearest"
    value. A tie reads as the lower value. `encoding` says how it takes its inputs, or each port by
    name: as "bits", "signs" (-1 and 1), "numbers" or "one_hot". The result then says whether the
    proof survives rounding in `dtype`, which is by default the model's own.
    """
    sides = _both_sides(
        network,
        source,
        readout,
        encoding,
        dtype,
        steps=steps,
        top=top,
        parameters=parameters,
        include=include,
        defines=defines,
        unknown=unknown,
        fix=fix,
        simulate=simulate,
    )
    if isinstance(sides, Comparison):
        return prove_model(sides, budget=budget)
    network, circuit = sides
    proved, explanation, found = _core.prove(network._handle, circuit._handle, budget=budget)
    if found is not None:
        return Proof("refuted", explanation, as_counterexample(network, found))
    for_all_time = proved and circuit._handle.has_state()
    return Proof("proved" if proved else "undecided", explanation, None, for_all_time)


def lift(network: ModelLike, path: PathLike, *, budget: float = 600) -> None:
    """Writes an AIGER circuit derived from the weights alone; in text, for an .aag path.

    Raises `BudgetError`, and writes nothing, if that takes more than `budget` seconds.
    """
    file = Path(as_path(path))
    suffix = file.suffix.lower()
    if suffix not in ("", ".aig", ".aag"):
        raise InputError(f"lift writes AIGER, so the path must end in .aig or .aag, not {suffix}")
    data = _core.lift(load(network)._handle, budget=budget, ascii=suffix == ".aag")
    if data is None:
        raise BudgetError(f"the network was not lifted within the budget of {budget} seconds")
    _core.write_file(file, data)
