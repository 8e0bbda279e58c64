"""`relucc vnnlib`, judged by Marabou and by ONNX Runtime."""

import csv
import importlib.util
import json
import re
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from command_line import corpus_file, relucc

# Zero on all bits. Unguarded, its network is not zero on fractions.
PARITIES = """input a : bit
input b : bit
input c : bit
ab = xor a b
left = xor ab c
bc = xor b c
right = xor a bc
differ = xor left right
output differ
"""


def instances(folder):
    answers = json.loads((folder / "answers.json").read_text())["instances"]
    with (folder / "instances.csv").open(newline="") as listing:
        assert list(csv.reader(listing)) == [[a["onnx"], a["vnnlib"], "60"] for a in answers]
    return answers


def evaluate(model, point):
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    return session.run(None, {"input": np.array([point], np.float32)})[0][0].tolist()


def marabou_verdict(folder, instance):
    """In a process of its own, since Marabou can overrun its time limit. A find must replay."""
    if importlib.util.find_spec("maraboupy") is None:
        pytest.skip("maraboupy is not installed")
    files = (folder / instance["onnx"], folder / instance["vnnlib"])
    command = [sys.executable, "-m", "maraboupy", *files, "--verbosity", "0"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    (verdict,) = {"sat", "unsat"}.intersection(output.splitlines())
    if verdict == "sat":
        point = [float(value) for value in re.findall(r"^\s*x\d+ = (\S+)", output, re.MULTILINE)]
        answer, distance = evaluate(files[0], point)
        assert answer == 1
        assert distance < 0.25
    return verdict


def check_witness(folder, instance):
    assert (instance["witness"] is not None) == (instance["answer"] == "sat")
    if witness := instance["witness"]:
        assert evaluate(folder / instance["onnx"], witness["X"]) == witness["Y"] == [1, 0]


@pytest.mark.parametrize("family", ["equivalence", "needle", "cnf"])
def test_marabou_agrees_on_four_of_each_verdict(tmp_path, family):
    relucc("vnnlib", "--family", family, "--size", 3, "--count", 8, "-o", tmp_path)
    answers = instances(tmp_path)
    assert sorted(each["answer"] for each in answers) == ["sat"] * 4 + ["unsat"] * 4
    for instance in answers:
        check_witness(tmp_path, instance)
        assert marabou_verdict(tmp_path, instance) == instance["answer"], instance["onnx"]


def test_the_verdict_holds_over_the_real_box_with_its_margin(tmp_path):
    (tmp_path / "parities.circ").write_text(PARITIES)
    relucc("vnnlib", tmp_path / "parities.circ", "-o", tmp_path)
    (instance,) = instances(tmp_path)
    assert instance["answer"] == marabou_verdict(tmp_path, instance) == "unsat"

    path = tmp_path / instance["vnnlib"]
    relaxed = path.read_text().replace("Y_0 0.5", "Y_0 0.375").replace("Y_1 0.125", "Y_1 0.25")
    assert relaxed.count("0.375") == relaxed.count("0.25") == 1
    path.write_text(relaxed)
    assert marabou_verdict(tmp_path, instance) == "unsat"


def test_a_published_formula_gets_a_witness(tmp_path):
    relucc("vnnlib", corpus_file("cnf/uf20-01.cnf"), "-o", tmp_path)
    (instance,) = instances(tmp_path)
    assert instance["answer"] == "sat"
    check_witness(tmp_path, instance)


def test_names_stay_text_and_the_property_keeps_to_plain_bounds(tmp_path):
    name = "x) (assert (<= Y_1 -1)) ;|"
    source = tmp_path / '=1+1,"a\nb.circ'
    source.write_text(f'input "{name}" : bits<2>\ny = parity "{name}"\noutput y\n')
    relucc("vnnlib", source, "-o", tmp_path / "out")
    (instance,) = instances(tmp_path / "out")
    assert instance["onnx"] == "_1_1__a_b.onnx"
    assert instance["witness"]["ports"].startswith(f"{name}=")
    lines = (tmp_path / "out" / instance["vnnlib"]).read_text().splitlines()
    statements = [line for line in lines if line and not line.startswith(";")]
    pattern = r"\(declare-const [XY]_\d Real\)|\(assert \([<>]= [XY]_\d \d\.\d+\)\)"
    assert [bool(re.fullmatch(pattern, line)) for line in statements] == [True] * 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a SOURCE or --family"),
        (["SOURCE", "--family", "cnf"], "either a SOURCE or --family"),
        (["SOURCE", "--seed", "1"], "only with --family"),
        (["SOURCE", "--budget", "-1"], "budget"),
        (["--family", "cnf", "--against", "SOURCE"], "only with a SOURCE"),
        (["--family", "cnf", "--size", "999"], "from 2 to 250"),
        (["--family", "needle", "--count", "0"], "from 1 to"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(tmp_path, arguments, message):
    source = tmp_path / "parities.circ"
    source.write_text(PARITIES)
    words = [source if word == "SOURCE" else word for word in arguments]
    assert message in relucc("vnnlib", *words, "-o", tmp_path / "out", status=2)
    assert not (tmp_path / "out").exists()
