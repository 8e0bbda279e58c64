"""How the build gets protozero where no package has it. A local archive stands in for a release."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

from command_line import ROOT


@pytest.fixture
def release(tmp_path):
    folder = tmp_path / "a source" / "protozero-1"
    (folder / "include" / "protozero").mkdir(parents=True)
    (folder / "include" / "protozero" / "pbf_writer.hpp").write_text("// the header")
    return folder


@pytest.fixture
def archive(tmp_path, release):
    return Path(shutil.make_archive(tmp_path / "release", "gztar", release.parent))


@pytest.fixture
def configure(tmp_path, archive):
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()

    def run(*options):
        pinned = [
            f"-DRELUCC_PROTOZERO_URL=file://{archive}",
            f"-DRELUCC_PROTOZERO_SHA256={checksum}",
        ]
        command = ["cmake", *pinned, *options, "-P", ROOT / "cmake" / "Protozero.cmake"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        if done.returncode != 0:
            return " ".join(done.stderr.split())
        headers = Path(done.stdout.partition("Using protozero in ")[2].strip())
        return (headers / "protozero" / "pbf_writer.hpp").read_text()

    return run


def test_it_is_downloaded_once(configure, archive):
    assert configure() == "// the header"
    archive.unlink()
    assert configure() == "// the header"


def test_another_archive_is_refused_and_leaves_nothing_in_the_way(configure, archive):
    right = archive.read_bytes()
    archive.write_bytes(right + b"\0")
    assert "its SHA-256 is" in configure()
    archive.write_bytes(right)
    assert configure() == "// the header"


def test_a_failed_download_names_the_other_way(configure, archive):
    archive.unlink()
    assert "export RELUCC_PROTOZERO=" in configure()


@pytest.mark.parametrize("part", ["", "include"])
def test_a_folder_needs_no_download(configure, archive, release, part):
    archive.unlink()
    assert configure(f"-DRELUCC_PROTOZERO={release / part}") == "// the header"


def test_a_folder_without_the_headers_is_named(configure, tmp_path):
    assert f"pbf_writer.hpp in {tmp_path}" in configure(f"-DRELUCC_PROTOZERO={tmp_path}")
