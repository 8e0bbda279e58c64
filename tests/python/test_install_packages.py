"""Runs tools/install-packages against stand-ins for Debian's tools, which install nothing."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "tools" / "install-packages"


@pytest.fixture
def install(tmp_path):
    for name in ("awk", "dirname", "env", "grep", "sort", "xargs", "echo"):
        (tmp_path / name).symlink_to(shutil.which(name))

    def run(job, *, missing, user=0, tools=("apt-get", "sudo"), **variables):
        scripts = {
            "id": f"echo {user}",
            "dpkg-query": f'case " {missing} " in *" $4 "*) exit 1 ;; esac; echo installed',
        }
        scripts |= {name: f'echo "ran {name} $*"' for name in tools}
        for name, body in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        environment = {"PATH": str(tmp_path), **variables}
        return subprocess.check_output([SCRIPT, job], env=environment, text=True).splitlines()

    return run


def test_it_says_what_it_will_install_and_installs_only_that(install):
    said, update, installed = install("test", missing="libfmt-dev yosys clang-19")
    assert said.startswith("Installing with apt-get")
    assert said.endswith(": libfmt-dev yosys")
    assert update.endswith(" update")
    assert installed.endswith(" install --yes --no-install-recommends libfmt-dev yosys")


def test_it_is_silent_where_the_job_lacks_nothing(install):
    assert install("build", missing="yosys") == []


@pytest.mark.parametrize("has_compiler", [False, True])
def test_a_conda_environment_with_a_compiler_needs_no_apt(install, tmp_path, has_compiler):
    (tmp_path / "conda" / "conda-meta").mkdir(parents=True)
    (tmp_path / "conda" / "bin").mkdir()
    if has_compiler:
        (tmp_path / "conda" / "bin" / "c++").touch(0o755)
    said = install("build", missing="cmake", PATH=f"{tmp_path}/conda/bin:{tmp_path}")
    assert (said == []) == has_compiler


def test_another_user_goes_through_sudo(install):
    assert install("build", missing="cmake", user=1000)[-1].startswith("ran sudo ")


@pytest.mark.parametrize(
    "setting", [{"RELUCC_INSTALL": "no"}, {"user": 1000, "tools": ["apt-get"]}, {"tools": []}]
)
def test_it_only_names_the_packages_where_it_may_not_install(install, setting):
    (said,) = install("build", missing="cmake", **setting)
    assert " cmake" in said
    assert not said.startswith(("Installing", "ran"))
