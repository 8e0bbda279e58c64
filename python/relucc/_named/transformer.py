"""An exported Llama, with its wires by name. This needs PyTorch and transformers."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._errors import InputError
from .._imported.models import load
from .._layers import import_optional
from .._torch.checks import check_run
from .._values.numbers import shown
from .._values.ports import Array, pack, unpack
from .._values.types import Port, parse_type
from .hooked import as_tensors
from .hooks import Names, chosen_names
from .spaces import Space, axes
from .wires import Cache

if TYPE_CHECKING:
    import torch
else:
    torch = import_optional("torch", "torch")


def _read_json(folder: Path, name: str) -> Any:
    try:
        return json.loads((folder / name).read_bytes())
    except (OSError, ValueError):
        raise InputError(
            f"{folder} has no readable {name}, so it is not a folder that to_llama wrote; a GGUF "
            "file cannot be hooked"
        ) from None


class HookedLlama(torch.nn.Module):  # type: ignore[misc]
    """What `llama.to_hooked` gives. It takes and gives columns, as its network does.

    `model` is the LlamaForCausalLM, which reads the prompts and writes the answers.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        notes, self._key = _read_json(folder, "relucc.json"), _read_json(folder, "key.json")
        if notes["endless"]:
            raise InputError(
                "a step of a Turing machine reads earlier steps, so it cannot be run on its own "
                "inputs; use the folder's key.json with TransformerLens"
            )
        self._has_values = notes["tokens"] == "values"
        self.exact_in = tuple(notes["exact_in"])
        self._vocabulary = _read_json(folder, "tokenizer.json")["model"]["vocab"]
        network = load(folder / "relucc.network")
        self._wires = network._wires
        is_chain = self._key["period"] is not None
        self._answer_ports = network.inputs if is_chain else network.outputs
        transformers = import_optional("transformers", "transformers")
        self.model = transformers.LlamaForCausalLM.from_pretrained(folder, local_files_only=True)
        self.requires_grad_(False).eval()

    def _token_ports(self, ports: tuple[Port, ...]) -> list[Port]:
        """A port for each token."""
        if self._has_values:
            return list(ports)
        columns = sum(port.type.columns for port in ports)
        return [Port(str(column), parse_type("bit")) for column in range(columns)]

    def _batch(self, inputs: Any) -> tuple[Array, bool]:
        network = self._wires.network
        texts = [inputs] if isinstance(inputs, str) else inputs
        if not (isinstance(texts, (list, tuple)) and texts and isinstance(texts[0], str)):
            return network._doubles(inputs)
        ports = self._token_ports(network.inputs)
        rows = []
        for text in texts:
            *words, last = re.findall(r"=|[^ =]+" if self._has_values else r"(?s).", str(text)) or [
                ""
            ]
            if last != "=" or len(words) != len(ports) or not all(map(self._is_value, words)):
                raise InputError(f"a prompt is {len(ports)} values and then =, not {shown(text)}")
            rows.append([float(word) for word in words])
        columns = dict(zip((port.name for port in ports), np.array(rows).T, strict=True))
        return pack(ports, columns)[0].astype(np.float64), isinstance(inputs, str)

    def _is_value(self, token: str) -> bool:
        return bool(self._vocabulary.get(token, 0) > self._vocabulary["?"])

    def tokens(self, inputs: Any) -> torch.Tensor:
        """The prompts for those inputs, as token numbers of [samples, positions]."""
        batch, _ = self._batch(inputs)
        network, vocabulary = self._wires.network, self._vocabulary
        network.bare.run(batch)  # which refuses a value that its port does not hold
        numbers = {float(text): token for text, token in vocabulary.items() if self._is_value(text)}
        ports = self._token_ports(network.inputs)
        columns = [[vocabulary["<s>"]] * len(batch)]
        for name, values in unpack(ports, batch, False, signed=True).items():
            if unknown := set(values.tolist()) - numbers.keys():
                raise InputError(
                    f"the model has no token for {unknown.pop()}, in the port {name!r}"
                )
            columns.append([numbers[value] for value in values.tolist()])
        columns.append([vocabulary["="]] * len(batch))
        return torch.tensor(columns, dtype=torch.int64, device=self.model.device).T

    @contextlib.contextmanager
    def _watching(self, values: Array, forced: Mapping[int, Array]) -> Iterator[None]:
        """Forces some neurons at the `=`, and then writes every neuron's value into `values`."""
        first, position = self._wires.inputs, self._key["position"]
        units: dict[int, dict[int, int]] = {}
        for value, about in enumerate(self._key["neurons"], first):
            units.setdefault(about["layer"], {})[value] = about["unit"]

        def visit(places: dict[int, int], tensor: torch.Tensor) -> torch.Tensor:
            tensor = tensor.clone()
            for value in places.keys() & forced.keys():
                tensor[:, position, places[value]] = torch.tensor(forced[value]).to(tensor)
            found = tensor[:, position, list(places.values())]
            values[:, list(places)] = found.detach().double().cpu().numpy()
            return tensor

        with contextlib.ExitStack() as stack:
            for layer, places in units.items():
                down = self.model.model.layers[layer].mlp.down_proj
                handle = down.register_forward_pre_hook(
                    lambda _, given, places=places: visit(places, given[0])
                )
                stack.callback(handle.remove)
            yield

    def _run(self, inputs: Any, patch: Any) -> tuple[torch.Tensor, Array, bool]:
        """The outputs, the network's [samples, values], and whether there was a single sample."""
        wires = self._wires
        batch, is_single = self._batch(inputs)
        tokens = self.tokens(batch)
        forced = {
            holder.value: holder.scale * to + holder.offset
            for column, to in wires.forced_columns(patch, len(batch)).items()
            for holder in wires.own_neurons[column]
        }
        values = np.zeros((len(batch), len(wires.in_layer_order)))
        values[:, : wires.inputs] = batch
        check_run(True, self.exact_in, (), self.model.lm_head.weight)
        written = np.zeros((len(self._key["answer"]), len(batch)), np.int64)
        past = None
        for place in range(len(written) if len(batch) else 0):
            with self._watching(values, forced) if place == 0 else contextlib.nullcontext():
                result = self.model(tokens, past_key_values=past, use_cache=True, logits_to_keep=1)
            tokens, past = result.logits.argmax(-1), result.past_key_values
            written[place] = tokens[:, 0].cpu().numpy()
        outputs = torch.tensor(self._answer_columns(written)).to(self.model.lm_head.weight)
        return outputs[0] if is_single else outputs, values, is_single

    def _answer_columns(self, written: Array) -> Array:
        texts = {token: text for text, token in self._vocabulary.items()}
        if wrong := [texts[each] for each in np.unique(written) if not self._is_value(texts[each])]:
            raise InputError(f"the model wrote {wrong[0]!r} for a value; its weights have changed")
        ports = self._token_ports(self._answer_ports)
        values = {
            port.name: np.array([float(texts[token]) for token in row])
            for port, row in zip(ports, written.tolist(), strict=True)
        }
        return pack(ports, values)[0].astype(np.float64)

    def forward(self, inputs: Any) -> torch.Tensor:
        return self._run(inputs, {})[0]

    def run_with_patch(self, inputs: Any, values: Mapping[str, Any]) -> torch.Tensor:
        """The outputs with those wires forced, each to one value or to a value for each sample."""
        return self._run(inputs, values)[0]

    def run_with_cache(
        self,
        inputs: Any,
        names_filter: Names | None = None,
        *,
        patch: Mapping[str, Any] | None = None,
    ) -> tuple[torch.Tensor, dict[str, Any]]:
        """The outputs, and each named wire's value for each sample, read from the MLPs at the `=`.

        `names_filter` chooses other wires. `patch` forces wires for this run.
        """
        names = self._wires.readable(unnamed=names_filter is not None)
        if names_filter is not None:
            names = chosen_names(names_filter, names)
        outputs, values, is_single = self._run(inputs, {} if patch is None else patch)
        found = as_tensors(self._wires.read(values, names), is_single, outputs.device)
        return outputs, Cache(found, self._wires)

    def _space(self, at: str | None) -> Space:
        """Where the network's values lie at the `=`, under TransformerLens's name for a tensor."""
        config = self.model.config
        found = re.fullmatch(r"blocks\.(\d+)\.(hook_resid_post|mlp\.hook_post)", str(at))
        if not found or (layer := int(found[1])) >= config.num_hidden_layers:
            raise InputError(
                "at must be blocks.L.hook_resid_post or blocks.L.mlp.hook_post, for a layer L "
                f"below {config.num_hidden_layers}, not {shown(at)}"
            )
        values = list(enumerate(self._key["inputs"] + self._key["neurons"]))
        if found[2] == "mlp.hook_post":
            neurons = values[self._wires.inputs :]
            units = {value: about["unit"] for value, about in neurons if about["layer"] == layer}
            return axes(config.intermediate_size, units)
        columns = {
            value: about["column"]
            for value, about in values
            if about["layer"] <= layer <= about["last_layer"]
        }
        return axes(config.hidden_size, columns)
