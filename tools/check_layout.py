#!/usr/bin/env python3
"""Checks that each C++ file includes only what its part may use, and that no folder is crowded."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_FILES = 32

# A part is a folder of src/relucc and include/relucc, or a subfolder or file that has a row of its
# own, and then is not covered by its folder's name. Every part may use core, and the parts in its
# row, which must stand above it.
USES = {
    "core": "",
    "io": "",
    "logic": "",
    "circuit": "io",
    "circuit/interpreter": "circuit",
    "circuit/surgery": "circuit circuit/interpreter",
    "network/slots": "",
    "network": "io",
    "network/llama": "io network",
    "network/assemble": "network network/slots",
    "readers": "io logic circuit circuit/interpreter",
    "gadgets": "circuit network network/assemble",
    "mapping": "logic circuit network network/assemble network/slots gadgets",
    "passes": "circuit network network/assemble",
    "driver": "circuit network network/assemble gadgets mapping passes",
    "runtime": "io logic network network/slots",
    "verify": "io circuit circuit/interpreter network",
    "algorithms": "io logic circuit circuit/interpreter",
    "algorithms/graph_input": "io circuit network runtime algorithms",
    "verify/llama": "verify algorithms",
    "verify/transformer": "circuit network network/llama verify verify/llama algorithms",
    "driver/approximate": "driver runtime algorithms",
    "export": "io network network/slots passes",
    "explain": "circuit network passes export",
    "export/llama": "network algorithms",
    "export/transformer": "circuit network network/llama passes driver algorithms "
    "verify/transformer export explain export/llama",
    "export/benchmark": "circuit driver",
    "export/vnnlib": "io logic circuit circuit/interpreter network passes driver verify export "
    "export/benchmark explain",
}
# Whatever the table says, these may not reach those, however indirectly: the interpreter and the
# prover check the compiler and the runtime, so a fault must not be common to both sides.
APART = {
    "driver": "circuit/interpreter verify",
    "runtime": "circuit/interpreter verify",
    "verify": "logic network/slots gadgets mapping passes driver runtime",
    "verify/transformer": "network/slots gadgets mapping passes driver export export/transformer",
}


def part_of(path: str) -> str:
    steps = path.rpartition(".")[0].split("/")
    return "/".join(steps[:2]) if "/".join(steps[:2]) in USES else steps[0]


def table_faults() -> Iterator[str]:
    reach: dict[str, set[str]] = {}
    for part, row in USES.items():
        reach[part] = set(row.split())
        for used in row.split():
            if used not in reach:
                yield f"the table lets {part} use {used}, which has no row above it"
            reach[part] |= reach.get(used, set())
        for other in sorted(reach[part] & set(APART.get(part, "").split())):
            yield f"the table lets {part} reach {other}, which must stay apart from it"


def include_faults(file: str) -> Iterator[str]:
    text = (ROOT / file).read_text()
    top, _, path = file.split("/", 2)
    # The umbrella, and the old paths of headers that have moved, hold nothing but includes.
    part = part_of(path) if "namespace" in text else None
    if part is not None and part not in USES:
        yield f"{file}: {part} has no row in the table"
        return
    for header in re.findall(r'^#include ["<]relucc/(.*)[">]', text, re.MULTILINE):
        if top == "include" and not (ROOT / "include/relucc" / header).exists():
            yield f"{file}: {header} is not installed, so a public header cannot include it"
        if part and part_of(header) not in (part, "core", *USES[part].split()):
            yield f"{file}: {part} may not use {part_of(header)}, but includes {header}"


def main() -> int:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    files = [name for name in names if (ROOT / name).is_file()]
    faults = list(table_faults())
    for file in files:
        if re.fullmatch(r"(src|include)/relucc/.*\.(cpp|hpp)", file):
            faults += include_faults(file)
    for folder, count in Counter(Path(file).parent for file in files).items():
        if count > MOST_FILES:
            faults.append(f"{folder} holds {count} files; split it, as the limit is {MOST_FILES}")
    for fault in faults:
        print(f"{Path(__file__).name}: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
