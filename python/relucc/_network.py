"""Networks: compiling, loading, running and exporting them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _layers, _notebook, _progress, llama
from ._circuit import Parameters, PathLike, Paths, Source, as_circuit, as_path
from ._errors import InputError, SampleError
from ._named.dataset import Dataset, make_dataset
from ._named.wires import Wires
from ._programs.signature import Signature, call_network, parse_signature
from ._stepper import Stepper, run_cell
from ._values.numbers import shown
from ._values.ports import (
    Array,
    Values,
    assignments,
    count_columns,
    list_ports,
    named_columns,
    one_input,
    pack,
    take_signed,
    to_array,
    to_batch,
    to_doubles,
    unpack,
)
from ._values.steps import CellPorts, pack_steps, unpack_steps
from ._values.types import HasPorts, Port, format_name, parse_type

if TYPE_CHECKING:
    import scipy.sparse
    import torch

    from ._named.hooked import HookedNetwork

Activation: TypeAlias = Literal["relu", "gelu", "silu"]
Engine: TypeAlias = Literal["auto", "native", "lanes", "interpreter", "avx2", "avx512"]
Kernel: TypeAlias = int | tuple[int, ...] | list[int]
Padding: TypeAlias = Literal["zeros", "circular", "valid"]


@dataclass(frozen=True)
class Stats(Mapping[str, Any]):
    """What `relucc stats` reports, by attribute or by key. Inputs and outputs count columns."""

    inputs: int
    outputs: int
    neurons: int
    depth: int
    width: int
    nonzeros: int
    exact_in: tuple[str, ...]
    certified: bool
    layout: str
    q: int
    weights_in_r_q_plus_1: bool
    state: int = 0

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __call__(self) -> Stats:
        """Lets `net.stats()` mean `net.stats`."""
        return self


class Trace(Mapping[str, Any]):
    """Each wire's value by name, or None where optimisation removed it. `str` gives a table."""

    def __init__(self, wires: Values, outputs: Values, table: str) -> None:
        self._wires = wires
        self._table = table
        self.outputs = outputs

    def __getitem__(self, name: str) -> Any:
        return self._wires[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._wires)

    def __len__(self) -> int:
        return len(self._wires)

    def __repr__(self) -> str:
        return self._table.rstrip("\n")


def _traced_values(wires: list[_core.TracedWire], ports: Sequence[Port]) -> Values:
    """A wire is signed if it has the name and type of one of the ports, and that is signed."""
    marked = {(port.name, port.type): port for port in ports}
    values: Values = {}
    for name, type, columns in wires:
        port = Port(name, parse_type(type))
        if None in columns:
            values[name] = None
        else:
            values |= unpack([marked.get(port, port)], np.array([columns]), True, signed=True)
    return values


