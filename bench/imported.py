"""Proofs of float models with 32 inputs, beside Marabou.

The trained comparator is kept in the build folder, since training it takes a minute or two.
"""

import copy
import importlib.util
import json
import resource
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import relucc
from common import argument_parser, measure, print_table, program

WIDTH = 16
INPUTS = 2 * WIDTH
TIMEOUT = 60
SOURCES = {
    "less": f"input a : bits<{WIDTH}>\ninput b : bits<{WIDTH}>\ny = lt a b\noutput y\n",
    "parity": f"input x : bits<{INPUTS}>\ny = parity x\noutput y\n",
}
PLACES = np.concatenate([-(2.0 ** np.arange(WIDTH)), 2.0 ** np.arange(WIDTH)])
Layers = list[tuple[Any, Any]]


def as_module(layers: Layers) -> Any:
    import torch

    modules = []
    for weight, bias in layers:
        linear = torch.nn.Linear(weight.shape[1], weight.shape[0])
        linear.weight.data, linear.bias.data = (torch.tensor(x).float() for x in (weight, bias))
        modules += [linear, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1])


def built_comparator() -> Layers:
    """Two layers of 16 neurons, each a multiple of b - a - 1/2 or its negative, with noise."""
    choices = np.random.default_rng(0)
    signs = np.resize([1.0, -1.0], 16)
    scales = signs * choices.uniform(0.2, 1, 16)
    first = scales[:, None] * PLACES + choices.normal(0, 1e-3, (16, INPUTS)), -scales / 2
    second = np.outer(signs, signs) * choices.uniform(0.2, 1, (16, 16)), np.zeros(16)
    return [first, second, ((signs * choices.uniform(0.2, 1, 16))[None], np.zeros(1))]


def built_parity() -> Layers:
    """A zigzag in the count of ones, with noise."""
    zigzag = np.array([[2, *(4 * (-1) ** count for count in range(1, INPUTS))]])
    layers = [(np.ones((INPUTS, INPUTS)), -np.arange(INPUTS)), (zigzag, -np.ones(1))]
    noise = np.random.default_rng(0).normal
    return [(w + noise(0, 1e-4, w.shape), b + noise(0, 1e-4, b.shape)) for w, b in layers]


def examples(a: Any, b: Any) -> tuple[Any, Any]:
    """The bits, and whether a < b, all as -1 and 1."""
    import torch

    bits = (a | b << WIDTH)[:, None] >> np.arange(INPUTS) & 1
    return torch.tensor(2.0 * bits - 1).float(), torch.tensor(2.0 * (a < b) - 1).float()[:, None]


def hard_examples(choices: np.random.Generator, count: int) -> tuple[Any, Any]:
    """Words that are close, that share their high bits, or that lie on either side of a carry."""

    def low_bits(width: Any) -> Any:
        return choices.integers(1 << WIDTH, size=count) & ((1 << width) - 1)

    a, place = low_bits(WIDTH), choices.integers(WIDTH + 1, size=count)
    kind, rest = choices.integers(3, size=count), choices.integers(place + 1)
    edge = (a >> place | 1) << place
    b = np.choose(kind, [a + low_bits(place), a ^ low_bits(place), edge + low_bits(rest)])
    a = np.where(kind == 2, edge - 1 - low_bits(rest), a)
    return examples(*choices.permuted(np.stack([a, b]) % (1 << WIDTH), axis=0))


def train_comparator() -> Layers:
    """Trains on hard pairs, and then on the narrowest margins and on relucc's counterexamples."""
    import torch

    torch.manual_seed(0)
    choices = np.random.default_rng(0)
    sizes = [(32, INPUTS), (32, 32), (1, 32)]
    model = as_module([(choices.normal(0, 0.1, size), np.zeros(size[0])) for size in sizes])
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.03, fused=True)

    def train(inputs: Any, signs: Any, rates: Any, margin: float) -> None:
        for rate in rates:
            optimizer.param_groups[0]["lr"] = rate
            batch = torch.randint(len(inputs), (256,))
            optimizer.zero_grad()
            logits = model(inputs[batch]) * signs[batch]
            torch.nn.functional.softplus(margin - logits).mean().backward()
            optimizer.step()

    train(*hard_examples(choices, 10**6), np.linspace(0.01, 0, 10000), 0)
    kept = [hard_examples(choices, 3000)]
    for _ in range(30):
        for _ in range(3):
            inputs, signs = hard_examples(choices, 300000)
            with torch.no_grad():
                narrowest = (model(inputs) * signs)[:, 0].topk(1500, largest=False).indices
            kept.append((inputs[narrowest], signs[narrowest]))
            inputs, signs = map(torch.cat, zip(*kept, strict=True))
            train(inputs, signs, np.linspace(0.002, 0, 400), 3)
        source = relucc.parse(SOURCES["less"])
        proof = relucc.prove(model, source, readout="sign", encoding="signs", budget=10)
        if not proof.failures:
            break
        kept.append(
            examples(*np.array([[*each.inputs.values()] for each in proof.failures] * 50).T)
        )
    (weight, bias), *rest = [
        (each.weight.detach().numpy(), each.bias.detach().numpy()) for each in model[::2]
    ]
    return [(2 * weight, bias - weight.sum(1)), *rest]


