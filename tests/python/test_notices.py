"""The licence notices that a wheel carries."""

import subprocess
import sys
from pathlib import Path

import pytest

from command_line import ROOT

pytest.importorskip("nanobind")


def collect(folder, *files):
    command = [sys.executable, ROOT / "python" / "collect_notices.py", folder, *files]
    return subprocess.run(command, capture_output=True, text=True)


def test_notices_come_with_the_licences_that_they_refer_to(tmp_path):
    notice = Path("/usr/share/doc/libhwy-dev/copyright")
    if not notice.exists():
        pytest.skip("Debian's libhwy-dev is not installed with its notice")
    assert collect(tmp_path, "/usr/include/hwy/highway.h").returncode == 0
    assert (tmp_path / "libhwy-dev.txt").read_bytes() == notice.read_bytes()
    assert "Apache License" in (tmp_path / "common-licenses" / "Apache-2.0").read_text()
    for name in ("nanobind.txt", "robin-map.txt"):
        assert "Copyright" in (tmp_path / name).read_text()


def test_a_library_with_no_notice_is_named(tmp_path):
    (tmp_path / "stray.hpp").touch()
    result = collect(tmp_path / "notices", tmp_path / "stray.hpp")
    assert result.returncode == 1
    assert "no licence notice for" in result.stderr
    assert "stray.hpp" in result.stderr