class Network(HasPorts):
    """A ReLU network with named ports, from `compile` or `load`. It never changes once made."""

    def __init__(self, handle: _core.Network) -> None:
        if not isinstance(handle, _core.Network):
            raise InputError("a Network comes from relucc.compile or relucc.load")
        self._handle: _core.Network = handle

    @cached_property
    def stats(self) -> Stats:
        """The counts of neurons, layers and non-zeros, and the formats that are exact."""
        return Stats(**self._handle.stats())

    @cached_property
    def _evaluator(self) -> _core.Evaluator:
        return self._handle.evaluator()

    @cached_property
    def _cell_ports(self) -> CellPorts:
        return CellPorts(self._handle, self.inputs, self.outputs)

    @cached_property
    def bare(self) -> Network:
        """One step of a cell, as a network that has the state among its inputs and outputs."""
        return Network(_core.bare(self._handle) if self._cell_ports.registers else self._handle)

    # Running

    @overload
    def __call__(self, inputs: Mapping[str, Any] | None = None, /, **ports: Any) -> Values: ...
    @overload
    def __call__(self, inputs: ArrayLike, /) -> Array: ...
    def __call__(self, inputs: Any = None, /, **ports: Any) -> Any:
        """Runs the network on an array, or on ports by name.

        An array of [samples, columns] gives another, and one of [columns] is a single sample.
        Ports by name, as keywords or a dict, give a dict. Each takes a number, or a sequence with
        a number for each sample. With `signed=True`, signed outputs are given as signed.

        A cell starts from reset, and takes a row a step: see `run`.
        """
        signed = take_signed(self.inputs, ports)
        return self.run(one_input(inputs, ports), signed=signed)

    @overload
    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        threads: int | None = None,
        engine: Engine = "auto",
        real: bool = False,
        round: bool = False,
        signed: bool = False,
        steps: int | None = None,
        until: str | None = None,
        state: Any = None,
        last: bool = False,
    ) -> Values: ...
    @overload
    def run(
        self,
        inputs: ArrayLike,
        *,
        threads: int | None = None,
        engine: Engine = "auto",
        real: bool = False,
        round: bool = False,
        signed: bool = False,
        steps: int | None = None,
        until: str | None = None,
        state: Any = None,
        last: bool = False,
    ) -> Array: ...
    def run(
        self,
        inputs: Any = None,
        *,
        threads: int | None = None,
        engine: Engine = "auto",
        real: bool = False,
        round: bool = False,
        signed: bool = False,
        steps: int | None = None,
        until: str | None = None,
        state: Any = None,
        last: bool = False,
    ) -> Any:
        """The same as calling the network, with options.

        A value outside its port's type raises `SampleError`, unless the network restores it.
        With `real` it is evaluated as it is, in float64; with `round` it is first rounded toward
        zero onto the grid. `threads` is the most to use, by default one a core. With `signed`, a
        dict gives signed ports as signed: -1 and not 255. `engine` is how to run it, which changes
        only the speed: "native" prepares machine code at once, and "auto" when that will pay.

        A cell takes a row a step, with `steps`, `until` and `last` as in `Stepper.run`, and starts
        from `state` or else from reset. Only values by name that are all single numbers, or that
        name a register, go to one step of `bare`, with any other registers at reset.
        """
        handling = _handling(real, round)
        strict = handling == "checked" and not self._handle.restores()
        inputs = named_columns(self.inputs, {} if inputs is None else inputs)
        ports = self._cell_ports
        asks_for_steps = last or any(option is not None for option in (steps, until, state))
        if asks_for_steps and not ports.registers:
            raise InputError(
                "steps, until, state and last are for a cell, and this network has no state"
            )
        options = {"handling": handling, "threads": threads, "engine": engine}
        if ports.registers and (asks_for_steps or not ports.is_one_step(inputs)):
            return run_cell(self._handle, ports, inputs, steps, until, last, state, signed, options)
        if ports.registers:
            inputs = {**ports.left_at_reset(inputs), **inputs}
        by_name = isinstance(inputs, Mapping)
        if by_name:
            batch, single = pack(self.inputs, inputs, strict=strict, any_order=True)
        else:
            batch, single = to_batch(inputs, self._evaluator.input_columns(), exact=strict)
        dtype = np.uint8 if self._evaluator.gives_bits(handling=handling) else np.float64
        result: Array = np.empty((len(batch), self._evaluator.output_columns()), dtype)
        self._evaluator.run(batch, batch.dtype.kind, result, **options)
        if by_name:
            return unpack(self.outputs, result, single, signed)
        return result[0] if single else result

    def run_packed(
        self, planes: ArrayLike, *, threads: int | None = None, engine: Engine = "auto"
    ) -> Array:
        """Runs a network from bits to bits on uint8 of [columns, bytes], and gives the same form.

        A byte has eight samples, as `np.packbits(rows.T, axis=1, bitorder="little")` lays them
        out. The spare bits of the last byte are samples too. A cell takes one step, as `bare` does.
        """
        given, columns = to_array(planes), self._evaluator.input_columns()
        if given.dtype != np.uint8 or given.ndim != 2 or len(given) != columns:
            raise InputError(
                f"packed inputs must be uint8 of [{columns}, bytes], not {given.dtype} of "
                f'{list(given.shape)}; use np.packbits(rows.T, axis=1, bitorder="little")'
            )
        result: Array = np.empty((self._evaluator.output_columns(), given.shape[1]), np.uint8)
        given = np.ascontiguousarray(given)
        self._evaluator.run_packed(given, result, threads=threads, engine=engine)
        return result

    def stepper(
        self,
        streams: int | None = None,
        *,
        state: Any = None,
        threads: int | None = None,
        engine: Engine = "auto",
        real: bool = False,
        round: bool = False,
        signed: bool = False,
    ) -> Stepper:
        """An object that steps the cell and holds its state, which starts at `state` or at reset.

        With `streams`, it runs so many side by side, and its results have an axis for them. The
        other options are those of `run`.
        """
        options = {"handling": _handling(real, round), "threads": threads, "engine": engine}
        stepper = Stepper(self._handle, self._cell_ports, streams, signed, options)
        if state is not None:
            stepper.state = state
        return stepper

    @cached_property
    def _signature(self) -> Signature:
        return parse_signature(self._handle.signature(), self.inputs, self.outputs)

    def call(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Runs a program's network as its function: on the same arguments, for the same result.

        Any other network takes an integer for each input port, and gives one for each output.
        """
        return call_network(self.bare, self._signature, arguments, keywords)

    def pack(self, values: Mapping[str, Any] | None = None, /, **ports: Any) -> Array:
        """The [samples, columns] array for input ports by name, as other frameworks take it.

        A cell's array has a row a step, and no columns for the state. So has that of `unpack`.
        """
        given = named_columns(self.inputs, one_input(values, ports))
        if not isinstance(given, Mapping):
            raise InputError(f"expected ports by name, as keywords or a dict, not {shown(given)}")
        if self._cell_ports.registers:
            return np.atleast_2d(pack_steps(self._cell_ports.inputs, given))
        return pack(self.inputs, given)[0]

    def unpack(self, outputs: ArrayLike, *, signed: bool = False) -> Values:
        """The output ports by name, from [samples, columns] or from one sample's [columns]."""
        if self._cell_ports.registers:
            ports = self._cell_ports.outputs
            return unpack_steps(ports, pack_steps(ports, to_array(outputs)), signed)
        return unpack(self.outputs, *to_doubles(outputs, count_columns(self.outputs)), signed)

    # Files and other frameworks

    def save(self, path: PathLike) -> None:
        """Writes the network as a safetensors file, whole or not at all."""
        self._handle.write(as_path(path))

    @overload
    def to_onnx(
        self,
        path: None = None,
        *,
        dense: bool = False,
        activation: Activation = "relu",
        conv: Kernel | None = None,
        padding: Padding = "zeros",
        one_hot: bool = False,
        logits: bool = False,
    ) -> bytes: ...
    @overload
    def to_onnx(
        self,
        path: PathLike,
        *,
        dense: bool = False,
        activation: Activation = "relu",
        conv: Kernel | None = None,
        padding: Padding = "zeros",
        one_hot: bool = False,
        logits: bool = False,
    ) -> None: ...
    def to_onnx(
        self,
        path: PathLike | None = None,
        *,
        dense: bool = False,
        activation: Activation = "relu",
        conv: Kernel | None = None,
        padding: Padding = "zeros",
        one_hot: bool = False,
        logits: bool = False,
    ) -> bytes | None:
        """Writes an ONNX model, or with no path returns its bytes.

        It is sparse, or if `dense`, the float32 chain of Gemm and Relu that verifiers read. A dense
        form has the neurons of `key` only if the network's layout is "mlp", and otherwise warns.
        The other options give other dense forms, as for `to_torch`.

        A cell's model runs a whole sequence; `bare.to_onnx()` gives one step.

        ONNX Runtime's CUDA provider multiplies float32 in TF32 by default. Unless `stats.exact_in`
        has "tf32", set that provider's option `use_tf32` to 0.
        """
        form = _layers.form_options(activation, conv, padding, one_hot=one_hot, logits=logits)
        model = self._handle.onnx(dense=dense, **form)
        if dense and not form:
            _layers.warn_if_layered_anew(self._handle)
        return _write_or_return(path, model)

    @overload
    def to_nir(self, path: None = None) -> bytes: ...
    @overload
    def to_nir(self, path: PathLike) -> None: ...
    def to_nir(self, path: PathLike | None = None) -> bytes | None:
        """Writes a spiking network as a NIR graph, or with no path returns its bytes.

        Each neuron fires once, at a time that stands for its value. `relucc.spikes` turns inputs
        into spikes, and spikes into outputs.
        """
        return _write_or_return(path, self._handle.nir())

    def to_torch(
        self,
        *,
        dense: bool = False,
        dtype: Any = None,
        activation: Activation = "relu",
        conv: Kernel | None = None,
        padding: Padding = "zeros",
        one_hot: bool = False,
        logits: bool = False,
        batch_first: bool = False,
    ) -> torch.nn.Module:
        """A sparse PyTorch module, or if `dense`, a trainable Sequential of Linear and ReLU.

        `dtype` is by default float32 where the certificate allows, and otherwise float64. Running
        in a format that the certificate does not cover gives an `ExactnessWarning`, as do weights
        that a cast has rounded. A dense form has the neurons of `key` only if the network's layout
        is "mlp", and otherwise warns. This needs PyTorch 2.4 or newer.

        More options give other dense forms, which are exact in `dtype` or refused. `activation`
        puts GELU or SiLU in place of ReLU. `conv`, such as 3 or (3, 3), gives the sides of the
        neighbourhood that the inputs are, position by position. The module is then convolutional,
        and maps [batch, channels, grid...] to [batch, output columns, grid...]. `padding` says what
        lies past the grid's edge. `one_hot` gives each value of each input port a column, and
        `logits` gives each value of each output port a logit.

        A cell gives a module that is called as `torch.nn.RNN` is, with the same `batch_first`.
        """
        from . import _torch

        if form := _layers.form_options(activation, conv, padding, one_hot=one_hot, logits=logits):
            return _torch.convert_to_form(self._handle, format_name(dtype), form)
        model = _torch.convert(self._handle, dense, format_name(dtype))
        if self._cell_ports.registers:
            return _torch.RecurrentNetwork(model, self._cell_ports, bool(batch_first))
        return model

    def to_llama(
        self,
        path: PathLike,
        *,
        tokens: Literal["bits", "values"] | None = None,
        dtype: Any = None,
        context: int | None = None,
    ) -> llama.Summary:
        """Writes a Llama that reads the inputs as a prompt, and writes the outputs exactly.

        The path is a folder for Hugging Face's transformers, or a .gguf file for llama.cpp.
        `tokens` is by default chosen from the ports. `dtype` is float32 or bfloat16, and `context`
        is the most tokens for which the model is certified. This does not need PyTorch.
        """
        return llama._write(self._handle, path, dtype, tokens=tokens, context=context)

    def to_scipy(
        self, *, skip_connections: bool = False
    ) -> list[tuple[scipy.sparse.csr_array, Array]]:
        """A sparse float64 `(weight, bias)` for each layer: `x @ weight.T + bias`.

        Every layer but the last has a ReLU, and reads the one before it. With `skip_connections`
        no neurons are copied, and a layer reads the inputs and all earlier layers, side by side.
        """
        return _layers.to_scipy(self._handle, skip_connections)

    # The answer key

    def trace(self, inputs: Any = None, /, *, unnamed: bool = False, **ports: Any) -> Trace:
        """The named wires' values on one input, read from the activations.

        With `unnamed`, the other wires' too. With `signed=True`, signed ports are given as signed.
        """
        signed = take_signed(self.inputs, ports)
        batch, _ = self._doubles(one_input(inputs, ports))
        if len(batch) != 1:
            raise InputError(f"a trace is of one sample, not {len(batch)}; see `activations`")
        wires, outputs, table = _core.trace(self._handle, batch[0].tolist(), bool(unnamed), signed)
        ins, outs = (self.inputs, self.outputs) if signed else ((), ())
        return Trace(_traced_values(wires, outs + ins), _traced_values(outputs, outs), table)

    def activations(self, inputs: Any = None, /, **ports: Any) -> Array:
        """Every neuron's value after its ReLU, as [samples, neurons] or one sample's [neurons]."""
        batch, single = self._doubles(one_input(inputs, ports))
        result = np.empty((len(batch), self.stats.neurons))
        # A few samples do not repay laying the network out, and the runtime refuses a NaN.
        if len(batch) < 64 or not np.isfinite(batch).all():
            _core.activations(self._handle, batch, result, len(batch))
            return result[0] if single else result
        try:
            self._neuron_evaluator.run(batch, "f", result, handling="checked", threads=None)
        except SampleError:
            self._neuron_evaluator.run(batch, "f", result, handling="real", threads=None)
        return result

    @cached_property
    def _neuron_evaluator(self) -> _core.Evaluator:
        return _core.neuron_evaluator(self._handle)

    def _doubles(self, given: Any) -> tuple[Array, bool]:
        given = named_columns(self.inputs, given)
        if not isinstance(given, Mapping):
            return to_doubles(given, count_columns(self.inputs))
        given = {**self._cell_ports.left_at_reset(given), **given}
        batch, single = pack(self.inputs, given, strict=not self._handle.restores())
        return batch.astype(np.float64), single

    def key(self) -> dict[str, Any]:
        """The answer key, as `relucc key` writes it: neurons' roles, read-outs and edges."""
        return dict(json.loads(_core.answer_key(self._handle)))

    @cached_property
    def _wires(self) -> Wires:
        return Wires(self)

    def dataset(
        self,
        samples: int | None = None,
        *,
        inputs: Any = None,
        seed: int = 0,
        unnamed: bool = False,
        one_hot: bool = False,
        logits: bool = False,
    ) -> Dataset:
        """Inputs, outputs and each named wire's value, even where optimisation removed the wire.

        It has every valid input, or so many random `samples`, or the given `inputs`. With `one_hot`
        and `logits`, the inputs and outputs are one-hot, to suit a model that has those options.
        """
        return make_dataset(self, samples, inputs, seed, unnamed, one_hot, logits)

    def to_hooked(
        self,
        *,
        dtype: Any = None,
        mix: Literal["dense", "superposed"] | None = None,
        dimensions: int | None = None,
        seed: int = 0,
        one_hot: bool = False,
        logits: bool = False,
    ) -> HookedNetwork:
        """A PyTorch module with hook points, `run_with_cache` and `run_with_patch`.

        Patching needs a network that was compiled as `patchable`. With `mix`, the layers share a
        residual stream, in which each value has a dense direction that `seed` chooses. A "dense"
        stream keeps them orthogonal, and a "superposed" one has fewer `dimensions` than values.
        The other options are those of `to_torch`. A cell gives one step.
        """
        from ._named.hooked import make_hooked

        encoding = {"one_hot": one_hot, "logits": logits}
        return make_hooked(self, format_name(dtype), mix, dimensions, seed, **encoding)

    def view(self, path: PathLike, *, title: str | None = None) -> None:
        """Writes a page that shows circuit and network side by side; Graphviz for a .dot path."""
        file = Path(as_path(path))
        if file.suffix.lower() in (".dot", ".gv"):
            _core.write_file(file, _core.to_dot(self._handle))
        else:
            _core.write_file(file, _core.to_html(self._handle, title or file.stem))

    def patch(self, values: Mapping[str, Any] | None = None, /, **wires: Any) -> Network:
        """The network with named wires forced to values. It must be compiled as `patchable`."""
        return Network(_core.patch_network(self._handle, assignments(one_input(values, wires))))

    def scramble(
        self,
        seed: int = 0,
        *,
        dtype: Any = None,
        rescale: int = 3,
        split: float = 0.25,
        decoys: float = 0.25,
        off_kink: bool = False,
    ) -> Network:
        """The same function, with neurons permuted, rescaled, split and mixed with decoys.

        Scales run from 2^-rescale to 2^rescale. `split` and `decoys` are shares of the neurons.
        `off_kink` keeps every pre-activation away from zero on valid inputs.
        """
        handle = _core.scramble(
            self._handle,
            seed=seed,
            dtype=format_name(dtype),
            rescale=rescale,
            split=split,
            decoys=decoys,
            off_kink=off_kink,
        )
        return Network(handle)

    def __repr__(self) -> str:
        return (
            f"<Network ({list_ports(self.inputs)}) -> ({list_ports(self.outputs)}), "
            f"{self.stats.neurons} neurons, depth {self.stats.depth}>"
        )

    def _repr_html_(self) -> str:
        return _notebook.display(self._handle, repr(self), self.stats)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._handle.serialize(),)


