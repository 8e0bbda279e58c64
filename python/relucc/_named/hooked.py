"""A network as a PyTorch module with hook points. This needs PyTorch."""

from __future__ import annotations

import copy
import difflib
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._errors import InputError
from .._layers import Matrix, import_optional, warn_unless_exact
from .._torch.checks import check_run, find_witnesses
from .._torch.modules import choose_format
from .._values.numbers import shown
from .._values.ports import Array, count_columns, to_doubles
from .blocks import Block, Mlp, ResidualBlock, SparseRows, WireHooks, linear, perceptron
from .dataset import one_hot_columns, to_one_hot
from .hooks import Hook, HookedRoot, HookPoint, Names, chosen_names
from .spaces import Space, axes, stream_space
from .stream import Precision, Stream, grid_of
from .wires import Cache, Wires

if TYPE_CHECKING:
    import torch

    from .._network import Network
else:
    torch = import_optional("torch", "torch")


def as_tensors(
    values: Mapping[str, Array], is_single: bool, device: torch.device
) -> dict[str, Any]:
    """Words of more than 63 bits stay Python integers."""
    tensors = {
        name: each if each.dtype == object else torch.tensor(each, device=device)
        for name, each in values.items()
    }
    return {name: each[0] for name, each in tensors.items()} if is_single else tensors


def _matrix(arrays: tuple[bytes, ...]) -> Matrix:
    types = (np.int64, np.int32, np.float64, np.float64)
    start, source, weight, bias = map(np.frombuffer, arrays, types)
    return Matrix((len(bias), int(source.max(initial=-1)) + 1), start, source, weight, bias)


def _check_logits(logits: Matrix, network: Network, precision: Precision) -> None:
    """Each logit is a whole number, and so is each of its terms."""
    types = [port.type for port in network.outputs for _ in range(port.type.columns)]
    sizes = np.array([1 if each.kind == "bits" else max(-each.low, each.high) for each in types])
    steps = np.array([2.0**-each.fraction for each in types])
    bounds = np.abs(logits.bias)
    rows = np.repeat(np.arange(len(bounds)), np.diff(logits.start))
    np.add.at(bounds, rows, np.abs(logits.weight) * np.maximum(sizes[logits.column], 1))
    numbers = np.unique(np.append(logits.weight * steps[logits.column], logits.bias))
    precision.need(Fraction(bounds.max(initial=0)), grid_of(map(Fraction, numbers.tolist())))


