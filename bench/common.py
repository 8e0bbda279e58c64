"""What the benchmark sections share: their options, timed runs and Markdown tables."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Argument = str | int | Path


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with the one option that every section takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    return parser


def program(build: Path, name: str = "relucc") -> Path:
    """A built program: "relucc", or a helper such as "bench/throughput"."""
    path = build.resolve() / name
    if not path.is_file():
        sys.exit(f"{path} is not built; run `make bench`")
    return path


def corpus() -> Path:
    """The public circuits: $RELUCC_CORPUS if that is set, else ../shared/corpus."""
    path = Path(os.environ.get("RELUCC_CORPUS", ROOT.parent / "shared" / "corpus"))
    if not path.is_dir():
        sys.exit(f"{path} does not exist; set RELUCC_CORPUS to the folder of public circuits")
    return path


def abc() -> str:
    """The ABC program, under any name that distributions give it."""
    for name in ("berkeley-abc", "abc", "yosys-abc"):
        if path := shutil.which(name):
            return path
    sys.exit("ABC is not installed; on Debian or Ubuntu the package is berkeley-abc")


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    status: int
    output: str


def measure(*command: Argument, check: bool = True) -> Measurement:
    """Runs a command once. Its peak memory reads as no less than this process's own."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if check and child.returncode != 0:
            words = " ".join(map(str, command))
            sys.exit(f"{words} ended with status {child.returncode}:\n{errors.read()}")
        return Measurement(
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * 1024,
            child.returncode,
            output.read(),
        )


def fastest(*command: Argument, runs: int = 3) -> Measurement:
    return min((measure(*command) for _ in range(runs)), key=lambda run: run.cpu_seconds)


def stats(build: Path, network: Path) -> dict[str, Any]:
    """What `relucc stats --json` says of a network file."""
    return dict(json.loads(measure(program(build), "stats", network, "--json").output))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |")
    print("| --- |" + " ---: |" * (len(header) - 1), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)
