"""Measures how each generated algorithm grows, and checks the published TSPLIB optima.

With --plot it also draws the growth beside the bounds, which needs matplotlib.
"""

import json
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import (
    Argument,
    Measurement,
    argument_parser,
    corpus,
    measure,
    print_table,
    program,
    stats,
)

BEAVER = "1RB1LB_1LA0LC_1RZ1LD_1RD0RA"
OPTIMA = {"burma14": (14, 3323), "ulysses16": (16, 6859), "gr17": (17, 2085)}
COLOURS = {
    "nonzeros": "#0072b2",
    "neurons": "#d55e00",
    "depth": "#009e73",
    "copies": "#8e44ad",
    "error": "#8e44ad",
}
LABELS = {"nonzeros": "non-zeros", "depth": "layers", "error": "greatest error"}
Row = dict[str, Any]


@dataclass(frozen=True)
class Workshop:
    """Generates and compiles under the default options, in one scratch folder."""

    build: Path
    folder: Path

    @property
    def network(self) -> Path:
        return self.folder / "network.safetensors"

    def relucc(self, *words: Argument) -> Measurement:
        return measure(program(self.build), *words)

    def make(self, *words: Argument) -> Row:
        circuit = self.folder / "circuit.circ"
        report = self.relucc("generate", *words, "-o", circuit).output
        compiled = self.relucc("compile", circuit, "-o", self.network)
        cost = {"seconds": compiled.cpu_seconds, "bytes": compiled.peak_bytes}
        return stats(self.build, self.network) | cost | {"report": report}


def number_after(label: str, row: Row) -> float:
    return float(row["report"].partition(label)[2].split()[0].rstrip(",)"))


def generated(*words: Argument) -> Callable[[Workshop, int], Row]:
    """The size goes after the last of the words."""
    return lambda workshop, size: workshop.make(*words, size)


def approximated(formula: str) -> Callable[[Workshop, int], Row]:
    def make(workshop: Workshop, precision: int) -> Row:
        row = workshop.make("approximate", formula, "--precision", precision)
        if number_after("computation", row) != 0:
            raise SystemExit(f"the network for {formula} is not exact on its grid")
        return row | {"error": number_after("points:", row)}

    return make


def derandomized_equality(workshop: Workshop, bits: int) -> Row:
    source = workshop.folder / "equality.circ"
    source.write_text(
        "".join(f"input {name} : bits<{bits}>\n" for name in "xyrs")
        + "d = xor x y\na = and d r\nb = and d s\np = parity a\nq = parity b\n"
        + "same = nor p q\noutput same\n"
    )
    row = workshop.make("derandomize", source, "--random", "r,s", "--probability", "3/4")
    return row | {"copies": number_after("copies:", row)}


def interpolated(workshop: Workshop, samples: int) -> Row:
    source = workshop.folder / "samples.csv"
    source.write_text("x,y\n" + "".join(f"{k / 1024},{1 + k % 7}\n" for k in range(samples)))
    return workshop.make("interpolate", source, "--precision", 10)


@dataclass(frozen=True)
class Series:
    title: str
    parameter: str
    sizes: Sequence[int]
    make: Callable[[Workshop, int], Row]
    # The bound is on the first of these.
    shown: Sequence[str]
    bound_label: str
    bound: Callable[[int], float]
    # An order of growth has no constant, so it is drawn with the least that covers the points.
    is_order: bool = False


