"""Samples a second: the runtime beside general sparse libraries and the source's own logic."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from common import ROOT, abc, argument_parser, corpus, measure, print_table, program, stats

CIRCUITS = ("sin", "multiplier", "mem_ctrl", "div")
SAMPLES = 16384
# Column, module, number format: None for the one that the runtime uses.
PEERS = (
    ("SciPy", "scipy", "float32"),
    ("GraphBLAS", "graphblas", "float32"),
    ("PyTorch", "torch", "float32"),
    ("relucc's PyTorch module", "relucc", "float32"),
    ("ONNX Runtime", "onnxruntime", "float32"),
    ("SciPy, same lanes", "scipy", None),
)
OURS = {
    "rows": "rows",
    "packed": "packed",
    "avx2": "packed, AVX2",
    "interpreter": "packed, interpreter",
}


@dataclass(frozen=True)
class Result:
    # What bench/throughput says of the network, and of the one that has a neuron for each gate.
    ours: dict[str, Any]
    unmapped: dict[str, Any]
    # The best rate of each peer that is installed, and the batch size that gave it.
    peers: dict[str, tuple[float, int]]

    def sparse(self) -> float:
        return max(self.peers["SciPy"][0], self.peers["GraphBLAS"][0])

    def repaid_at(self) -> float:
        saving = 1 / self.ours["unprepared"] - 1 / self.ours["prepared"]
        return float(self.ours["preparing"] / saving)


def table_of(cubes: list[str]) -> int:
    """BLIF lists where a function is 1, or where it is 0: "1-0 1" has the first input 1."""
    table = 0
    for cube in cubes:
        points = 0xFF
        for value, ones in zip(cube[:-2], (0xAA, 0xCC, 0xF0), strict=False):
            points &= {"1": ones, "0": ~ones, "-": 0xFF}[value]
        table |= points
    return table ^ (0xFF if cubes and cubes[0].endswith("0") else 0)


def write_gates(source: Path, path: Path) -> None:
    """Has ABC map the source into functions of three inputs, and numbers their signals."""
    blif = path.with_suffix(".blif")
    measure(abc(), "-c", f"read {source}; dc2; dch; if -K 3 -a; write_blif {blif}")
    statements = [each.splitlines() for each in blif.read_text().replace("\\\n", "").split("\n.")]
    inputs, outputs = (
        next(lines[0].split()[1:] for lines in statements if lines[0].startswith(word))
        for word in ("inputs", "outputs")
    )
    nodes = {name: node for node, name in enumerate(inputs, 1)}
    covers = {
        names[-1]: (names[:-1], cubes)
        for head, *cubes in statements
        if head.startswith("names") and (names := head.split()[1:])
    }
    gates = []
    for name in TopologicalSorter({name: each[0] for name, each in covers.items()}).static_order():
        if name in covers:
            fanins, cubes = covers[name]
            gates.append([table_of(cubes), *(nodes[each] for each in fanins), 0, 0, 0][:4])
            nodes[name] = len(nodes) + 1
    numbers = [len(gates), *(each for gate in gates for each in gate), *map(nodes.get, outputs)]
    path.write_text(" ".join(map(str, numbers)))


def run_circuit(build: Path, name: str, goal: str, folder: Path) -> Result:
    source, network = corpus() / "epfl" / f"{name}.aig", folder / "net.safetensors"
    inputs, outputs, gates = folder / "inputs.npy", folder / "outputs.npy", folder / "gates"
    throughput = program(build, "bench/throughput")
    measure(program(build), "compile", source, "--optimize", "none", "-o", folder / "none")
    measure(program(build), "compile", source, "--optimize", goal, "-o", network)
    measure(program(build), "export", network, "-o", network.with_suffix(".onnx"))
    shape = (SAMPLES, stats(build, network)["inputs"])
    np.save(inputs, np.random.default_rng(1).integers(0, 2, shape, np.uint8))
    measure(program(build), "run", network, "--input", inputs, "--output", outputs)
    write_gates(source, gates)
    unmapped = json.loads(measure(throughput, folder / "none").output)
    ours = json.loads(measure(throughput, network, gates).output)
    peers = {}
    for column, module, dtype in PEERS:
        command = (sys.executable, ROOT / "bench" / "peers", module, dtype or ours["lanes"])
        if best := json.loads(measure(*command, network, inputs, outputs).output):
            peers[column] = tuple(best)
    return Result(ours, unmapped, peers)


def cells(results: list[Result], cell: Callable[[Result], str]) -> list[str]:
    try:
        return [cell(result) for result in results]
    except KeyError:
        return ["not measured"] * len(results)


def thousands(rate: float, batch: int | None = None) -> str:
    return f"{rate / 1e3:,.{0 if rate >= 1e6 else 1}f}" + (f" ({batch})" if batch else "")


def rate_rows(results: list[Result]) -> list[list[str]]:
    def ours(key: str) -> Callable[[Result], str]:
        return lambda r: thousands(*r.ours[key][:2])

    def peer(column: str) -> Callable[[Result], str]:
        return lambda r: thousands(*r.peers[column])

    rows: dict[str, Callable[[Result], str]] = {
        "Ceiling": lambda r: thousands(r.ours["ceiling"]),
        **{f"relucc, {label}": ours(key) for key, label in OURS.items()},
        "relucc, rows, unprepared": lambda r: thousands(r.ours["unprepared"]),
        "relucc, rows, lanes": lambda r: f"{thousands(r.ours['in_lanes'])} ({r.ours['lanes']})",
        **{column: peer(column) for column, _, _ in PEERS},
    }
    return [[label, *cells(results, cell)] for label, cell in rows.items()]


def ratio_row(label: str, ratio: Callable[[Result], float], results: list[Result]) -> list[str]:
    try:
        known = [ratio(result) for result in results]
    except KeyError:
        return [label, *["not measured"] * (len(results) + 1)]
    return [label, *(f"{x:,.{2 if x < 10 else 0}f}" for x in (*known, geometric_mean(known)))]


RATIOS: dict[str, Callable[[Result], float]] = {
    "Rows / faster of SciPy and GraphBLAS": lambda r: r.ours["rows"][0] / r.sparse(),
    "The same, with 32,768 samples for relucc": lambda r: r.ours["rows"][2] / r.sparse(),
    "Packed / faster of SciPy and GraphBLAS": lambda r: r.ours["packed"][0] / r.sparse(),
    "The same, with 32,768 packed samples": lambda r: r.ours["packed"][2] / r.sparse(),
    "Packed / ceiling": lambda r: r.ours["packed"][0] / r.ours["ceiling"],
    "Mapped / unmapped, rows": lambda r: r.ours["rows"][0] / r.unmapped["rows"][0],
    "Mapped / unmapped, packed": lambda r: r.ours["packed"][0] / r.unmapped["packed"][0],
    "2 threads / 1 thread": lambda r: r.ours["gain"],
    "ONNX Runtime / SciPy": lambda r: r.peers["ONNX Runtime"][0] / r.peers["SciPy"][0],
    "relucc's PyTorch module / SciPy": lambda r: (
        r.peers["relucc's PyTorch module"][0] / r.peers["SciPy"][0]
    ),
    "Seconds to prepare machine code": lambda r: r.ours["preparing"],
    "Samples at which that is repaid": Result.repaid_at,
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--optimize", default="size", choices=("size", "depth", "none"))
    arguments = parser.parse_args()
    os.environ["PYTHONPATH"] = str(arguments.build / "python")
    with tempfile.TemporaryDirectory() as folder:
        results = [
            run_circuit(arguments.build, name, arguments.optimize, Path(folder))
            for name in CIRCUITS
        ]
    kernel = results[0].ours["target"]
    print(f"Thousands of samples a second on one thread ({kernel}); batch size in brackets:\n")
    print_table(["Program", *CIRCUITS], rate_rows(results))
    print_table(
        ["Figure", *CIRCUITS, "Geometric mean"],
        (ratio_row(label, ratio, results) for label, ratio in RATIOS.items()),
    )


if __name__ == "__main__":
    main()
