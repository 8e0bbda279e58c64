"""Copies the licence notices of the libraries that a wheel holds, from their installed packages.

Usage: collect_notices.py FOLDER FILE...

Each FILE belongs to the Debian package of one library. The exit status is 1 if a notice is missing.
"""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

SHARE = Path("/usr/share")


def owning_package(file: Path) -> str:
    query = ["dpkg-query", "--search", str(file.resolve())]
    found = subprocess.run(query, capture_output=True, text=True)
    if found.returncode != 0:
        raise FileNotFoundError("no Debian package holds it")
    return found.stdout.partition(":")[0]


def copy_debian_notice(file: Path, folder: Path) -> None:
    package = owning_package(file)
    notice = (SHARE / "doc" / package / "copyright").read_bytes()
    (folder / f"{package}.txt").write_bytes(notice)
    # Debian refers to the common licences rather than repeating them, and a wheel travels alone.
    for name in re.findall(rb"/usr/share/(common-licenses/[\w.+-]*\w)", notice):
        target = folder / name.decode()
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(SHARE / name.decode(), target)


def copy_nanobind_notices(folder: Path) -> None:
    files = {file.name: file for file in importlib.metadata.files("nanobind") or []}
    (folder / "nanobind.txt").write_bytes(files["LICENSE"].read_binary())
    # nanobind carries this hash table, whose notice is the comment that opens its header.
    comment, end, _ = files["robin_map.h"].read_binary().partition(b"*/")
    (folder / "robin-map.txt").write_bytes(comment + end + b"\n")


def main(folder: Path, files: list[Path]) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    copy_nanobind_notices(folder)
    status = 0
    for file in files:
        try:
            copy_debian_notice(file, folder)
        except OSError as error:
            print(f"no licence notice for {file}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(file) for file in sys.argv[2:]]))