BOTH = ("neurons", "nonzeros")
WEIGHTS = ("nonzeros", "neurons")
SERIES = [
    Series(
        "Shortest paths", "vertices K", (4, 8, 16, 32, 64, 128),
        generated("apsp", "--vertices"), WEIGHTS, "Corollary 4: O(K³)", lambda k: k**3, True,
    ),
    Series(
        "Travelling salesperson", "cities K", (6, 8, 10, 12, 14),
        generated("tsp", "--cities"), BOTH, "O(K² 2^K)", lambda k: k * k * 2.0**k, True,
    ),
    Series(
        "Spanning tree", "vertices K", (4, 8, 16, 32, 64),
        generated("mst", "--vertices"), BOTH, "O(K³)", lambda k: k**3, True,
    ),
    Series(
        "Knapsack, 10 items", "capacity C", (15, 63, 255, 1023),
        generated("knapsack", "--items", 10, "--capacity"), BOTH,
        "O(C log C)", lambda c: c * math.log2(c), True,
    ),
    Series(
        "Edit distance", "length N", (8, 16, 32, 64, 128),
        generated("edit-distance", "--length"), BOTH, "O(N²)", lambda n: n * n, True,
    ),
    Series(
        "Sorting", "values N", (8, 32, 128, 512),
        generated("sort", "--count"), BOTH, "O(N log² N)", lambda n: n * math.log2(n) ** 2, True,
    ),
    Series(
        "Turing machine, 4 states", "steps T", (16, 32, 64, 256, 1024),
        generated("turing", BEAVER, "--cells", 8, "--steps"), (*BOTH, "depth"),
        "Corollary 3: O(T² log T)", lambda t: t * t * math.log2(t), True,
    ),
    Series(
        "Random Boolean function", "bits B", (4, 8, 12, 16, 20),
        generated("function", "--bits"), WEIGHTS,
        "Corollary 1: 5 · 2^B", lambda b: 5 * 2.0**b,
    ),
    Series(
        "Derandomised equality", "word width", (3, 4, 5, 6, 7),
        derandomized_equality, ("copies",),
        "Corollary 2, repaired", lambda bits: 2 * bits * math.log(2) / (2 * 0.25**2),
    ),
    Series(
        "sin x", "precision q", (2, 4, 6, 8, 10, 12),
        approximated("sin(x)"), ("error",), "Corollary 5", lambda q: 2 * 2.0 ** (1 - q),
    ),
    Series(
        "x cos 3y", "precision q", (2, 4, 6, 8),
        approximated("x * cos(3*y)"), ("error",), "Corollary 5", lambda q: 5 * 2.0 ** (1 - q),
    ),
    Series(
        "Interpolation", "samples N", (8, 32, 128, 512),
        interpolated, WEIGHTS, "Theorem 2, repaired: 13 N", lambda n: 13 * n,
    ),
]  # fmt: skip


def size_cells(row: Row) -> list[str]:
    counts = [f"{row[key]:,}" for key in ("neurons", "depth", "nonzeros")]
    return [*counts, f"{row['seconds']:.1f} s", f"{row['bytes'] / 1e9:.2f} GB"]


def growth_cells(series: Series, rows: Sequence[Row]) -> list[str]:
    growth = rows[-1]["neurons"] / rows[-2]["neurons"]
    return [
        f"{series.title}: {series.parameter} = {series.sizes[-1]}",
        f"{growth:.1f} times, from {series.sizes[-2]}",
        *size_cells(rows[-1]),
    ]


def tours(workshop: Workshop) -> Iterator[list[str]]:
    for name, (cities, optimum) in OPTIMA.items():
        row = workshop.make("tsp", "--cities", cities)
        instance = corpus() / "tsplib" / f"{name}.tsp"
        tour = json.loads(workshop.relucc("run", workshop.network, instance, "--json").output)
        if tour != {"tour": optimum}:
            raise SystemExit(f"{name}: the network gives {tour}, but the optimum is {optimum}")
        yield [f"{name}, tour {tour['tour']}", *size_cells(row)]


def draw(measured: Sequence[Sequence[Row]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 11), layout="constrained")
    for axes, series, rows in zip(figure.subplots(4, 3).flat, SERIES, measured, strict=True):
        for key in series.shown:
            values = [row[key] for row in rows]
            axes.plot(series.sizes, values, "o-", color=COLOURS[key], label=LABELS.get(key, key))
        bounds = [series.bound(size) for size in series.sizes]
        if series.is_order:
            scale = max(row[series.shown[0]] / at for row, at in zip(rows, bounds, strict=True))
            bounds = [scale * at for at in bounds]
        colour = COLOURS[series.shown[0]]
        axes.plot(series.sizes, bounds, "--", color=colour, label=series.bound_label)
        is_geometric = series.sizes[-1] > 10 * series.sizes[0]
        axes.set(title=series.title, xlabel=series.parameter, yscale="log")
        axes.set_xscale("log" if is_geometric else "linear")
        axes.set_xticks(series.sizes, [str(size) for size in series.sizes])
        axes.minorticks_off()
        axes.grid(color="0.92")
        axes.spines[["top", "right"]].set_visible(False)
        low, high = axes.get_ylim()
        axes.set_ylim(low, high * (high / low) ** 0.25)  # room for the legend
        corner = "upper right" if series.shown == ("error",) else "upper left"
        axes.legend(frameon=False, fontsize=9, loc=corner)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--plot", type=Path, help="draw the growth into this PNG file")
    arguments = parser.parse_args()
    columns = ["Neurons", "Layers", "Non-zeros", "Compiling", "Memory"]
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(arguments.build, Path(folder))
        measured = [[series.make(workshop, size) for size in series.sizes] for series in SERIES]
        print_table(
            ["Algorithm", "Growth in neurons", *columns],
            (growth_cells(series, rows) for series, rows in zip(SERIES, measured, strict=True)),
        )
        if arguments.plot:
            draw(measured, arguments.plot)
        print_table(["TSPLIB instance", *columns], tours(workshop))


if __name__ == "__main__":
    main()
