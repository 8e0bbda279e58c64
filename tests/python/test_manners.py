"""Help, suggestions, pipes, default names, verdicts as JSON, and progress."""

import contextlib
import gzip
import json
import os
import pty
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

from command_line import PROGRAM, ROOT, edit_tensor, relucc

NET = "adder4.safetensors"
SIGNED = "input a : bits<70> signed\ny = {} a\noutput y signed\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "adder4.circ", ".")
    relucc("compile", "adder4.circ", "--patchable")


def call(line, given=b"", status=0, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    done = subprocess.run([PROGRAM, *shlex.split(line)], input=given, **streams)
    assert done.returncode == status, done.stderr
    return done


def on_terminal(line, stream, status=0):
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, *line.split()], **{stream: theirs}) as child:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert child.returncode == status
    return shown.decode()


@pytest.mark.parametrize("words", [[], ["compile"], ["generate"], ["generate", "tsp"], ["help"]])
def test_help_is_the_commands_own(words):
    text = relucc("help", *words)
    assert " ".join(["relucc", *words, "[OPTIONS]"]) in text
    assert words == ["help"] or text == relucc(*words, "--help")


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("compiel a", "'compiel' is not a command of relucc; did you mean 'compile'?"),
        ("RUN", "did you mean 'run'?"),
        ("rnu", "did you mean 'run'?"),
        ("gen tsp", "did you mean 'generate'?"),
        ("help verfy", "did you mean 'verify'?"),
        ("generate knapsak", "of relucc generate; did you mean 'knapsack'?"),
        ("prove a b", "use `relucc verify --prove`"),
        ("compile a.circ -o --prove", "-o needs a file's name before '--prove'"),
        ("banana", "is not a command of relucc; see `relucc help`"),
        ("--verison", "did you mean '--version'?"),
        ("compile a --optimise=depth", "of relucc compile; did you mean '--optimize'?"),
        ("verify a b -prove", "did you mean '--prove'?"),
        ("generate tsp --citys 4", "did you mean '--cities'?"),
        ("stats a --banana", "see `relucc help stats`"),
        ("stats", "NET is required; see `relucc help stats`"),
    ],
)
def test_a_misspelt_word_gets_a_suggestion(line, ending):
    assert relucc(*line.split(), status=2).endswith(ending + "\n")


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("compile {} -o -", "adder4.circ"),
        ("run {} a=3 b=4", NET),
        ("run {} a=3 b=4", "adder4.circ"),
        (f"run {NET} -i {{}}", "in.csv"),
        (f"run {NET} -i {{}} -o -", "in.npy"),
        ("run tsp.circ -i {}", "edges.csv"),
        ("run tsp.circ {}", "edges.csv"),
        ("stats {}", NET),
        ("verify {} adder4.circ", NET),
        (f"verify {NET} {{}}", "adder4.circ"),
        ("trace {} a=1 b=2", NET),
        ("surgery adder4.circ --every xor={}", "stdin.circ"),
        ("generate turing {} --steps 2", "machine"),
        ("generate interpolate {} -q 2", "in.csv"),
    ],
)
def test_a_dash_reads_standard_input(line, file):
    Path("in.csv").write_text("a,b\n1,2\n3,4\n")
    np.save("in.npy", np.eye(8, dtype=np.uint8))
    Path("edges.csv").write_text("0,1,5\n1,2,6\n0,2,7\n")
    Path("stdin.circ").write_text("input a : bit\ninput b : bit\ny = or a b\noutput y\n")
    Path("machine").write_text("1RB1LB_1LA1RZ\n")
    call("generate tsp --cities 3 --max-weight 9 -o tsp.circ")
    expected = call(line.format(file)).stdout
    assert expected
    assert call(line.format("-"), Path(file).read_bytes()).stdout == expected
    with open(file) as redirected:
        assert call(line.format("-"), None, stdin=redirected).stdout == expected


@pytest.mark.parametrize(
    "line",
    [
        "compile adder4.circ --prove -o",
        *(f"{command} {NET} -o" for command in ("scramble", "lift", "export", "view", "key")),
        f"patch {NET} carry1=0 -o",
        f"patch {NET} carry1=0 --circuit",
        f"run {NET} a=1 b=2 -o",
        "generate sort --count 2 --max-value 3 -o",
    ],
)
def test_a_dash_writes_the_file_alone_to_standard_output(line):
    call(f"{line} out")
    assert call(f"{line} -").stdout == Path("out").read_bytes()
    assert not Path("-").exists()