class HookedNetwork(HookedRoot):
    """What `Network.to_hooked` gives: a map from [samples, columns] to [samples, columns]."""

    def __init__(
        self, wires: Wires, stream: Stream | None, format: str | None, one_hot: bool, logits: bool
    ) -> None:
        super().__init__()
        self._wires, self._stream = wires, stream
        network = wires.network
        decoder = _matrix(_core.one_hot_rows(network._handle)) if one_hot else None
        encoder = _matrix(_core.logit_rows(network._handle)) if logits else None
        precision = stream.precision if stream else Precision(network.stats.exact_in)
        if stream:
            readers = [stream.reader(layer) for layer in range(1, len(wires.layers.ends) + 1)]
            writers = [stream.writer(values) for values in wires.by_layer]
        if encoder:
            _check_logits(encoder, network, precision)
        if stream and not precision.formats:
            raise stream.refusal("its sums would need more than the 53 bits of float64")
        self.exact_in = tuple(precision.formats)
        default = "float32" if "float32" in self.exact_in else "float64"
        format = choose_format(network._handle, format or default)
        if (stream or encoder) and format not in self.exact_in:
            advice = f"it is in {', '.join(self.exact_in)}" if self.exact_in else "nor in any other"
            raise InputError(f"this form of the network is not exact in {format}; {advice}")
        warn_unless_exact(format, self.exact_in)
        dtype = getattr(torch, format)

        self.from_one_hot = SparseRows(decoder, dtype) if decoder else None
        self.hook_input = HookPoint()
        if stream:
            self.embed = linear(writers[0], dtype)
            self.hook_embed = HookPoint()
            self.blocks = torch.nn.ModuleList(
                ResidualBlock(Mlp(perceptron(reader, dtype), linear(writer, dtype)))
                for reader, writer in zip(readers, writers[1:], strict=False)
            )
            self.unembed = perceptron(readers[-1], dtype)
        else:
            *hidden, last = (SparseRows(each, dtype) for each in wires.layers.matrices(True))
            self.blocks = torch.nn.ModuleList(Block(Mlp(rows)) for rows in hidden)
            self.unembed = last
        self.to_logits = SparseRows(encoder, dtype) if encoder else None
        self.wires = WireHooks(wires)
        self.in_features = one_hot_columns(network.inputs) if one_hot else wires.inputs
        self.out_features = encoder.shape[0] if encoder else count_columns(network.outputs)
        self.dimensions = stream.dimensions if stream else None
        self._name_hook_points()
        flat = [each.double().flatten().numpy() for each in self._weights()]
        self._witnesses = find_witnesses((each, np.arange(len(each))) for each in flat)

    def _weights(self) -> list[torch.Tensor]:
        return [
            tensor
            for part in self.children()
            if part is not self.wires
            for module in part.modules()
            if isinstance(module, (SparseRows, torch.nn.Linear))
            for tensor in (module.weight, module.bias)
        ]

    def _batch(self, inputs: Any) -> tuple[torch.Tensor, bool]:
        """[samples, columns] in the module's format, and whether it was a single sample."""
        like = next(each for each in self.unembed.state_dict().values() if each.is_floating_point())
        if not isinstance(inputs, torch.Tensor):
            network = self._wires.network
            if self.from_one_hot is None:
                batch, is_single = network._doubles(inputs)
            elif isinstance(inputs, Mapping):
                batch, is_single = network._doubles(inputs)
                batch = to_one_hot(network.inputs, batch, np.float64)
            else:
                batch, is_single = to_doubles(inputs, self.in_features)
            return torch.tensor(batch).to(like), is_single
        if inputs.dim() not in (1, 2) or inputs.shape[-1] != self.in_features:
            raise InputError(
                f"expected a tensor of shape [samples, {self.in_features}], or "
                f"[{self.in_features}] for one sample, not {list(inputs.shape)}"
            )
        # A copy, since a hook may write in place.
        return torch.atleast_2d(inputs).to(like.dtype, copy=True), inputs.dim() == 1

    def forward(self, inputs: Any) -> torch.Tensor:
        batch, is_single = self._batch(inputs)
        check_run(self._stream is not None, self.exact_in, self._witnesses, *self._weights())
        columns = self.hook_input(
            batch if self.from_one_hot is None else self.from_one_hot(batch.T)
        )
        outputs = self._run_stream(columns) if self._stream else self._run_layers(columns)
        if self.to_logits is not None:
            outputs = self.to_logits(outputs.T)
        return outputs[0] if is_single else outputs

    def _run_layers(self, columns: torch.Tensor) -> torch.Tensor:
        values = columns.new_zeros(len(self._wires.in_layer_order), len(columns))
        end = self._wires.inputs
        values[:end] = columns.T
        for layer, block in enumerate(self.blocks, 1):
            neurons = block(values, self.wires.of_layer(layer))
            first, end = end, end + neurons.shape[1]
            values[first:end] = neurons.T
        return self.unembed(values)

    def _run_stream(self, columns: torch.Tensor) -> torch.Tensor:
        stream = self.hook_embed(self.embed(columns))
        for layer, block in enumerate(self.blocks, 1):
            stream = block(stream, self.wires.of_layer(layer))
        return self.unembed(stream)

    def _points_named(self, name: str) -> list[HookPoint]:
        if name in self.hook_dict:
            return [self.hook_dict[name]]
        self._refuse_if_like_a_hook_point(name)
        return self.wires.points[self._wires.find_forcible(name)["name"]]

    def _refuse_if_like_a_hook_point(self, name: str) -> None:
        if name not in self._wires.entries and name.startswith(("blocks.", "wires.", "hook_")):
            near = difflib.get_close_matches(name, self.hook_dict, 1, 0)
            raise InputError(f"no hook point is named {shown(name)}; the nearest is {near[0]!r}")

    def _forcing(self, values: Any, samples: int) -> list[tuple[Names, Hook]]:
        return [
            (self.wires.points[wire][column].name, lambda _, hook, to=to: torch.tensor(to))
            for (wire, column), to in self._wires.forced_columns(values, samples).items()
        ]

    def run_with_patch(self, inputs: Any, values: Mapping[str, Any]) -> torch.Tensor:
        """The outputs with those wires forced, each to one value or to a value for each sample."""
        batch, is_single = self._batch(inputs)
        hooks = self._forcing(values, len(batch))
        return self.run_with_hooks(batch[0] if is_single else batch, hooks)

    def run_with_cache(
        self,
        inputs: Any,
        names_filter: Names | None = None,
        *,
        patch: Mapping[str, Any] | None = None,
    ) -> tuple[torch.Tensor, dict[str, Any]]:
        """The outputs, and each named wire's value for each sample, read from the activations.

        `names_filter` chooses other wires, or hook points: by one name, a list, or a function of
        the name. `patch` forces wires for this run.
        """
        wires = self._wires
        names = wires.readable(unnamed=names_filter is not None)
        if names_filter is not None:
            names = chosen_names(names_filter, [*names, *self.hook_dict])
        read = [name for name in names if name in wires.entries or name not in self.hook_dict]
        for name in read:
            self._refuse_if_like_a_hook_point(name)
            wires.find_readable(name)
        layers = [self.hook_input.name, *(block.mlp.hook_post.name for block in self.blocks)]
        kept: dict[str, torch.Tensor] = {}

        def keep(tensor: torch.Tensor, hook: HookPoint) -> None:
            kept[hook.name] = tensor.detach().clone()

        batch, is_single = self._batch(inputs)
        hooks = self._forcing({} if patch is None else patch, len(batch))
        hooks.append(({*(layers if read else ()), *names} & self.hook_dict.keys(), keep))
        outputs = self.run_with_hooks(batch[0] if is_single else batch, hooks)
        found = {name: tensor[0] if is_single else tensor for name, tensor in kept.items()}
        if read:
            values = np.empty((len(batch), len(wires.in_layer_order)))
            layered = torch.cat([kept[name] for name in layers], 1)
            values[:, wires.in_layer_order] = layered.double().cpu().numpy()
            found |= as_tensors(wires.read(values, read), is_single, outputs.device)
        return outputs, Cache({name: found[name] for name in names}, wires)

    def _stream_hooks(self) -> list[str]:
        """The name of the stream after each layer, where the inputs are layer 0."""
        return [self.hook_embed.name, *(block.hook_resid_post.name for block in self.blocks)]

    def _space(self, at: str | None) -> Space | None:
        """Where the network's values lie in the tensor of a hook point."""
        if at is None:
            layers = range(len(self.blocks) + 1)
            return stream_space(self._stream, layers) if self._stream else None
        point = self.hook_dict.get(str(at))
        if point is None:
            self._refuse_if_like_a_hook_point(str(at))
        part = str(at).rpartition(".")[2] if point and point.wire is None else ""
        layer = point.layer() + 1 if point and at.startswith("blocks.") else 0
        if part in ("hook_input", "hook_post"):
            values = self._wires.by_layer[layer]
            return axes(len(values), {value: place for place, value in enumerate(values)})
        if self._stream and part not in ("", "hook_pre"):
            first = layer if part == "hook_mlp_out" else 0
            return stream_space(self._stream, range(first, layer + (part != "hook_resid_pre")))
        raise InputError(
            f"at must name a hook point of the inputs, the stream or neurons after their ReLU, "
            f"not {shown(at)}"
        )

    def key(self) -> dict[str, Any]:
        """The network's answer key. A mixed module's also has each wire's directions."""
        key = copy.deepcopy(self._wires.key)
        if (stream := self._stream) is not None:
            key["dimensions"] = stream.dimensions
            key["directions"] = [
                stream.direction(value).tolist() for value in range(len(stream.features))
            ]
            hooks = self._stream_hooks()
            for wire in key["wires"]:
                wire["directions"] = [
                    readout and _directions(stream, hooks, (wire["name"], column), readout)
                    for column, readout in enumerate(wire["readout"])
                ]
        return key


