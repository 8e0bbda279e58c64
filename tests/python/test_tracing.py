"""Traced functions, compared with the same functions run on ordinary numbers."""

import functools
import hashlib
import math
import pickle
import runpy
from typing import Annotated, NamedTuple

import numpy as np
import pytest

import relucc
from command_line import ROOT
from relucc import InputError, TraceError, Wire, bit, bits, fixed, gates, mux, num
from samples import all_inputs


def check(traced, plain, *types):
    """The traced function of a and b, interpreted and compiled, equals `plain` on all inputs."""
    circuit = relucc.circuit(lambda a, b: {"y": traced(a, b)}, a=types[0], b=types[-1])
    inputs = all_inputs(circuit.inputs)
    expected = [plain(a, b) for a, b in zip(*inputs.values(), strict=True)]
    assert circuit(inputs)["y"].tolist() == expected
    assert relucc.compile(relucc.parse(str(circuit)))(inputs)["y"].tolist() == expected


COMPARISONS = [
    lambda a, b: a == b,
    lambda a, b: a != b,
    lambda a, b: a < b,
    lambda a, b: a <= b,
    lambda a, b: a > b,
    lambda a, b: a >= b,
    lambda a, b: (a == 2) | (b != 1),
    lambda a, b: (a < 2) ^ (b <= 1),
    lambda a, b: (a > 2) ^ (b >= 1),
]


@pytest.mark.parametrize(
    "function",
    [
        *COMPARISONS,
        lambda a, b: a + b - 3,
        lambda a, b: 5 - a * b,
        lambda a, b: np.int64(3) * -a + +b + -1,
        lambda a, b: sum([a, b, a]),
        lambda a, b: a**3 + b**0,
        lambda a, b: (a & ~3) | (9 ^ ~b),
        lambda a, b: (a << 1) ^ (b >> 2) ^ (a >> 99),
        lambda a, b: a << b,
        lambda a, b: a >> b,
        lambda a, b: a // (b | 1) + 13 // (b | 1),
        lambda a, b: a % (b | 1) + 13 % (b | 1),
    ],
)
def test_words_follow_python_modulo_their_width(function):
    check(function, lambda a, b: int(function(a, b)) % 16, bits(4))


@pytest.mark.parametrize(
    "function",
    [
        *COMPARISONS,
        lambda a, b: (a < 0.3) & (b != 0.3) & (a > -100),
        lambda a, b: 3 * a - b / 4 + 0.5,
        lambda a, b: 1 - a * b,
        lambda a, b: abs(a) ** 2 + -b,
        lambda a, b: math.floor(a) + math.ceil(-a) + b,
        lambda a, b: a // 2 + a % 2 + b // -4,
        lambda a, b: b // 3 + b % 3 + 7 // (b + 1),
    ],
)
def test_nums_follow_python_exactly(function):
    check(function, function, num(-3, 3, 2), num(0, 7))


def test_fixed_follows_the_papers_arithmetic():
    circuit = relucc.circuit(lambda a: [a + 7.75, a * 0.25, a / 3, 1 / a], a=fixed(2))
    text = """input a : fixed<2>
        top = const fixed<2> 7.75
        quarter = const fixed<2> 0.25
        three = const fixed<2> 3
        one = const fixed<2> 1
        o0 = add a top
        o1 = mul a quarter
        o2 = div a three
        o3 = div one a
        """ + "".join(f"output o{k}\n" for k in range(4))
    inputs = np.arange(-31, 32)[:, None] / 4
    assert np.array_equal(circuit(inputs), relucc.parse(text)(inputs))


def word(digits):
    return sum(digit << place for place, digit in enumerate(digits))


def digits(number):
    return [number >> place & 1 for place in range(4)]


@pytest.mark.parametrize(
    ("traced", "plain"),
    [
        (lambda a, b: a[-1] & b[1], lambda a, b: a >> 3 & b >> 1 & 1),
        (lambda a, b: relucc.concat(a[1:3], b[2:]), lambda a, b: a >> 1 & 3 | b & 12),
        (lambda a, b: a[::-1], lambda a, b: word(digits(a)[::-1])),
        (lambda a, b: relucc.concat(list(a)[::2]), lambda a, b: word(digits(a)[::2])),
        (lambda a, b: a.rotate_left(5), lambda a, b: (a << 1 | a >> 3) & 15),
        (lambda a, b: a.rotate_right(4), lambda a, b: a),
        (lambda a, b: a.to(bits(5)) + b.to("bits<5>"), lambda a, b: a + b),
        (lambda a, b: mux(a < b, a, 9), lambda a, b: 9 if a < b else a),
        (lambda a, b: mux(a[0], -1.5, 2), lambda a, b: 2 if a & 1 else -1.5),
        (lambda a, b: mux(a > b, [a, b], [b, a])[0], min),
        (lambda a, b: gates.max([a, b], 3), lambda a, b: max(a, b, 3)),
        (lambda a, b: gates.and_(a, b, 7), lambda a, b: a & b & 7),
        (
            lambda a, b: gates.affine(a[0], b[0], [2, -0.5], 1),
            lambda a, b: a % 2 * 2 - b % 2 / 2 + 1,
        ),
        (lambda a, b: gates.convert(a, num(0, 9)), lambda a, b: min(a, 9)),
        (lambda a, b: relucc.table(range(15, -1, -1), a, type=bits(4)), lambda a, b: 15 - a),
        (lambda a, b: relucc.table(lambda x, y: x - y / 2, a, b), lambda a, b: a - b / 2),
        (
            lambda a, b: relucc.exists(lambda x: x * a == b, bits(4)),
            lambda a, b: any(x * a % 16 == b for x in range(16)),
        ),
        (
            lambda a, b: relucc.forall(
                lambda x: relucc.exists(lambda y: (y & a[:2]) == (x & b[:2]), bits(2)), bits(2)
            ),
            lambda a, b: b & ~a & 3 == 0,
        ),
    ],
)
def test_slices_choices_tables_and_quantifiers(traced, plain):
    check(traced, plain, bits(4))


