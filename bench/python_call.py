"""The time of a call from Python, beside the same batch evaluated from C++."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from common import argument_parser, corpus, measure, print_table, program

CIRCUITS = ("iscas85/c432.bench", "epfl/multiplier.aig", "epfl/div.aig", "bristol/aes_128.txt")
# The batch, and the way of timing it, are those of bench/throughput.cpp.
SAMPLES = 1 << 15
LEAST_SECONDS = 0.4
ROUNDS = 3


def python_seconds(network: Path) -> float:
    import relucc

    net = relucc.load(network)
    inputs = np.random.default_rng(1).integers(0, 2, (SAMPLES, net.stats.inputs), np.uint8)
    net.run(inputs, engine="native")
    times: list[float] = []
    while len(times) < 3 or sum(times) < LEAST_SECONDS:
        start = time.perf_counter()
        net.run(inputs, threads=1, engine="native")
        times.append(time.perf_counter() - start)
    return min(times)


def native_seconds(build: Path, network: Path) -> float:
    rates = json.loads(measure(program(build, "bench/throughput"), network).output)
    return SAMPLES / float(rates["by_wall_clock"])


def row(build: Path, name: str, network: Path) -> list[str]:
    measure(program(build), "compile", corpus() / name, "-o", network)
    # The two take turns, so that a busy moment does not fall on one alone.
    rounds = [(native_seconds(build, network), python_seconds(network)) for _ in range(ROUNDS)]
    native, python = map(min, zip(*rounds, strict=True))
    return [Path(name).stem, f"{native * 1e3:.2f}", f"{python * 1e3:.2f}", f"{python / native:.2f}"]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    sys.path.insert(0, str(build / "python"))
    print(f"Milliseconds for {SAMPLES:,} samples on one thread:\n")
    with tempfile.TemporaryDirectory() as folder:
        network = Path(folder) / "net.safetensors"
        rows = (row(build, name, network) for name in CIRCUITS)
        print_table(["Circuit", "C++", "Python", "Python / C++"], rows)


if __name__ == "__main__":
    main()