def test_the_streams_may_be_sockets():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(Path("adder4.circ").read_bytes())
        ours.shutdown(socket.SHUT_WR)
        call("compile - --patchable", None, stdin=theirs, stdout=theirs)
        theirs.close()
        assert ours.makefile("rb").read() == Path(NET).read_bytes()


def test_what_a_stream_cannot_do_is_refused():
    assert "only once" in relucc("verify", "-", "-", status=2)
    assert "same file" in relucc("patch", NET, "carry1=0", "-o", "-", "--circuit", "-", status=2)
    assert "folder" in relucc("vnnlib", "--family", "cnf", "-o", "-", status=2)
    assert on_terminal("compile adder4.circ -o -", "stdout", status=2) == ""
    np.save("in.npy", np.zeros((1, 8), np.uint8))
    assert on_terminal(f"run {NET} -i in.npy -o -", "stdout").split() == ["sum", "0"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("compile far/x.y.circ.gz", "x.y.safetensors"),
        (f"export {NET}", "adder4.onnx"),
        (f"export {NET} --dense", "adder4.onnx"),
        (f"view {NET}", "adder4.html"),
        (f"lift {NET}", "adder4.lifted.aig"),
        (f"patch {NET} carry1=0", "adder4.patched.safetensors"),
        (f"scramble {NET}", "adder4.scrambled.safetensors"),
    ],
)
def test_the_output_is_named_after_the_input(line, name):
    Path("far").mkdir()
    Path("far/x.y.circ.gz").write_bytes(gzip.compress(Path("adder4.circ").read_bytes()))
    call(f"{line} -o named")
    for _ in range(2):  # the second time replaces relucc's own file
        assert name in call(line).stdout.decode()
        assert Path(name).read_bytes() == Path("named").read_bytes()


def test_a_benchmarks_folder_is_named_after_its_source():
    Path("f.cnf").write_text("p cnf 1 1\n1 0\n")
    assert relucc("vnnlib", "f.cnf").endswith("wrote f/\n")
    assert Path("f/answers.json").exists()


@pytest.mark.parametrize(
    ("line", "name", "content"),
    [
        ("compile adder4.circ", NET, b"\2\0\0\0\0\0\0\0{}"),
        ("compile adder4.circ", NET, b"Buy milk."),
        (f"compile {NET}", NET, b"input a : bit\noutput a\n"),
        (f"view {NET}", "adder4.html", b"<!DOCTYPE html><p>My notes on relucc"),
        (f"export {NET}", "adder4.onnx", b"\x08\x08\x12\x07pytorch"),
    ],
)
def test_a_default_never_replaces_the_users_file(line, name, content):
    Path(name).write_bytes(content)
    assert "would overwrite" in relucc(*line.split(), status=2)
    assert Path(name).read_bytes() == content


def verdict_of(line, status):
    found = json.loads(call(f"verify --json {line}", status=status).stdout)
    assert next(iter(found)) == "verdict"
    plain = call(f"verify {line}", status=status)
    assert found["message"] in (plain.stdout or plain.stderr).decode()
    return found


@pytest.fixture
def hard():
    Path("hard.circ").write_text("input a : bits<40>\ninput b : bits<40>\ny = mul a b\noutput y\n")
    return "hard.circ"


def test_every_outcome_is_one_json_object(hard):
    found = verdict_of(f"{NET} adder4.circ", 0)
    assert (found["verdict"], found["method"]) == ("equal", "exhaustive")
    assert (found["inputs_tried"], found["counterexample"]) == (256, None)
    found = verdict_of(f"{NET} adder4.circ --samples 5 --seed 3", 0)
    assert (found["method"], found["inputs_tried"], found["seed"]) == ("random", 5, 3)
    found = verdict_of(f"{NET} adder4.circ --prove", 0)
    assert (found["verdict"], found["method"], found["certified"]) == ("proved", "proof", True)
    relucc("compile", hard)
    assert verdict_of(f"hard.safetensors {hard} --prove --budget 0", 3)["verdict"] == "undecided"
    assert verdict_of(f"{NET} 'no\"such'", 2)["verdict"] == "error"


