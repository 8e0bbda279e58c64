"""Runs the benchmark sections, and prints their tables as Markdown.

A section is a script in this folder that takes --build.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

from common import argument_parser

FOLDER = Path(__file__).resolve().parent


def sections() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.py") if path.stem not in ("common", "run"))


def machine() -> str:
    processor = platform.machine()
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            processor = line.partition(":")[2].strip()
    return f"{processor}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}"


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections())}; default all")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.sections) - set(sections())):
        parser.error(f"there is no section {', '.join(unknown)}")
    print(f"# Benchmarks\n\n{machine()}\n")
    failed = []
    for section in arguments.sections or sections():
        print(f"## {section}\n", flush=True)
        command = [sys.executable, str(FOLDER / f"{section}.py"), "--build", str(arguments.build)]
        if subprocess.run(command, check=False).returncode != 0:
            failed.append(section)
    if failed:
        print(f"failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