def _directions(
    stream: Stream, hooks: list[str], column: tuple[str, int], readout: dict[str, Any]
) -> dict[str, Any]:
    wires = stream.wires
    terms, bias = wires.expanded(readout)
    hook = hooks[max(map(wires.layer_of, terms), default=0)]
    entry: dict[str, Any] = {"hook": hook, "read": None, "bias": None, "write": None}
    if (read := stream_space(stream, range(len(hooks))).reader(terms)) is not None:
        entry["read"] = read.tolist()
        entry["bias"] = bias + sum(weight * stream.offset(value) for value, weight in terms.items())
    if own := wires.own_neurons.get(column):
        write = np.sum([each.scale * stream.direction(each.value) for each in own], axis=0)
        entry["write"] = write.tolist()
    return entry


def make_hooked(
    network: Network, format: str | None, mix: Any, dimensions: Any, seed: Any, **encoding: bool
) -> HookedNetwork:
    if mix not in (None, "dense", "superposed"):
        raise InputError(f'mix must be "dense", "superposed" or None, not {shown(mix)}')
    if mix is None and dimensions is not None:
        raise InputError('dimensions are for a stream; give mix="dense" or mix="superposed" too')
    wires = network._wires
    return HookedNetwork(wires, mix and Stream(wires, mix, dimensions, seed), format, **encoding)
