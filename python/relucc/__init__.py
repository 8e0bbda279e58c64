"""Compiles circuits into ReLU networks that compute them exactly.

>>> import relucc
>>> @relucc.circuit(a=relucc.bits(8), b=relucc.bits(8))
... def add(a, b):
...     return {"sum": a + b}
>>> net = relucc.compile(add)
>>> net(a=3, b=4)
{'sum': 7}
"""

from . import _core, gates, generate, llama, spikes, vnnlib
from ._circuit import Circuit, parse, read
from ._errors import (
    BudgetError,
    Error,
    ExactnessWarning,
    InputError,
    InternalError,
    ProgramError,
    SampleError,
    TraceError,
)
from ._growth import Growth, growth
from ._imported.models import load
from ._imported.results import Rounding, Share
from ._machines.machine import machine
from ._named.dataset import Dataset
from ._named.score import Score, score
from ._network import Network, Stats, Trace, compile
from ._programs.program import program
from ._programs.types import array
from ._stepper import Stepper
from ._tracing.functions import circuit, concat, exists, forall, mux, scope, table
from ._tracing.wire import Wire, constant
from ._values.types import Port, Type, bit, bits, fixed, num
from ._verify import Counterexample, Proof, Verification, lift, prove, verify

__version__: str = _core.version

__all__ = [
    "BudgetError",
    "Circuit",
    "Counterexample",
    "Dataset",
    "Error",
    "ExactnessWarning",
    "Growth",
    "InputError",
    "InternalError",
    "Network",
    "Port",
    "ProgramError",
    "Proof",
    "Rounding",
    "SampleError",
    "Score",
    "Share",
    "Stats",
    "Stepper",
    "Trace",
    "TraceError",
    "Type",
    "Verification",
    "Wire",
    "array",
    "bit",
    "bits",
    "circuit",
    "compile",
    "concat",
    "constant",
    "exists",
    "fixed",
    "forall",
    "gates",
    "generate",
    "growth",
    "lift",
    "llama",
    "load",
    "machine",
    "mux",
    "num",
    "parse",
    "program",
    "prove",
    "read",
    "scope",
    "score",
    "spikes",
    "table",
    "verify",
    "vnnlib",
]

# Tracebacks and pickles then name the public place, and not a private module that may move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
