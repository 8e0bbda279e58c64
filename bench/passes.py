"""Sizes of the mlp layout, and what `scramble --off-kink` does for gradients."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from common import argument_parser, corpus, measure, print_table, program, stats

LAYERED = ("epfl/adder.aig", "epfl/sin.aig", "epfl/multiplier.aig", "bristol/aes_128.txt")
DIFFERENTIATED = ("iscas85/c432.bench", "iscas85/c880.bench", "epfl/int2float.aig")
SAMPLES = 256


def layout_rows(build: Path, network: Path) -> Iterator[list[str]]:
    for name in LAYERED:
        row = [Path(name).stem]
        for optimize in ("none", "size"):
            for layout in ("dag", "mlp"):
                options = ("--optimize", optimize, "--layout", layout)
                measure(program(build), "compile", corpus() / name, "-o", network, *options)
                row.append(f"{stats(build, network)['neurons']:,}")
        yield row


def kinks_and_silent_inputs(build: Path, network: Path) -> list[str]:
    """On random bits: sums that are zero, and inputs with no gradient in any output.

    A ReLU's slope at zero counts as zero, as in PyTorch.
    """
    counts, tensors = stats(build, network), load_file(network)
    inputs, neurons = counts["inputs"], counts["neurons"]
    start, source, weight = tensors["row_start"], tensors["source"], tensors["weight"]
    values = np.zeros((inputs + len(start) - 1, SAMPLES))
    values[:inputs] = np.random.default_rng(0).integers(0, 2, (inputs, SAMPLES))
    slopes = np.zeros((*values.shape, inputs))
    slopes[:inputs] = np.eye(inputs)[:, None]
    kinks = 0
    for row, bias in enumerate(tensors["bias"]):
        terms = slice(start[row], start[row + 1])
        total = weight[terms] @ values[source[terms]] + bias
        passes = (total > 0) | (row >= neurons)
        kinks += int(np.sum(total == 0)) if row < neurons else 0
        values[inputs + row] = total * passes
        slopes[inputs + row] = np.tensordot(weight[terms], slopes[source[terms]], 1)
        slopes[inputs + row] *= passes[:, None]
    silent = np.mean(~slopes[inputs + neurons :].any(axis=0))
    return [f"{kinks / (neurons * SAMPLES):.0%}", f"{silent:.0%}"]


def gradient_rows(build: Path, network: Path) -> Iterator[list[str]]:
    for name in DIFFERENTIATED:
        measure(program(build), "compile", corpus() / name, "-o", network, "--optimize", "none")
        before = kinks_and_silent_inputs(build, network)
        measure(program(build), "scramble", network, "-o", network, "--off-kink")
        yield [Path(name).stem, *before, *kinks_and_silent_inputs(build, network)]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    with tempfile.TemporaryDirectory() as folder:
        network = Path(folder) / "net.safetensors"
        print_table(
            ("Neurons", "`none`, dag", "`none`, mlp", "`size`, dag", "`size`, mlp"),
            layout_rows(build, network),
        )
        print_table(
            ("Circuit", "On a kink", "No gradient", "On a kink, moved", "No gradient, moved"),
            gradient_rows(build, network),
        )


if __name__ == "__main__":
    main()
