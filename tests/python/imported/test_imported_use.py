"""Proofs past enumeration, near ties, rounding, and the other commands on a model from outside."""

import itertools
import json
import re
from fractions import Fraction

import numpy as np
import pytest
from oracle import Task, exact_outputs

import relucc
from command_line import relucc as command
from relucc._imported.models import compare
from relucc._verify import prove_model

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
COPY = relucc.parse("input x : bit\noutput x\n")


def on_words(gate, width):
    return f"input a : bits<{width}>\ninput b : bits<{width}>\ny = {gate} a b\noutput y\n"


def perceptron(*layers, dtype=torch.float32):
    modules = []
    for weight, bias in layers:
        modules += [torch.nn.Linear(1, 1), torch.nn.ReLU()]
        modules[-2].weight.data = torch.as_tensor(weight, dtype=dtype).clone()
        modules[-2].bias.data = torch.as_tensor(bias, dtype=dtype).clone()
        modules[-2].in_features = modules[-2].weight.shape[1]
    return torch.nn.Sequential(*modules[:-1])


def comparator(width, needle=None):
    """Its logit has the sign of b - a - 1/2, but for the inputs that match the needle's signs."""
    places = 0.37 * np.concatenate([-(2.0 ** np.arange(width)), 2.0 ** np.arange(width)])
    needle = np.zeros(2 * width) if needle is None else needle
    first = np.stack([places, -places, needle]), [-0.18, 0.18, 0.5 - max((needle > 0).sum(), 1)]
    return perceptron(first, ([[1.1, -0.9, 1e6]], [0]))


def with_noise(model, size):
    generator = torch.Generator().manual_seed(0)
    for parameter in model.parameters():
        parameter.data += size * torch.randn(parameter.shape, generator=generator)
    return model


def export(model, path):
    torch.onnx.export(model, (torch.zeros(1, model[0].in_features),), path, dynamo=False)
    return path


def test_a_comparator_of_32_inputs_is_proved_and_a_rare_fault_is_found():
    source = relucc.parse(on_words("lt", 16))
    proof = relucc.prove(comparator(16), source, readout="sign")
    assert proof and proof.rounding.survives and 0.1 < proof.rounding.margin <= 0.9 * 0.18001

    # The top bits make a > b, and 22 others must match.
    choices = np.random.default_rng(0)
    needle = choices.choice([-1.0, 1.0], 32)
    needle[[15, 31]], needle[choices.choice(15, 8, replace=False)] = (1, -1), 0
    model = comparator(16, needle)
    assert relucc.verify(model, source, readout="sign", samples=5000)
    proof = relucc.prove(model, source, readout="sign")
    assert proof.verdict == "refuted" and not proof.share.exact and "estimated" in str(proof)
    assert len({tuple(each.inputs.values()) for each in proof.failures}) == 5
    for failure in proof.failures:
        a, b = failure.inputs.values()
        bits = [(a | b << 16) >> at & 1 for at in range(32)]
        [[logit]] = exact_outputs([(each.weight, each.bias) for each in model[::2]], [bits])
        assert logit > 0 and a >= b


@pytest.mark.parametrize("wrong_count", [None, 33])
def test_parity_of_40_inputs_is_settled_count_by_count(wrong_count):
    # A zigzag in the count of ones, with a dent at one count.
    zigzag = np.array([2, *(4 * (-1) ** count for count in range(1, 40))], float)
    if wrong_count:
        zigzag[wrong_count - 1 : wrong_count + 2] -= 1.01 * np.array([1, -2, 1])
    first = np.ones((40, 40)), -np.arange(40)
    model = with_noise(perceptron(first, (zigzag[None], [-1])), 1e-6)
    source = relucc.parse("input x : bits<40>\ny = parity x\noutput y\n")
    proof = prove_model(compare(model, source, "sign", None), test_first=False)
    assert proof.verdict == ("refuted" if wrong_count else "proved")
    assert all(each.inputs["x"].bit_count() == wrong_count for each in proof.failures)


