"""How Marabou fares on the families of `relucc vnnlib` as they grow."""

import importlib.util
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import argument_parser, measure, print_table, program

FAMILIES = ("equivalence", "needle", "cnf")
SIZES = (2, 4, 6, 8)
COUNT = 4
TIMEOUT = 5


def marabou_verdicts(*files: Path) -> set[str]:
    """Marabou can overrun its own time limit, so the system limits its CPU time."""
    done = subprocess.run(
        [sys.executable, "-m", "maraboupy", *files, "--verbosity", "0"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (TIMEOUT, TIMEOUT)),
    )
    return {"sat", "unsat"}.intersection(done.stdout.splitlines())


def rows(build: Path, parent: Path) -> Iterator[list[object]]:
    for family in FAMILIES:
        for size in SIZES:
            folder = parent / f"{family}_{size}"
            options = ("--family", family, "--size", str(size), "--count", str(COUNT))
            measure(program(build), "vnnlib", *options, "-o", folder)
            instances = json.loads((folder / "answers.json").read_text())["instances"]
            right = wrong = 0
            for instance in instances:
                verdicts = marabou_verdicts(folder / instance["onnx"], folder / instance["vnnlib"])
                right += instance["answer"] in verdicts
                wrong += len(verdicts - {instance["answer"]})
            relus = [instance["relus"] for instance in instances]
            span = "–".join(map(str, sorted({min(relus), max(relus)})))
            yield [family, size, span, right, wrong, COUNT - right - wrong]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    if importlib.util.find_spec("maraboupy") is None:
        sys.exit("Marabou is not installed; the package is maraboupy")
    with tempfile.TemporaryDirectory() as folder:
        header = ("Family", "Size", "ReLUs", "Right", "Wrong", f"No verdict in {TIMEOUT} s of CPU")
        print_table(header, rows(build, Path(folder)))


if __name__ == "__main__":
    main()
