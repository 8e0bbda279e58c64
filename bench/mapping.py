"""Mapping: the size of the EPFL networks and others, the time it takes, and how fast they run."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from common import abc, argument_parser, corpus, measure, print_table, program, stats

MODES = ("size", "depth")
COUNTS = ("neurons", "depth", "nonzeros")
COLUMNS = [f"{mode}: {count}" for mode in MODES for count in ("neurons", "depth", "non-zeros")]
ENGINES = {"in_lanes": "in lanes", "prepared": "as machine code"}
OTHERS = (
    "bristol/aes_128.txt",
    "bristol/sha256.txt",
    "bristol/mult64.txt",
    "bristol/FP-add.txt",
    "iscas85/c7552.bench",
    "pla/9sym.pla",
    "pla/opa.pla",
    "truth/ex08.truth",
    "truth/ex16.truth",
)


class Aig:
    """A binary AIGER file with no latches."""

    def __init__(self, path: Path) -> None:
        header, rest = path.read_bytes().split(b"\n", 1)
        self.inputs, _, outputs, ands = map(int, header.split()[2:6])
        *lines, body = rest.split(b"\n", outputs)
        self.outputs = [int(line) for line in lines]
        deltas = self.numbers(body)
        self.gates: list[tuple[int, int]] = []
        for gate in range(ands):
            first = 2 * (self.inputs + 1 + gate) - next(deltas)
            self.gates.append((first, first - next(deltas)))

    @staticmethod
    def numbers(body: bytes) -> Iterator[int]:
        number = shift = 0
        for byte in body:
            number |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                yield number
                number = shift = 0

    def levels(self) -> int:
        levels = [0] * (self.inputs + 1)
        for first, second in self.gates:
            levels.append(1 + max(levels[first // 2], levels[second // 2]))
        return max(levels[output // 2] for output in self.outputs)

    def write_copies(self, copies: int, path: Path) -> None:
        """Writes that many copies side by side, each with inputs of its own, as ASCII AIGER."""
        variables = self.inputs + len(self.gates)
        offsets = [2 * variables * copy for copy in range(copies)]
        sizes = (variables, self.inputs, 0, len(self.outputs), len(self.gates))
        with path.open("w") as file:
            print("aag", *(copies * size for size in sizes), file=file)
            for literals in (range(2, 2 * self.inputs + 2, 2), self.outputs):
                for offset in offsets:
                    file.writelines(f"{literal + offset}\n" for literal in literals)
            for offset in offsets:
                file.writelines(
                    f"{2 * variable + offset} {first + offset} {second + offset}\n"
                    for variable, (first, second) in enumerate(self.gates, self.inputs + 1)
                )


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.folder = folder
        self.network = folder / "network.safetensors"

    def compile(self, source: Path, *options: str) -> float:
        """Gives the seconds of CPU time."""
        relucc = program(self.build)
        return measure(relucc, "compile", source, "-o", self.network, *options).cpu_seconds

    def counts(self, source: Path, mode: str) -> list[int]:
        """Of a network that is proved, and exact in float32."""
        self.compile(source, "--optimize", mode)
        measure(program(self.build), "verify", self.network, source, "--prove")
        facts: dict[str, Any] = stats(self.build, self.network)
        if "float32" not in facts["exact_in"]:
            sys.exit(f"the network of {source} is not exact in float32")
        return [facts[count] for count in COUNTS]

    def neurons(self, source: Path, mode: str) -> int:
        self.compile(source, "--optimize", mode)
        return int(stats(self.build, self.network)["neurons"])

    def int8_rates(self, source: Path, mode: str) -> dict[str, float]:
        self.compile(source, "--optimize", mode, "--dtype", "int8")
        output = measure(program(self.build, "bench/throughput"), self.network).output
        return {key: float(json.loads(output)[key]) for key in ENGINES}


def epfl_rows(bench: Bench, sources: list[Path]) -> Iterator[list[str]]:
    ratios = []
    for source in sources:
        aig = Aig(source)
        ands, levels = len(aig.gates), aig.levels()
        counts = [count for mode in MODES for count in bench.counts(source, mode)]
        bases = (ands, levels, ands) * len(MODES)
        ratios.append([count / base for count, base in zip(counts, bases, strict=True)])
        yield [source.stem, *(f"{count:,}" for count in (ands, levels, *counts))]
    means = (f"{geometric_mean(column):.3f}" for column in zip(*ratios, strict=True))
    yield ["geometric mean, over ANDs or levels", "", "", *means]


def other_rows(bench: Bench) -> Iterator[list[str]]:
    for name in OTHERS:
        source = corpus() / name
        counts = [count for mode in MODES for count in bench.counts(source, mode)]
        yield [name, *(f"{count:,}" for count in (bench.neurons(source, "none"), *counts))]


def time_rows(bench: Bench, source: Path) -> Iterator[list[str]]:
    copies = bench.folder / "copies.aag"
    Aig(source).write_copies(10, copies)
    theirs = measure(abc(), "-c", f"read {source}; if -K 6").cpu_seconds
    yield [f"ABC, `if -K 6` on {source.stem}", f"{theirs:.1f}", ""]
    for mode in MODES:
        once, tenfold = (bench.compile(path, "--optimize", mode) for path in (source, copies))
        yield [f"`--optimize {mode}`", f"{once:.1f}", f"{tenfold:.1f}"]


def speed_rows(bench: Bench, sources: list[Path]) -> Iterator[list[str]]:
    rates = {
        source.stem: (bench.int8_rates(source, "size"), bench.int8_rates(source, "none"))
        for source in sources
    }
    for key, engine in ENGINES.items():
        gains = {name: mapped[key] / plain[key] for name, (mapped, plain) in rates.items()}
        least, most = (pick(gains, key=gains.__getitem__) for pick in (min, max))
        yield [
            f"`size` over `none`, {engine}",
            f"{geometric_mean(gains.values()):.2f}",
            *(f"{gains[name]:.2f} ({name})" for name in (least, most)),
        ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--quick", action="store_true", help="only circuits of up to 100 kB")
    arguments = parser.parse_args()
    sources = sorted((corpus() / "epfl").glob("*.aig"))
    if arguments.quick:
        sources = [source for source in sources if source.stat().st_size <= 100_000]
    largest = max(sources, key=lambda source: source.stat().st_size)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build, Path(folder))
        print_table(["Circuit", "ANDs", "Levels", *COLUMNS], epfl_rows(bench, sources))
        if not arguments.quick:
            print_table(["Circuit", "none: neurons", *COLUMNS], other_rows(bench))
        print_table(["Seconds of CPU time", "One copy", "Ten copies"], time_rows(bench, largest))
        print_table(
            ["Samples a second in int8", "Geometric mean", "Least", "Most"],
            speed_rows(bench, sources),
        )


if __name__ == "__main__":
    main()
