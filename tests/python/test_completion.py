"""Presses Tab in the real shells."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess

import pytest

from command_line import PROGRAM, relucc

# After Tab, Ctrl-T shows the line as the shell has completed it, and clears it.
SETUP = {
    "bash": r"""
        source <(relucc completion bash)
        bind -x '"\C-t": echo "<<$READLINE_LINE>>"; READLINE_LINE='
    """,
    "zsh": r"""
        autoload compinit; compinit -uD; source <(relucc completion zsh)
        show() { print "<<$BUFFER>>"; BUFFER= }; zle -N show; bindkey -e; bindkey '^T' show
    """,
}
COMPLETED = {
    "verif": "verify",
    "help scr": "help scramble",
    "generate kn": "generate knapsack",
    "help generate kn": "help generate knapsack",
    "generate tsp --dir": "generate tsp --directed",
    "compile --name": "compile --name-wires",
    "compile x --optimize d": "compile x --optimize depth",
    "compile x --gates=p": "compile x --gates=paper",
    "compile add": "compile adder.circ",
    "compile --restore add": "compile --restore adder.circ",
    "compile x -o add": "compile x -o adder.circ",
    "compile x --steps add": "compile x --steps add",
    "verify x y add": "verify x y adder.circ",
    "run stats --thr": "run stats --threads",
    "stats --thr": "stats --thr",
    "completion fi": "completion fish",
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "relucc").symlink_to(os.path.abspath(PROGRAM))
    (tmp_path / "adder.circ").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), *os.get_exec_path()]))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TERM", "vt100")


def need(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")


def read_until(terminal, pattern):
    shown = ""
    while not (found := re.search(pattern, shown)):
        assert select.select([terminal], [], [], 120)[0], shown
        shown += os.read(terminal, 4096).decode()
    return found


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes(shell, tmp_path):
    need(shell)
    (tmp_path / "setup").write_text(SETUP[shell] + "PS1=ready:\n")
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", shell, "--norc" if shell == "bash" else "-f", "-i"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        try:
            os.write(ours, b"source ./setup\n")
            read_until(ours, "ready:")
            for typed, expected in COMPLETED.items():
                os.write(ours, f"relucc {typed}\t\x14".encode())
                assert read_until(ours, "<<relucc (.*?)[ =]?>>")[1] == expected
        finally:
            child.kill()
            os.close(ours)
            os.close(theirs)


def offered_by_fish(*lines):
    need("fish")
    asks = "".join(f"; complete -C {shlex.quote('relucc ' + line)}; echo =" for line in lines)
    script = "relucc completion fish | source" + asks
    shown = subprocess.check_output(["fish", "--no-config", "-c", script], text=True)
    return [re.findall(r"^\S+", each, re.MULTILINE) for each in shown.split("=\n")[:-1]]


def test_fish_completes():
    for (typed, expected), words in zip(
        COMPLETED.items(), offered_by_fish(*COMPLETED), strict=True
    ):
        assert words == ([] if typed == expected else expected.split()[-1:]), typed


def test_every_option_in_the_help_is_offered():
    listed = re.findall(r"^ +(?:-\w, ?)?(--[\w-]+)", relucc("help", "verify"), re.MULTILINE)
    assert sorted(offered_by_fish("verify --")[0]) == sorted(listed)