def _write_or_return(path: PathLike | None, model: bytes) -> bytes | None:
    if path is None:
        return model
    _core.write_file(as_path(path), model)
    return None


def _handling(real: bool, round: bool) -> str:
    if real and round:
        raise InputError("give real or round, not both")
    return "real" if real else "round" if round else "checked"


def _unpickle(data: bytes) -> Network:
    return Network(_core.parse_network(data))


def compile(
    source: Source,
    *,
    gates: Literal["lean", "paper"] = "lean",
    optimize: Literal["size", "depth", "none"] = "size",
    layout: Literal["dag", "mlp"] = "dag",
    dtype: Any = None,
    restore: bool = False,
    patchable: bool = False,
    steps: int | None = None,
    top: str | None = None,
    parameters: Parameters | None = None,
    include: Paths | None = None,
    defines: Parameters | None = None,
    unknown: Literal["refuse", "zero"] = "refuse",
    fix: Mapping[str, Any] | None = None,
    simulate: bool = False,
) -> Network:
    """A network that equals the source on every valid input, or else an `InputError` saying why.

    The source is a `Circuit`, or what `read` takes. The options are those of `relucc compile`.
    `dtype` names the format to be exact in, or is NumPy's or PyTorch's type for it. The paper's
    gates are never optimised.
    """
    circuit = as_circuit(
        source,
        steps=steps,
        top=top,
        parameters=parameters,
        include=include,
        defines=defines,
        unknown=unknown,
        fix=fix,
        simulate=simulate,
    )
    with _progress.showing(circuit._name):
        handle = _core.compile(
            circuit._handle,
            gates=gates,
            optimize=optimize,
            layout=layout,
            dtype=format_name(dtype),
            restore=restore,
            patchable=patchable,
            signature=circuit._signature,
        )
    return Network(handle)
