"""Steps a second of a RISC-V system as a cell, beside Verilator on the same design."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from common import Argument, argument_parser, corpus, measure, print_table, program, stats

PARAMETERS = ("memsize=256", 'memfile="hello_uart.hex"')
GREETING_STEPS = 54_000
STREAMS = 4096
# The shorter of two runs. Their difference leaves out starting, loading and preparing code.
FEW_STEPS = 10

HARNESS = """
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "Vservant.h"

int main(int, char** arguments) {
  Vservant system;
  std::vector<unsigned char> line(std::strtoul(arguments[1], nullptr, 10));
  for (std::size_t step = 0; step < line.size(); ++step) {
    system.wb_rst = step < 2;
    system.wb_clk = 0;
    system.eval();
    line[step] = system.q;
    system.wb_clk = 1;
    system.eval();
  }
  return std::fwrite(line.data(), 1, line.size(), std::fopen(arguments[2], "wb")) != line.size();
}
"""


def build_verilator(sources: list[Path]) -> Path:
    if not shutil.which("verilator"):
        sys.exit("Verilator is not installed; on Debian or Ubuntu the package is verilator")
    Path("harness.cpp").write_text(HARNESS)
    fastest = ("-O3", "--x-assign", "0", "--x-initial", "0", "-MAKEFLAGS", "OPT_FAST=-O2")
    design = ("--top-module", "servant", *(f"-G{each}" for each in PARAMETERS), *map(str, sources))
    measure("verilator", "--cc", "--exe", "--build", "-Wno-fatal", *fastest, *design, "harness.cpp")
    return Path("obj_dir/Vservant").resolve()


def step_rate(command: Callable[[int], list[Argument]], steps: int) -> float:
    """By CPU time, from the best of three runs of each length. The longer run comes last."""
    short, long = (
        min(measure(*command(count)).cpu_seconds for _ in range(3))
        for count in (FEW_STEPS, FEW_STEPS + steps)
    )
    return steps / (long - short)


def relucc_rate(relucc: Path, streams: int, steps: int, line: np.ndarray) -> float:
    """Stream s is held in reset for s % 64 steps more, so that the streams differ."""
    delays = np.arange(streams) % 64
    np.save("in.npy", (np.arange(66) < 2 + delays[:, None])[..., None])
    run: list[Argument] = [relucc, "run", "serv.safetensors", "-i", "in.npy", "-o", "out.npy"]
    run += ["--engine", "native"]
    rate = step_rate(lambda count: [*run, "--threads", 1, "--steps", count], steps)
    for delay, outputs in zip(delays, np.load("out.npy")[..., 0], strict=True):
        if not np.array_equal(outputs[delay:], line[: len(outputs) - delay]):
            sys.exit("relucc and Verilator disagree")
    return streams * rate


def main() -> None:
    build = argument_parser(__doc__).parse_args().build.resolve()
    relucc, folder = program(build), corpus().resolve() / "cores" / "serv"
    sources = sorted(folder.glob("*.v"))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        shutil.copy(folder / "hello_uart.hex", scratch)
        parameters = [word for each in PARAMETERS for word in ("--param", each)]
        options = ("--top", "servant", *parameters, "--unknown", "zero")
        measure(relucc, "compile", *sources, *options, "-o", "serv.safetensors")
        counts = stats(build, Path("serv.safetensors"))
        simulator = build_verilator(sources)
        peer = step_rate(lambda count: [simulator, count, "line"], 100 * GREETING_STEPS)
        line = np.fromfile("line", np.uint8)
        rates = {
            "Verilator": peer,
            "relucc, one stream": relucc_rate(relucc, 1, 10 * GREETING_STEPS, line),
            f"relucc, {STREAMS:,} streams": relucc_rate(relucc, STREAMS, 20_000, line),
        }
    version = measure("verilator", "--version").output.split()[1]
    print(
        f"SERV's system `servant`: {counts['neurons']:,} neurons and {counts['state']:,} bits of "
        f"state. CPU time on one core, with Verilator {version}:\n"
    )
    print_table(
        ["Simulator", "Steps a second, of all streams", "Ratio to Verilator"],
        ([name, f"{rate:,.0f}", f"{rate / peer:.3g}"] for name, rate in rates.items()),
    )


if __name__ == "__main__":
    main()