@pytest.mark.parametrize(("option", "verdict"), [("", "different"), ("--prove", "refuted")])
@pytest.mark.parametrize("signed", ["", "--signed"])
def test_a_counterexample_has_exact_values(option, verdict, signed):
    Path("s.circ").write_text(SIGNED.format("identity"))
    Path("not.circ").write_text(SIGNED.format("not"))
    relucc("compile", "s.circ")
    found = verdict_of(f"s.safetensors not.circ {option} {signed}", 1)
    example = found["counterexample"]
    a = example["inputs"]["a"]
    flipped = -1 - a if signed else 2**70 - 1 - a
    assert found["verdict"] == verdict
    assert (example["network_outputs"], example["source_outputs"]) == ({"y": a}, {"y": flipped})
    assert f"input: a={a}\n" in found["message"]
    assert f"gives {a}, the source {flipped}" in found["message"]


def test_an_output_outside_its_type_is_still_json():
    Path("id.circ").write_text("input a : bits<2>\noutput a\n")
    relucc("compile", "id.circ")
    edit_tensor(Path("id.safetensors"), "bias", [0.5, 0])
    example = verdict_of("id.safetensors id.circ", 1)["counterexample"]
    assert example["network_outputs"] == {"a": [0.5, 0]}


def test_compile_proves_what_it_saves(hard):
    options = ["--fix", "a=3", "--name-wires", "--layout", "mlp"]
    counts = relucc("compile", "adder4.circ", *options)
    plain = Path(NET).read_bytes()
    Path(NET).unlink()
    assert relucc("compile", "adder4.circ", *options, "--prove").startswith(counts + "proved: ")
    assert Path(NET).read_bytes() == plain

    assert "add --prove" in relucc("compile", hard, "--budget", 1, status=2)
    assert "budget" in relucc("compile", hard, "--prove", "--budget", -1, status=2)
    assert not Path("hard.safetensors").exists()
    assert "saved, but not proved" in relucc("compile", hard, "--prove", "--budget", 0, status=3)
    assert relucc("run", "hard.safetensors", "a=6", "b=7") == "y=42\n"


def test_run_takes_a_source_with_its_options():
    before = set(os.listdir())
    assert relucc("run", "adder4.circ", "a=9", "b=8") == "sum=17\n"
    assert relucc("run", "adder4.circ", "--fix", "a=9", "b=8") == "sum=17\n"
    assert set(os.listdir()) == before
    assert "is for a source" in relucc("run", NET, "--fix", "a=9", "b=8", status=2)
    assert "overwrite" in relucc("run", "adder4.circ", "a=1", "b=1", "-o", "adder4.circ", status=2)


@pytest.mark.skipif(not shutil.which("yosys"), reason="Yosys is not installed")
def test_run_takes_a_design_of_several_files():
    Path("top.v").write_text("module top(input a, output y); flip f(a, y); endmodule\n")
    Path("flip.v").write_text("module flip(input a, output y); assign y = !a; endmodule\n")
    assert relucc("run", "top.v", "flip.v", "a=0") == "y=1\n"


def test_progress_never_goes_back():
    ands = 300000
    random = np.random.default_rng(0)
    nodes = np.arange(65, 65 + ands)
    operands = 2 * (nodes[:, None] - random.integers(1, 65, (ands, 2))) + random.integers(
        0, 2, (ands, 2)
    )
    lines = [f"aag {64 + ands} 64 0 {ands // 4} {ands}", *range(2, 130, 2), *(2 * nodes[3::4])]
    lines += [f"{2 * node} {a} {b}" for node, (a, b) in zip(nodes, operands, strict=True)]
    Path("long.aag").write_text("".join(f"{line}\n" for line in lines))
    shown = on_terminal("compile long.aag", "stderr")
    percents = [int(each) for each in re.findall(r"(\d+)%", shown)]
    assert len(set(percents)) > 1
    assert percents == sorted(percents)
    assert percents[-1] <= 100
    assert shown.endswith("\r\x1b[K")
