"""Samples a second: the runtime beside general sparse libraries and bit-parallel simulation."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from common import argument_parser, corpus, measure, print_table, program, stats

CIRCUITS = ("sin", "multiplier", "mem_ctrl", "div")
SAMPLES = 16384
# Column, module, number format.
PEERS = (
    ("SciPy", "scipy", "float32"),
    ("GraphBLAS", "graphblas", "float32"),
    ("PyTorch", "torch", "float32"),
    ("ONNX Runtime", "onnxruntime", "float32"),
    ("SciPy int8", "scipy", "int8"),
)


@dataclass(frozen=True)
class Result:
    ours: dict[str, Any]
    # The best rate of each peer that is installed, and the batch size that gave it.
    peers: dict[str, tuple[float, int]]

    def lead_over(self, *columns: str) -> float | None:
        if not all(column in self.peers for column in columns):
            return None
        return float(self.ours["one"]) / max(self.peers[column][0] for column in columns)


def run_circuit(build: Path, name: str, folder: Path) -> Result:
    source, network = corpus() / "epfl" / f"{name}.aig", folder / "net.safetensors"
    inputs, outputs = folder / "inputs.npy", folder / "outputs.npy"
    measure(program(build), "compile", source, "--optimize", "none", "-o", network)
    measure(program(build), "export", network, "-o", network.with_suffix(".onnx"))
    shape = (SAMPLES, stats(build, network)["inputs"])
    np.save(inputs, np.random.default_rng(1).integers(0, 2, shape, np.uint8))
    measure(program(build), "run", network, "--input", inputs, "--output", outputs)
    peers = {}
    for column, module, dtype in PEERS:
        python = os.environ.get("RELUCC_TORCH_PYTHON") if module == "torch" else None
        command = (python or sys.executable, Path(__file__).with_name("peers"), module, dtype)
        if best := json.loads(measure(*command, network, inputs, outputs).output):
            peers[column] = tuple(best)
    ours = measure(program(build, "bench/throughput"), network, source)
    return Result(json.loads(ours.output), peers)


def rate_row(name: str, result: Result) -> list[str]:
    cells = [f"{result.ours[key] / 1e3:,.0f}" for key in ("one", "two", "ceiling")]
    for column, _, _ in PEERS:
        best = result.peers.get(column)
        cells.append(f"{best[0] / 1e3:,.1f} ({best[1]})" if best else "not installed")
    return [name, *cells]


def ratio_row(label: str, ratios: list[float | None]) -> list[str]:
    known = [ratio for ratio in ratios if ratio is not None]
    if len(known) < len(ratios):
        return [label, *["not measured"] * (len(ratios) + 1)]
    return [label, *(f"{x:.{2 if x < 10 else 0}f}" for x in (*known, geometric_mean(known)))]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    with tempfile.TemporaryDirectory() as folder:
        results = [run_circuit(build, name, Path(folder)) for name in CIRCUITS]
    kernel = "{lanes} lanes, {target}".format(**results[0].ours)
    print(f"Thousands of samples a second ({kernel}), with each peer's best batch size:\n")
    print_table(
        ["Circuit", "1 thread", "2 threads", "Ceiling", *(column for column, _, _ in PEERS)],
        map(rate_row, CIRCUITS, results),
    )
    ratios: dict[str, Callable[[Result], float | None]] = {
        "1 thread / faster of SciPy and GraphBLAS": lambda r: r.lead_over("SciPy", "GraphBLAS"),
        "1 thread / PyTorch": lambda r: r.lead_over("PyTorch"),
        "1 thread / ONNX Runtime": lambda r: r.lead_over("ONNX Runtime"),
        "1 thread / SciPy int8": lambda r: r.lead_over("SciPy int8"),
        "2 threads / 1 thread": lambda r: r.ours["two"] / r.ours["one"],
        "Ceiling / 1 thread": lambda r: r.ours["ceiling"] / r.ours["one"],
    }
    print_table(
        ["Ratio", *CIRCUITS, "Geometric mean"],
        (ratio_row(label, list(map(ratio, results))) for label, ratio in ratios.items()),
    )


if __name__ == "__main__":
    main()
