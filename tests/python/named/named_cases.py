"""Random circuits, the ways to compile and disguise them, and the interpreter as their oracle."""

import os
import random

import numpy as np

import relucc
from command_line import ROOT
from samples import values_of

SEEDS = int(os.environ.get("RELUCC_FORM_SEEDS", "1"))
ADDER = ROOT / "examples" / "adder4.circ"
LAYOUTS = {
    "dag": {},
    "mlp": {"layout": "mlp"},
    "dag-restore": {"restore": True},
    "mlp-restore": {"layout": "mlp", "restore": True},
    "dag-paper": {"gates": "paper"},
    "mlp-bfloat16": {"layout": "mlp", "dtype": "bfloat16"},
}
SCRAMBLES = {
    "plain": lambda net, seed: net,
    "permuted": lambda net, seed: net.scramble(seed, rescale=0, split=0, decoys=0),
    "scrambled": lambda net, seed: net.scramble(seed),
    "all-split": lambda net, seed: net.scramble(seed, rescale=8, split=1, decoys=1),
    "off-kink": lambda net, seed: net.scramble(seed, off_kink=True),
    "twice": lambda net, seed: net.scramble(seed, split=0.6).scramble(seed + 1, off_kink=True),
}


def random_circuit(seed, rounds=2):
    """Bits, words and signed numbers, with a constant, an alias, and a wire that nothing reads."""
    draw = random.Random(seed)
    number = draw.choice(["num<-2,1,1>", "num<-3,2>", "num<1,5>"])
    lines = ["input p : bit", "input w : bits<2>", f"input n : {number}", "two = const bits<2> 2"]
    bits, words, numbers = ["p"], ["w", "two"], ["n"]
    for at in range(rounds):
        lines += [
            f"u{at} = {draw.choice(['and', 'xor', 'add', 'sub', 'max'])} w {words[-1]}",
            f"low{at} = slice u{at} {draw.randrange(2)} 1",
            f"b{at} = {draw.choice(['and', 'or', 'xor', 'nand'])} low{at} {draw.choice(bits)}",
            f"s{at} = {draw.choice(['add', 'sub', 'min', 'max'])} {numbers[-1]} n",
            f"t{at} = convert s{at} : {number}",
            f"less{at} = lt t{at} n",
            f"m{at} = mux b{at} t{at} {draw.choice(numbers)}",
            f"v{at} = concat less{at} {draw.choice([*bits, f'b{at}'])}",
            f"idle{at} = not less{at}",
        ]
        bits += [f"b{at}", f"less{at}"]
        words.append(f"v{at}")
        numbers.append(f"m{at}")
    outputs = (words[-1], numbers[-1], "b0", "s0", "n")
    return relucc.parse("\n".join([*lines, *(f"output {name}" for name in outputs)]))


def random_values(net, name, samples, draw):
    """Any values of the wire's type, even those that the circuit never gives it."""
    text = next(wire["type"] for wire in net.key()["wires"] if wire["name"] == name)
    [port] = relucc.parse(f"input x : {text}\noutput x").inputs
    return draw.choice(values_of(port.type), samples)


def patched_outputs(circuit, inputs, values):
    """What `circuit.patch` gives, where each sample has its own values."""
    settings = list(zip(*(each.tolist() for each in values.values()), strict=True))
    outputs = np.empty(circuit(inputs).shape)
    for setting in set(settings):
        rows = [row for row, own in enumerate(settings) if own == setting]
        outputs[rows] = circuit.patch(dict(zip(values, setting, strict=True)))(inputs[rows])
    return outputs.tolist()


def check_every_patch(model, net, circuit, seed):
    """Each wire alone, and then three at once."""
    draw = np.random.default_rng(seed)
    inputs, outputs, wires = net.dataset(24, seed=seed)
    found, cache = model.run_with_cache(inputs)
    assert found.tolist() == outputs.tolist() == circuit(inputs).tolist()
    assert as_lists(cache) == as_lists(wires)
    changed = 0
    for names in [*([name] for name in wires), draw.choice(list(wires), 3, False).tolist()]:
        values = {name: random_values(net, name, len(inputs), draw) for name in names}
        expected = patched_outputs(circuit, inputs, values)
        assert model.run_with_patch(inputs, values).tolist() == expected, names
        changed += expected != outputs.tolist()
    assert changed > len(wires) // 3


def as_lists(values):
    return {name: each.tolist() for name, each in values.items()}
