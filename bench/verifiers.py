"""How Marabou fares on the families of `relucc vnnlib` as they grow."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import argument_parser, measure, print_table, program

FAMILIES = ("equivalence", "needle", "cnf")
SIZES = (2, 4, 6, 8)
COUNT = 4
TIMEOUT = 5


def rows(build: Path, folder: Path) -> Iterator[list[object]]:
    marabou = Path(sys.executable).with_name("Marabou")
    if not os.access(marabou, os.X_OK):
        sys.exit("Marabou is not installed; the package is maraboupy")
    for family in FAMILIES:
        for size in SIZES:
            options = ("--family", family, "--size", str(size), "--count", str(COUNT))
            measure(program(build), "vnnlib", *options, "-o", folder)
            instances = json.loads((folder / "answers.json").read_text())["instances"]
            right = wrong = 0
            for instance in instances:
                files = (folder / instance["onnx"], folder / instance["vnnlib"])
                run = measure(marabou, *files, "--timeout", TIMEOUT, "--verbosity", 0, check=False)
                verdicts = {"sat", "unsat"}.intersection(run.output.splitlines())
                right += instance["answer"] in verdicts
                wrong += len(verdicts - {instance["answer"]})
            relus = [instance["relus"] for instance in instances]
            yield [family, size, f"{min(relus)}–{max(relus)}", right, wrong, COUNT - right - wrong]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    with tempfile.TemporaryDirectory() as folder:
        header = ("Family", "Size", "ReLUs", "Right", "Wrong", f"No verdict in {TIMEOUT} s")
        print_table(header, rows(build, Path(folder)))


if __name__ == "__main__":
    main()