def test_every_gate_of_the_table_has_a_function():
    names = {name for name, *_ in relucc._core.gate_definitions()} - {"input", "call", "result"}
    assert {name.rstrip("_") for name in dir(gates)} == names
    assert "at least half" in gates.majority.__doc__
    with pytest.raises(AttributeError, match="no gate"):
        _ = gates.frobnicate


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a, x: a if a[0] else ~a, "relucc.mux"),
        (lambda a, x: max(x, -x), "relucc.mux"),
        (lambda a, x: 0 < x < 2, "relucc.mux"),
        (lambda a, x: a in [1, 2], "relucc.mux"),
        (lambda a, x: a in {1, 2}, "relucc.table"),
        (lambda a, x: [1, 2][a[0]], "relucc.table"),
        (lambda a, x: math.sin(x), "relucc.table"),
        (lambda a, x: a + x, "bits<4> and num<-3,3>"),
        (lambda a, x: a + 16, "not a value of bits<4>"),
        (lambda a, x: a < -1, "not a value of bits<4>"),
        (lambda a, x: a == "3", "not a number"),
        (lambda a, x: x + 0.3, "53 bits"),
        (lambda a, x: x / 3, "would round"),
        (lambda a, x: x.to(fixed(2)) // 3, "toward zero"),
        (lambda a, x: x[0], "has no bits"),
        (lambda a, x: a[3:0], "no bits of"),
        (lambda a, x: a << -1, "distance"),
        (lambda a, x: mux(a, a, a), "selector"),
        (lambda a, x: mux(a[0], [a], a), "two lists"),
        (lambda a, x: relucc.concat(a, 1), "no width"),
        (lambda a, x: relucc.table([1, 2], a), "16 values"),
        (lambda a, x: relucc.table(abs, a.to(bits(40))), "limit"),
        (lambda a, x: gates.at_least(1, x), "wires come before numbers"),
        (lambda a, x: None, "must return"),
        (lambda a, x: "a", "an output is a wire"),
    ],
)
def test_what_a_circuit_cannot_do_is_refused(function, message):
    with pytest.raises(InputError, match=message):
        relucc.circuit(function, a=bits(4), x=num(-3, 3))


def test_wires_stay_in_their_own_circuit():
    kept = []
    relucc.circuit(lambda a: kept.append(a) or a, a=bit)
    with pytest.raises(TraceError, match="only while"):
        _ = ~kept[0]
    with pytest.raises(TraceError, match="another circuit"):
        relucc.circuit(lambda b: b & kept[0], b=bit)


def test_types_come_from_annotations_or_keywords():
    @relucc.circuit(grid=[[bit] * 2] * 2)
    def f(a: bits(2), /, b: Annotated[Wire, num(0, 3)], c: "fixed(1)", grid, *, shift=1):
        return a << shift, b, c, grid[1][0]

    assert [f"{name}:{type}" for name, type in f.inputs[:4]] == [
        "a:bits<2>",
        "b:num<0,3>",
        "c:fixed<1>",
        "grid_0_0:bits<1>",
    ]
    assert f(a=1, b=2, c=0.5, grid=[[0, 0], [1, 0]]) == {"o0": 2, "b": 2, "c": 0.5, "grid_1_0": 1}


def test_parameters_without_a_type_are_refused():
    def plain(a: int):
        return a

    for function, types, message in [
        (lambda a: a, {}, "a has no type"),
        (plain, {}, "the parameter a: .* is not a type"),
        (lambda a: a, {"a": bit, "b": bit}, "b, which is not a parameter"),
        (lambda *a: a, {}, "take a list"),
        (bit, {}, "types go by name"),
    ]:
        with pytest.raises(TraceError, match=message):
            relucc.circuit(function, **types)


class Sum(NamedTuple):
    low: Wire
    carry: Wire