def test_a_model_of_ours_comes_back(tmp_path):
    source = relucc.parse(on_words("add", 16))
    net = relucc.compile(source, layout="mlp", dtype="float32")
    net.to_onnx(tmp_path / "adder.onnx", dense=True)
    loaded = relucc.load(tmp_path / "adder.onnx")
    assert (loaded.inputs, loaded.stats.neurons) == (net.inputs, net.stats.neurons)
    assert loaded(a=60000, b=7000) == {"y": 1464}
    assert relucc.prove(loaded, source).rounding.survives
    tuned = with_noise(net.to_torch(dense=True), 1e-7)
    assert relucc.prove(tuned, source, budget=0.3).verdict == "refuted"
    assert relucc.prove(tuned, source, readout="nearest").verdict == "proved"
    net.to_onnx(tmp_path / "sparse.onnx")
    with pytest.raises(relucc.InputError, match="only the dense form"):
        relucc.load(tmp_path / "sparse.onnx")


def test_whole_weights_are_proved_as_logic():
    source = relucc.parse(on_words("mul", 16))
    model = relucc.compile(source, layout="mlp", dtype="float32").to_torch(dense=True)
    proof = relucc.prove(model, source, readout="sign")
    assert proof and "as logic" in proof.explanation


@pytest.mark.parametrize(
    ("speck", "readout", "verdict"),
    [
        (2.0**-100, "sign", "proved"),
        (0, "sign", "refuted"),
        (-(2.0**-100), "sign", "refuted"),
        (1, "exact", "proved"),
    ],
)
def test_a_sum_that_float64_gets_wrong_is_taken_exactly(speck, readout, verdict):
    model = perceptron(([[1]] * 3, [0] * 3), ([[2.0**60, speck, -(2.0**60)]], [0]))
    proof = relucc.prove(model, COPY, readout=readout)
    assert proof.verdict == verdict
    assert not proof.rounding


def test_ties_read_as_the_lower_value():
    for weights, biases, verdict in [([0, 1], [0, 0], "proved"), ([-1, 0], [1, 0], "refuted")]:
        model = perceptron(([[each] for each in weights], biases))
        assert relucc.prove(model, COPY, readout="argmax").verdict == verdict
    assert relucc.prove(perceptron(([[0.5]], [0.5])), COPY, readout="nearest")
    assert not relucc.prove(perceptron(([[0.5]], [0])), COPY, readout="nearest")


def test_survival_depends_on_the_format(tmp_path):
    source, model = relucc.parse(on_words("lt", 9)), comparator(9)
    for dtype, survives in [(None, True), (torch.float64, True), ("bfloat16", False)]:
        proof = relucc.prove(model, source, readout="sign", dtype=dtype)
        assert proof and proof.rounding.survives == survives
        assert ("not shown" in str(proof)) != survives
    # Zero times an overflow is not a number.
    unused = perceptron(([[1], [60000]], [0, 60000]), ([[1, 0]], [0]), dtype=torch.float16)
    assert unused(torch.ones(1, dtype=torch.float16)).isnan()
    assert relucc.prove(unused, COPY).rounding == relucc.Rounding("float16", False, 0)


def test_an_estimate_is_near_the_share_and_a_budget_ends_a_proof():
    source = relucc.parse(on_words("lt", 20))
    always = perceptron((np.zeros((1, 40)), [1]))
    share = relucc.verify(always, source, readout="sign", samples=10000).share
    assert not share.exact and share.inputs == 10000 and 4800 < share.wrong < 5200
    assert relucc.prove(comparator(20), source, readout="sign", budget=0).verdict == "undecided"


@pytest.mark.parametrize("encoding", ["bits", "signs", "numbers", "one_hot"])
def test_a_loaded_model_takes_the_sources_ports(encoding, tmp_path):
    text = "input a : bits<3>\ninput b : num<-1,1.5,1>\ny = above b 0\noutput y\n"
    task = Task(text, lambda a, b: b > 0, [encoding] * 2)
    weights = torch.arange(len(task.inputs[0]))[None] ** 2 / 8 - 1
    net = relucc.load(perceptron((weights, [0.5])), task.source, readout="sign", encoding=encoding)
    net.save(tmp_path / "net.safetensors")
    a, b = np.array(task.points, float).T
    expected = exact_outputs([(weights, torch.tensor([0.5]))], task.inputs)
    assert [[Fraction(each)] for each in net(a=a, b=b)["y"].tolist()] == expected
    wrong = len(task.wrong_points("sign", expected))
    assert relucc.prove(net, task.source).share.wrong == wrong
    with pytest.warns(relucc.ExactnessWarning):
        proof = relucc.prove(tmp_path / "net.safetensors", task.source, readout="sign")
    assert proof.share.wrong == wrong


