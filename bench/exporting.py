"""The size of sparse ONNX models, and how long ONNX Runtime takes to load them."""

import tempfile
import time
from pathlib import Path

import onnxruntime

from common import argument_parser, corpus, measure, print_table, program, stats

SOURCES = ("iscas85/c432.bench", "bristol/aes_128.txt", "epfl/div.aig", "bristol/sha256.txt")


def seconds_to_load(model: Path) -> float:
    start = time.perf_counter()
    onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    return time.perf_counter() - start


def export_row(build: Path, source: Path, goal: str, folder: Path) -> list[str]:
    network, model = folder / "net.safetensors", folder / "net.onnx"
    measure(program(build), "compile", source, "--optimize", goal, "-o", network)
    measure(program(build), "export", network, "-o", model)
    counts = stats(build, network)
    return [
        source.stem,
        goal,
        f"{counts['depth']:,}",
        f"{counts['nonzeros']:,}",
        f"{model.stat().st_size / counts['nonzeros']:.1f}",
        f"{min(seconds_to_load(model) for _ in range(3)):.3f} s",
    ]


def main() -> None:
    build = argument_parser(__doc__).parse_args().build
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Circuit", "`--optimize`", "Depth", "Non-zeros", "Bytes a non-zero", "Load"],
            (
                export_row(build, corpus() / source, goal, Path(folder))
                for source in SOURCES
                for goal in ("size", "none")
            ),
        )


if __name__ == "__main__":
    main()