def trained_comparator(build: Path) -> Layers:
    path = build / "trained_comparator.npz"
    if not path.exists():
        np.savez(path, *(array for layer in train_comparator() for array in layer))
    arrays = list(np.load(path).values())
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def with_needle(layers: Layers) -> Layers:
    """One more neuron a layer says "less" where 24 bits match, of which the top two make a > b."""
    choices = np.random.default_rng(1)
    signs = choices.choice([-1.0, 1.0], INPUTS)
    signs[[WIDTH - 1, INPUTS - 1]] = 1, -1
    signs[choices.choice(WIDTH - 1, INPUTS - 24, replace=False)] = 0
    (weight, bias), *middle, (last, last_bias) = copy.deepcopy(layers)
    planted = [(np.vstack([weight, signs]), np.append(bias, 1 - (signs > 0).sum()))]
    for weight, bias in middle:
        wider = np.pad(weight, ((0, 1), (0, 1)))
        wider[-1, -1] = 1
        planted.append((wider, np.append(bias, 0)))
    return [*planted, (np.append(last, [[1e7]], axis=1), last_bias)]


def ask_marabou(path: str, task: str) -> str:
    """Two queries, one for each answer. The source is a linear constraint, which suits Marabou."""
    from maraboupy import Marabou, MarabouUtils

    def equation(kind: Any, variables: Any, weights: Any, scalar: float) -> Any:
        made = MarabouUtils.Equation(kind)
        for variable, weight in zip(variables, weights, strict=True):
            made.addAddend(float(weight), int(variable))
        made.setScalar(scalar)
        return made

    kinds = Marabou.MarabouCore.Equation
    for answer in (0, 1):
        network = Marabou.read_onnx(path)
        inputs, output = network.inputVars[0].ravel(), network.outputVars[0].ravel()[0]
        for each in inputs:
            network.setLowerBound(each, 0)
            network.setUpperBound(each, 1)
            ends = [equation(kinds.LE, [each], [1], 0), equation(kinds.GE, [each], [1], 1)]
            network.addDisjunctionConstraint([[end] for end in ends])
        if task == "less":
            network.addEquation(equation(kinds.GE if answer else kinds.LE, inputs, PLACES, answer))
        else:
            count = network.getNewVariable()
            network.setLowerBound(count, 0)
            network.setUpperBound(count, INPUTS)
            network.addEquation(equation(kinds.EQ, [*inputs, count], [1] * INPUTS + [-1], 0))
            network.addDisjunctionConstraint(
                [
                    [equation(kind, [count], [1], ones) for kind in (kinds.LE, kinds.GE)]
                    for ones in range(answer, INPUTS + 1, 2)
                ]
            )
        (network.setUpperBound if answer else network.setLowerBound)(output, 0)
        verdict, values, _ = network.solve(
            options=Marabou.createOptions(verbosity=0), verbose=False
        )
        if verdict == "sat":
            bits = np.round([values[each] for each in inputs])
            wanted = bits @ PLACES > 0 if task == "less" else bits.sum() % 2 == 1
            logit = network.evaluateWithoutMarabou([bits[None]])[0].item()
            return "refuted" if (logit > 0) != wanted else "a false counterexample"
        if verdict != "unsat":
            return f"no verdict ({verdict})"
    return "proved"


def marabou_cell(path: Path, task: str) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, __file__, "--marabou", path, task],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (TIMEOUT, TIMEOUT)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if done.returncode > 0:
        sys.exit(done.stderr)
    verdict = "no verdict" if done.returncode else done.stdout.splitlines()[-1]
    return f"{verdict}, {seconds:.1f} s"


def rows(build: Path, folder: Path) -> Iterator[list[object]]:
    import torch

    built, trained = built_comparator(), trained_comparator(build)
    for name, task, layers in [
        ("Built comparator", "less", built),
        ("The same, with a fault", "less", with_needle(built)),
        ("Trained comparator", "less", trained),
        ("The same, with a fault", "less", with_needle(trained)),
        ("Built parity", "parity", built_parity()),
    ]:
        model, source = folder / "model.onnx", folder / "source.circ"
        source.write_text(SOURCES[task])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.onnx.export(as_module(layers), (torch.zeros(1, INPUTS),), model, dynamo=False)
        options = ("--readout", "sign", "--prove", "--json")
        run = measure(program(build), "verify", model, source, *options, check=False)
        result = json.loads(run.output)
        rounding = result["rounding"]
        survives = rounding and ("yes" if rounding["survives"] else "not shown")
        relus = sum(len(bias) for _, bias in layers[:-1])
        ours = f"{result['verdict']}, {run.cpu_seconds:.1f} s"
        yield [name, relus, ours, survives or "", marabou_cell(model, task)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--marabou", nargs=2, help="only ask Marabou about this file and task")
    arguments = parser.parse_args()
    if arguments.marabou:
        print(ask_marabou(*arguments.marabou))
        return
    for package in ("maraboupy", "torch"):
        if importlib.util.find_spec(package) is None:
            sys.exit(f"the package {package} is not installed")
    with tempfile.TemporaryDirectory() as folder:
        header = ("Model", "ReLUs", "relucc", "Survives float32", "Marabou")
        print_table(header, rows(arguments.build, Path(folder)))


if __name__ == "__main__":
    main()
