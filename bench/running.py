"""Samples a second: the runtime beside general sparse libraries and bit-parallel simulation."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from common import ROOT, argument_parser, corpus, measure, print_table, program, stats

CIRCUITS = ("sin", "multiplier", "mem_ctrl", "div")
SAMPLES = 16384
# Column, module, number format: None for the one that the runtime uses.
PEERS = (
    ("SciPy", "scipy", "float32"),
    ("GraphBLAS", "graphblas", "float32"),
    ("PyTorch", "torch", "float32"),
    ("ONNX Runtime", "onnxruntime", "float32"),
    ("SciPy, same lanes", "scipy", None),
)


@dataclass(frozen=True)
class Result:
    ours: dict[str, Any]
    # The best rate of each peer that is installed, and the batch size that gave it.
    peers: dict[str, tuple[float, int]]

    def lead_over(self, *columns: str) -> float | None:
        if not all(column in self.peers for column in columns):
            return None
        return float(self.ours["one_by_cpu"]) / max(self.peers[column][0] for column in columns)


def run_circuit(build: Path, name: str, goal: str, folder: Path) -> Result:
    source, network = corpus() / "epfl" / f"{name}.aig", folder / "net.safetensors"
    inputs, outputs = folder / "inputs.npy", folder / "outputs.npy"
    measure(program(build), "compile", source, "--optimize", goal, "-o", network)
    measure(program(build), "export", network, "-o", network.with_suffix(".onnx"))
    shape = (SAMPLES, stats(build, network)["inputs"])
    np.save(inputs, np.random.default_rng(1).integers(0, 2, shape, np.uint8))
    measure(program(build), "run", network, "--input", inputs, "--output", outputs)
    ours = json.loads(measure(program(build, "bench/throughput"), network, source).output)
    peers = {}
    for column, module, dtype in PEERS:
        command = (sys.executable, ROOT / "bench" / "peers", module, dtype or ours["lanes"])
        if best := json.loads(measure(*command, network, inputs, outputs).output):
            peers[column] = tuple(best)
    return Result(ours, peers)


def rate_row(name: str, result: Result) -> list[str]:
    cells = [f"{result.ours[key] / 1e3:,.0f}" for key in ("one_by_cpu", "in_lanes", "ceiling")]
    for column, _, _ in PEERS:
        best = result.peers.get(column)
        cells.append(f"{best[0] / 1e3:,.1f} ({best[1]})" if best else "not installed")
    return [name, result.ours["lanes"], *cells]


def ratio_row(label: str, ratios: list[float | None]) -> list[str]:
    known = [ratio for ratio in ratios if ratio is not None]
    if len(known) < len(ratios):
        return [label, *["not measured"] * (len(ratios) + 1)]
    return [label, *(f"{x:.{2 if x < 10 else 0}f}" for x in (*known, geometric_mean(known)))]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--optimize", default="size", choices=("size", "depth", "none"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = [
            run_circuit(arguments.build, name, arguments.optimize, Path(folder))
            for name in CIRCUITS
        ]
    kernel = results[0].ours["target"]
    print(f"Thousands of samples a second on one thread ({kernel}); batch size in brackets:\n")
    print_table(
        ["Circuit", "Lanes", "relucc", "No planes", "Ceiling", *(column for column, _, _ in PEERS)],
        map(rate_row, CIRCUITS, results),
    )
    ratios: dict[str, Callable[[Result], float | None]] = {
        "relucc / faster of SciPy and GraphBLAS": lambda r: r.lead_over("SciPy", "GraphBLAS"),
        "relucc / PyTorch": lambda r: r.lead_over("PyTorch"),
        "relucc / ONNX Runtime": lambda r: r.lead_over("ONNX Runtime"),
        "relucc / SciPy, same lanes": lambda r: r.lead_over("SciPy, same lanes"),
        "relucc / no planes": lambda r: r.ours["one_by_cpu"] / r.ours["in_lanes"],
        "2 threads / 1 thread": lambda r: r.ours["gain"],
        "Ceiling / relucc": lambda r: r.ours["ceiling"] / r.ours["one_by_cpu"],
    }
    print_table(
        ["Ratio", *CIRCUITS, "Geometric mean"],
        (ratio_row(label, list(map(ratio, results))) for label, ratio in ratios.items()),
    )


if __name__ == "__main__":
    main()
