"""Networks on numbers, called from Python beside SciPy: their outputs, and all their neurons."""

import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from common import ROOT, argument_parser, print_table
from peers.__main__ import Array, Evaluate, Layers, best_rate, read_layers, scipy_layers

SAMPLES = 32768
# Module, function, how many values an element may have, and the lengths of the lists.
PROGRAMS = (("sorting", "builtin_sort", 256, [16]), ("edit_distance", "edit_distance", 4, [8, 8]))


def with_scipy(layers: Layers, of_neurons: bool) -> Callable[[int], Evaluate]:
    """In float32, and then to rows of float64, as relucc gives them."""
    *hidden, (_, last, last_bias) = scipy_layers(layers, "float32")
    neurons = layers.places[layers.inputs :]

    def for_batch(batch: int) -> Evaluate:
        values = np.zeros((layers.values, batch), np.float32)
        zeros = np.zeros(batch, np.float32)

        def evaluate(samples: Array) -> Array:
            values[: layers.inputs] = samples.T
            for rows, matrix, bias in hidden:
                sums = matrix @ values
                sums += bias
                np.maximum(sums, zeros, out=values[rows])
            columns = values[neurons] if of_neurons else last @ values + last_bias
            return np.ascontiguousarray(columns.T, np.float64)

        return evaluate

    return for_batch


def row(module: str, name: str, values: int, lengths: list[int], path: Path) -> list[str]:
    import relucc

    function = getattr(import_module(module), name)
    net: Any = relucc.compile(relucc.program(function, *([range(values)] * n for n in lengths)))
    net.save(path)
    inputs = np.random.default_rng(1).integers(0, values, (SAMPLES, sum(lengths)))

    def compare(ours: Evaluate, of_neurons: bool) -> list[str]:
        expected = ours(inputs)
        rate, _ = best_rate(lambda _batch: ours, inputs, expected, 1024)
        peer, _ = best_rate(with_scipy(read_layers(path), of_neurons), inputs, expected, 1024)
        return [f"{rate / 1e3:,.0f}", f"{peer / 1e3:,.0f}", f"{rate / peer:.1f}"]

    outputs = compare(lambda batch: net.run(batch, threads=1), False)
    return [f"`{name}`", f"{net.stats.neurons:,}", *outputs, *compare(net.activations, True)]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    sys.path[:0] = [str(build / "python"), str(ROOT / "tests/python/programs/cases")]
    print("Thousands of samples a second of CPU time:\n")
    header = ["Function", "Neurons", "Outputs", "SciPy", "Ratio", "`activations`", "SciPy", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (row(*each, Path(folder) / "net.safetensors") for each in PROGRAMS))


if __name__ == "__main__":
    main()
