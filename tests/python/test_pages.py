"""Runs the examples on the documentation pages.

A page's blocks run in order, in one folder that looks like a built checkout:

- `python`: all in one namespace. A block with `>>>` must print what it shows.
- `console`: each `$` command must print what follows it, and succeed unless that is an error.
- `sh`: each command must succeed. Those that build or install are left out.

In expected output, `...` stands for any text, and a run of blanks for any other.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from command_line import PROGRAM, ROOT, corpus_file

PAGES = [
    "README.md",
    "docs/number-formats.md",
    "docs/running.md",
    "docs/onnx.md",
    "docs/python.md",
    "docs/interpretability.md",
    "docs/passes.md",
    "docs/verifiers.md",
]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BUILDS = re.compile(
    r"(make|cmake|pip|git|cd|sudo|export|tools/\S+|\.ci/run|python3? -m (pip|venv)) "
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
OPTIONAL = ("torch", "scipy", "onnxruntime", "dask", "distributed", "maraboupy")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "relucc"
    (folder / "build").mkdir(parents=True)
    (folder / "build" / "relucc").symlink_to(Path(PROGRAM).resolve())
    (folder / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(folder)
    places = [str(folder / "build"), os.path.dirname(sys.executable), *os.get_exec_path()]
    monkeypatch.setenv("PATH", os.pathsep.join(places))
    return folder


def run_shell(command, shown=""):
    if BUILDS.match(command.strip() + " "):
        return
    done = subprocess.run(
        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if shown:
        assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout
    if not shown.startswith(("relucc: ", "different", "refuted")):
        assert done.returncode == 0, f"{command}\n{done.stdout}"


def run_python(code, namespace, page, line):
    for module in OPTIONAL:
        if re.search(rf'(import |from |to_|"-m", "){module}', code):
            pytest.importorskip(module)
    if ">>>" not in code:
        exec(compile("\n" * line + code, page, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(code, {}, page, page, line)
    test.globs = namespace
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_do_what_the_page_shows(checkout, page):
    text = (ROOT / page).read_text()
    blocks = [each for each in BLOCK.finditer(text) if each[1] in ("python", "console", "sh")]
    assert blocks
    if any("../shared/corpus" in block[2] for block in blocks):
        (checkout.parent / "shared").mkdir()
        (checkout.parent / "shared" / "corpus").symlink_to(corpus_file("").resolve())
    namespace = {"__name__": "__page__"}
    for block in blocks:
        language, code = block.groups()
        if language == "python":
            run_python(code, namespace, page, text.count("\n", 0, block.start(2)))
        elif language == "sh":
            for command in code.replace("\\\n", "").splitlines():
                run_shell(command)
        else:
            for entry in re.split(r"^\$ ", code.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                run_shell(*entry.split("\n", 1))