def full_adder(a, b, c):
    return Sum(a ^ b ^ c, gates.majority(relucc.concat(a, b, c)))


@pytest.mark.parametrize("copy", [lambda x: x, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_circuit_called_on_wires_is_a_subcircuit(copy):
    stage = copy(relucc.circuit(full_adder, a=bit, b=bit, c=bit))
    assert [port.name for port in stage.outputs] == ["low", "carry"]

    def ripple(a, b):
        carry, total = 0, []
        for x, y in zip(a, b, strict=True):
            result = stage(x, y, c=carry)
            total.append(result.low)
            carry = result.carry
        return relucc.concat(total, carry)

    check(ripple, lambda a, b: a + b, bits(3))
    assert str(relucc.circuit(ripple, a=bits(3), b=bits(3))).count("circuit full_adder") == 1


def test_a_circuit_from_text_can_be_called_too():
    nand = relucc.parse("input a : bit\ninput b : bit\ny = nand a b\noutput y\n")
    check(lambda a, b: functools.reduce(nand, [a, b, a]), lambda a, b: 1 - a + a * b, bit)


def test_names_and_scopes_reach_the_trace():
    @relucc.circuit(a=bits(4))
    def f(a):
        for step in range(2):
            with relucc.scope("steps"), relucc.scope(str(step)):
                a = (a + 3).named("a")
        return a.named("last")

    trace = relucc.compile(f, optimize="none").trace(a=1)
    assert dict(trace) == {"a": 1, "steps/0/a": 4, "steps/1/a": 7, "last": 7}


def test_the_sha256_example_agrees_with_hashlib():
    sha256 = runpy.run_path(str(ROOT / "examples" / "sha256.py"))["sha256"]
    for length, build in [(0, None), (56, None), (55, relucc.compile)]:
        messages = np.random.default_rng(length).integers(0, 256, (20, length), np.uint8)
        hasher = build(sha256(length), optimize="none") if build else sha256(length)
        digests = hasher(np.unpackbits(messages, axis=1, bitorder="little"))
        for message, digest in zip(messages, digests, strict=True):
            assert np.packbits(digest[::-1]).tobytes() == hashlib.sha256(message).digest()


def test_a_table_looks_a_dict_up_by_its_keys():
    squares = {value: value * value for value in (1, -1, 0)}
    check(lambda a, _: relucc.table(squares, a), lambda a, _: a * a, num(-1, 1))
    pairs = {(a, b): 3 * a - b for a in range(4) for b in (0, 0.5, 1)}
    check(lambda a, b: relucc.table(pairs, a, b), lambda a, b: 3 * a - b, bits(2), num(0, 1, 1))


@pytest.mark.parametrize("type", [bit, bits(3), num(0, 5)])
def test_numpy_holds_each_wire_whole(type):
    check(lambda a, b: np.array([a, b])[1], lambda _, b: b, type)
    check(lambda a, b: mux(a < b, np.array([a, b]), [b, a])[0], max, type)


def test_arrays_of_wires_are_multiplied_returned_and_passed_on():
    matrix = np.array([[1, 2], [3, -4]])
    product = relucc.circuit(lambda x: {"y": matrix @ np.array(x)}, x=[num(0, 7)] * 2)
    assert relucc.compile(product)(x=[5, 6]) == {"y_0": 17, "y_1": -9}
    check(lambda a, b: product(np.array([a, b]))["y"].sum(), lambda a, b: 4 * a - 2 * b, num(0, 7))


def test_any_key_names_an_output():
    assert relucc.circuit(lambda a: {22: a, 23: ~a}, a=bit)(a=1) == {"22": 1, "23": 0}


def test_divmod_and_counting_bits():
    check(lambda a, _: sum(divmod(a, 3)), lambda a, _: sum(divmod(a, 3)), bits(3))
    check(lambda a, _: sum(b.to(num(0, 1)) for b in a), lambda a, _: int(a).bit_count(), bits(3))


@pytest.mark.parametrize(
    ("type", "function", "message"),
    [
        (bit, lambda a: relucc.table({5, 7}, a), "a list, a dict or a function"),
        (bit, lambda a: relucc.table(5, a), "a list, a dict or a function"),
        (bit, lambda a: relucc.table({0: 5}, a), "no entry for 1"),
        (bits(3), lambda a: a // 0, "constant 0"),
        (bits(3), lambda a: a % 0, "constant 0"),
        (num(0, 5), lambda a: a % 0, "constant 0"),
        (fixed(2), lambda a: a / 0.0, "constant 0"),
        (bits(3), lambda a: 1 << a, "relucc.constant"),
        (bits(3), lambda a: 8 >> a, "relucc.constant"),
        (bit, lambda a: a.named(3), "must be a str"),
        (bit, lambda a: relucc.scope(3).__enter__(), "must be a str"),
    ],
)
def test_what_python_would_not_mean_is_refused(type, function, message):
    with pytest.raises(InputError, match=message):
        relucc.circuit(function, a=type)
