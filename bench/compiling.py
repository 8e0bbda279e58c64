"""Compile time beside ABC's, and how time and memory grow from 1 to 10 million gates."""

import tempfile
from pathlib import Path

import numpy as np

from common import Measurement, abc, argument_parser, corpus, fastest, print_table, program

PORTS = 256
REACH = 10_000
CHUNK = 100_000


def write_random_aig(path: Path, gates: int) -> None:
    """Each AND reads the one before, so that none is dead, and one of the last REACH signals."""
    random = np.random.default_rng(1)
    last = PORTS + gates
    with path.open("wb") as file:
        file.write(f"aig {last} {PORTS} 0 {PORTS} {gates}\n".encode())
        file.write("".join(f"{2 * (last - output)}\n" for output in range(PORTS)).encode())
        for first in range(PORTS + 1, last + 1, CHUNK):
            gate = np.arange(first, min(first + CHUNK, last + 1))
            near = 2 * (gate - 1) + random.integers(0, 2, len(gate))
            far = random.integers(2 * np.maximum(gate - REACH, 1), 2 * (gate - 1))
            # The format stores differences, seven bits a byte, the top bit set on all but the last.
            rest = np.stack([2 * gate - near, near - far], axis=1).reshape(-1, 1) >> [0, 7, 14]
            encoded = (rest & 0x7F) | ((rest > 0x7F) << 7)
            file.write(encoded[rest > 0].astype(np.uint8).tobytes())


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def compile_plainly(source: Path, runs: int) -> Measurement:
            options = ("--optimize", "none", "-o", str(folder / "net.safetensors"))
            return fastest(program(build), "compile", source, *options, runs=runs)

        hyp = corpus() / "epfl" / "hyp.aig"
        ours = compile_plainly(hyp, 9).cpu_seconds
        script = f'read "{hyp}"; strash; write "{folder / "hyp.aig"}"'
        theirs = fastest(abc(), "-q", script, runs=9).cpu_seconds
        print_table(
            ["Circuit", "relucc", "ABC", "Ratio"],
            [["hyp", f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}"]],
        )

        write_random_aig(folder / "small.aig", 1_000_000)
        write_random_aig(folder / "large.aig", 10_000_000)
        small = compile_plainly(folder / "small.aig", 3)
        large = compile_plainly(folder / "large.aig", 3)
    print_table(
        ["", "1 million gates", "10 million gates", "Ratio"],
        [
            [label, f"{a:.2f} {unit}", f"{b:.2f} {unit}", f"{b / a:.1f}"]
            for label, a, b, unit in (
                ("CPU time", small.cpu_seconds, large.cpu_seconds, "s"),
                ("Peak memory", small.peak_bytes / 1e9, large.peak_bytes / 1e9, "GB"),
            )
        ],
    )


if __name__ == "__main__":
    main()