def test_the_command_line_takes_an_onnx_file(tmp_path):
    source = tmp_path / "less.circ"
    source.write_text(on_words("lt", 3))
    right = export(comparator(3), tmp_path / "right.onnx")
    wrong = export(comparator(3, np.array([1.0, 0, 1, 0, -1, -1])), tmp_path / "wrong.onnx")
    verdict = json.loads(command("verify", right, source, "--readout", "sign", "--prove", "--json"))
    assert (verdict["verdict"], verdict["rounding"]["survives"]) == ("proved", True)
    assert command("verify", right, source, "--readout=sign").startswith("equal on all 64 inputs")
    command("verify", right, source, status=1)
    command("verify", wrong, source, "--readout", "sign", "--prove", status=1)
    assert "would fit" in command("verify", right, source, "--readout", "argmax", status=2)
    assert json.loads(command("stats", right, "--json"))["neurons"] == 3
    ran = json.loads(command("run", wrong, "a=5", "b=0", "--source", source, "--json"))
    assert ran["y"] == relucc.load(wrong)(x=5)["y"] > 0
    command("view", right, "--source", source, "-o", tmp_path / "page.html")
    assert '"name":"b"' in (tmp_path / "page.html").read_text()
    for model, answer in [(right, "unsat"), (wrong, "sat")]:
        options = ["--against", source, "--readout", "sign", "-o", tmp_path / "questions"]
        assert re.fullmatch(rf"\w+: \d+ ReLUs, {answer}\n", command("vnnlib", model, *options))


@pytest.mark.parametrize("readout", ["exact", "sign", "argmax", "nearest"])
@pytest.mark.parametrize("scale", [1, 0.9])
def test_a_benchmark_is_satisfied_just_where_the_model_is_wrong(readout, scale, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    text = "input a : num<0,2>\ninput b : num<0,2>\ny = lt a b\noutput y\n"
    task = Task(text, lambda a, b: a < b, ["one_hot", "numbers"])
    weights = [[0, -0.5, -2, 1], [0, 0, 0, 0]][:: -1 if readout == "argmax" else 2]
    model = perceptron((scale * np.array(weights), [0] * len(weights)))
    outputs = exact_outputs([(model[0].weight, model[0].bias)], task.inputs)
    wrong = task.wrong_points(readout, outputs)
    options = {"readout": readout, "encoding": task.encoding}
    answer = relucc.vnnlib.write_model(model, task.source, tmp_path, **options)
    assert answer.satisfiable == bool(wrong) == (readout != "nearest")
    [listed] = json.loads((tmp_path / "answers.json").read_text())["instances"]
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for bits in itertools.product([0.0, 1.0], repeat=4):
        point = min(bits[0] + 2 * bits[1], 2), min(bits[2] + 2 * bits[3], 2)
        [[shortfall, guard]] = session.run(None, {"input": np.float32([bits])})[0]
        assert guard == 0 and abs(shortfall) >= listed["margin"]
        if listed["margin"] > 0 or abs(shortfall) > 1e-4:
            assert (shortfall >= 0) == (point in wrong)
        assert list(bits) != answer.witness or point in wrong


def test_a_recalled_margin_is_never_more_than_the_true_one():
    source = relucc.parse("input x : bits<10>\ny = parity x\noutput y\n")
    zigzag = [2, *(4 * (-1) ** count for count in range(1, 10))]
    verdicts = set()
    for size in np.geomspace(1e-4, 0.03, 16):
        model = with_noise(perceptron((np.ones((10, 10)), -np.arange(10)), ([zigzag], [-1])), size)
        sides = compare(model, source, "sign", None)
        tried, bounded = prove_model(sides), prove_model(sides, test_first=False, most_tried=1)
        assert bounded.verdict == tried.verdict
        assert not tried or 0 < bounded.rounding.margin <= tried.rounding.margin + 1e-9
        verdicts.add(tried.verdict)
    assert verdicts == {"proved", "refuted"}
