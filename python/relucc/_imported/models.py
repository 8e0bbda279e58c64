"""A model from outside as a network, and beside its source."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeGuard

from .. import _core
from .._circuit import Circuit, PathLike, Source, as_circuit, as_path
from .._errors import ExactnessWarning, InputError, warn
from .._network import Network
from .._values.numbers import shown
from .._values.types import format_name
from .programs import has_precondition, with_words_out

if TYPE_CHECKING:
    import torch

Readout: TypeAlias = Literal["exact", "sign", "argmax", "nearest"]
EncodingName: TypeAlias = Literal["bits", "signs", "numbers", "one_hot"]
Encoding: TypeAlias = EncodingName | Mapping[str, EncodingName]
ModelLike: TypeAlias = "Network | PathLike | torch.nn.Module"


class ImportedNetwork(Network):
    """It keeps the model's own sums and format, which a proof needs, and how it was loaded."""

    def __init__(
        self,
        handle: _core.Network,
        model: _core.Model,
        readout: Readout | None = None,
        encoding: Encoding | None = None,
    ) -> None:
        super().__init__(handle)
        self._model = model
        self._readout: Readout | None = readout
        self._encoding: Encoding | None = encoding


@dataclass(frozen=True)
class Comparison:
    """A model, with what it takes to compare it with its source."""

    model: _core.Model
    source: Circuit
    interface: _core.Interface
    readout: Readout | None
    encoding: Encoding | None

    def network(self) -> ImportedNetwork:
        handle = self.model.network_for(self.interface)
        return ImportedNetwork(handle, self.model, self.readout, self.encoding)


def is_module(given: object) -> TypeGuard[torch.nn.Module]:
    return "torch" in sys.modules and isinstance(given, sys.modules["torch"].nn.Module)


def open_model(given: ModelLike) -> Network | torch.nn.Module:
    """Reads a file. One that was edited gives a warning."""
    if isinstance(given, Network) or is_module(given):
        return given
    try:
        path = as_path(given)
    except InputError:
        raise InputError(
            f"expected a Network or its file's path, an ONNX file's path or a PyTorch module, "
            f"not {shown(given)}"
        ) from None
    handle, model = _core.load_any(path)
    if model is not None:
        return ImportedNetwork(handle, model)
    if not handle.certified():
        message = (
            f"{path} is uncertified, since it was edited or made elsewhere; it runs in float64"
        )
        warn(message, ExactnessWarning)
    return Network(handle)


def is_compiled(
    opened: Network | torch.nn.Module, readout: object, encoding: object, dtype: object
) -> TypeGuard[Network]:
    """Whether it is a plain network that is to equal its source as it stands."""
    is_plain = isinstance(opened, Network) and not isinstance(opened, ImportedNetwork)
    return is_plain and readout in (None, "exact") and encoding is None and dtype is None


def _encoding_texts(encoding: object) -> list[str]:
    if isinstance(encoding, Mapping):
        return [f"{port}={name}" for port, name in encoding.items()]
    return [] if encoding is None else [str(encoding)]


def compare(
    opened: Network | torch.nn.Module,
    source: Circuit,
    readout: Readout | None,
    encoding: Encoding | None,
    dtype: Any = None,
) -> Comparison:
    if isinstance(opened, ImportedNetwork):
        readout = opened._readout if readout is None else readout
        encoding = opened._encoding if encoding is None else encoding
    name = "exact" if readout is None else str(readout)
    judged = with_words_out(source) if source._signature and name == "sign" else source
    interface = _core.make_interface(judged._handle, _encoding_texts(encoding), name)
    if isinstance(opened, ImportedNetwork):
        model = opened._model
    elif isinstance(opened, Network):
        model = _core.model_of(opened._handle)
    else:
        from .modules import read_module

        model = read_module(opened, interface)
    try:
        interface.check(model)
    except InputError as error:
        if not (source._signature and has_precondition(source)):
            raise
        raise InputError(
            f"{error}. The program has the output 'precondition' too: a model is compared on "
            "every input of the declared types, so make the program without requires"
        ) from None
    if format := format_name(dtype):
        model = model.computing_in(format)
    return Comparison(model, judged, interface, readout, encoding)


def load(
    path: ModelLike,
    source: Source | None = None,
    *,
    readout: Readout | None = None,
    encoding: Encoding | None = None,
) -> Network:
    """Reads a network file, an ONNX file or a PyTorch module.

    A network file that was edited gives an `ExactnessWarning`. A model from outside is uncertified,
    and runs in float64. It takes its ports from `source`, with `readout` and `encoding` as for
    `prove`. Under any read-out but "exact", each of the model's outputs is a port of its own.
    """
    opened = open_model(path)
    if source is not None:
        return compare(opened, as_circuit(source), readout, encoding).network()
    if readout is not None or encoding is not None:
        raise InputError("readout and encoding speak of a source's ports; give the source too")
    if isinstance(opened, Network):
        return opened
    from .modules import read_module

    model = read_module(opened, None)
    return ImportedNetwork(model.network(), model)
