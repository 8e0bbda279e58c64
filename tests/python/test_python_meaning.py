"""A traced function means what it does in Python, or there is a warning."""

import itertools
import operator

import numpy as np
import pytest

import relucc
from relucc import InputError, TraceError, bit, bits, fixed, gates, num
from samples import all_inputs

pytestmark = pytest.mark.filterwarnings("error")
DIGITS = [num(0, 9)] * 3


def outputs(function, types, **inputs):
    return list(relucc.compile(relucc.circuit(function, **types))(**inputs).values())


def check(function, plain=None, **types):
    """Interpreted and compiled, the function equals itself on plain numbers, on all inputs."""
    circuit = relucc.circuit(function, **types)
    inputs = all_inputs(circuit.inputs)
    rows = zip(*(np.array(values).tolist() for values in inputs.values()), strict=True)
    expected = [list((plain or function)(*row)) for row in rows]
    for run in (circuit, relucc.compile(circuit)):
        assert np.array(list(run(inputs).values())).T.tolist() == expected
    return circuit


def less(a, b):
    return relucc.circuit(lambda x, y: x < y, x=num(0, 9), y=num(0, 9))(a, b)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: sum(x != y for x, y in zip(a, b, strict=True)),
        lambda a, b: (a[0] > b[0]) - (a[0] < b[0]),
        lambda a, b: (a[0] != 3) + 1,
        lambda a, b: -(a[0] >= 3),
        lambda a, b: ((a[0] > 1) & (b[0] > 1)).named("both") + (1 - (a[1] == b[1])),
        lambda a, b: np.not_equal(a, b, dtype=object).sum(),
        lambda a, b: gates.add([gates.in_closed(x, 2, 4) for x in a]),
        lambda a, b: less(a[0], b[0]) + less(a[1], b[1]),
    ],
)
def test_arithmetic_on_comparisons_warns_at_the_users_line(function):
    with pytest.warns(UserWarning, match="modulo 2") as caught:
        relucc.circuit(function, a=DIGITS, b=DIGITS)
    assert {warning.filename for warning in caught} == {__file__}


def test_comparisons_still_add_modulo_two():
    with pytest.warns(UserWarning, match="modulo 2"):
        check(lambda a, b: [(a > 0) + (b > 0)], lambda a, b: [a ^ b], a=bit, b=bit)


def test_arithmetic_that_cannot_mislead_is_quiet():
    check(
        lambda a, b: [1 - (a < b), (a < b) * (a > 0), sum([a < b]), (a < b) ^ (a > 0)],
        a=num(0, 3),
        b=num(0, 3),
    )
    check(lambda a, b: [a + b], lambda a, b: [a ^ b], a=bit, b=bit)
    count = lambda a, b: [sum(c.to(num(0, 1)) for c in (a > 0, b > 0))]  # noqa: E731
    check(count, lambda a, b: [a + b], a=bit, b=bit)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: gates.min(np.array(a), np.array(b)),
        lambda a, b: gates.min(a, b),
        lambda a, b: gates.min(np.array(a), 1),
    ],
)
def test_a_gate_that_reduces_several_arrays_warns(function):
    with pytest.warns(UserWarning, match="item by item"):
        assert outputs(function, {"a": DIGITS, "b": DIGITS}, a=[5, 6, 7], b=[9, 1, 9]) == [1]


def test_a_gate_on_one_list_is_quiet():
    function = lambda a: [gates.min(a), gates.max(np.array(a)), gates.max(a, 8)]  # noqa: E731
    assert outputs(function, {"a": DIGITS}, a=[5, 6, 7]) == [5, 7, 8]


def test_a_square_batch_for_a_list_warns():
    circuit = relucc.circuit(lambda x: x[0], x=DIGITS)
    net, square = relucc.compile(circuit), np.arange(9).reshape(3, 3)
    for run, batch in itertools.product([circuit, net], [square, square.tolist()]):
        with pytest.warns(UserWarning, match="last axis is taken as the samples"):
            assert run(x=batch)["x_0"].tolist() == [0, 1, 2]
    assert net(x=square[:, :2])["x_0"].tolist() == [0, 1]
    assert net(x=square[0]) == {"x_0": 0}
    assert net(x_0=square[0], x_1=square[1], x_2=square[2])["x_0"].tolist() == [0, 1, 2]
    grid = relucc.circuit(lambda x: x[0][1], x=[DIGITS] * 3)
    assert grid(x=square) == {"x_0_1": 1}
    with pytest.warns(UserWarning, match=r"\[3, 3, 3\]"):
        grid(x=np.zeros((3, 3, 3)))


@pytest.mark.parametrize("divisor", [1, 3, 4, 7, 113, -1, -3, -4, 0.5, 0.75, -1.5])
@pytest.mark.parametrize("type", [num(0, 20), num(-20, 9), num(-9, -2), num(-3, 3, 2)], ids=str)
def test_division_by_a_constant_is_pythons(type, divisor):
    circuit = check(lambda x: [x // divisor, x % divisor, *divmod(x, divisor)], x=type)
    remainder = circuit.outputs[1].type
    assert 0 in (remainder.low, remainder.high)
    assert remainder.high - remainder.low < abs(divisor)


@pytest.mark.parametrize("divisor", [num(1, 5), num(0, 5), num(-4, 3), num(-2, 2, 1)], ids=str)
@pytest.mark.parametrize("type", [num(0, 9), num(-9, 9), num(-2, 2, 2)], ids=str)
def test_division_by_a_wire_is_pythons(type, divisor):
    check(divmod_of, lambda x, m: divmod(x, m) if m else (0, x), x=type, m=divisor)


def divmod_of(x, m):
    return x // m, x % m


def test_remainders_do_not_grow():
    residues = {"a": num(0, 112), "b": num(0, 112)}
    circuit = check(lambda a, b: [((a + b) % 113 + b) % 113, (a - b) % 113], **residues)
    assert [port.type for port in circuit.outputs] == [num(0, 112)] * 2

    def generate(x):
        for _ in range(30):
            x = (5 * x + 3) % 16
        return [x]

    assert check(generate, x=num(0, 15)).outputs[0].type == num(0, 15)
    add = lambda a, b: (a + b) % 113  # noqa: E731
    table = relucc.circuit(lambda a, b: relucc.table(add, a, b), **residues)
    assert relucc.prove(relucc.compile(relucc.circuit(add, **residues)), table).verdict == "proved"


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "floordiv", "mod", "eq", "ne", "lt", "le", "gt", "ge"]
)
def test_a_wire_broadcasts_on_either_side(name):
    apply, array = getattr(operator, name), np.array([[1, 2], [3, 5]])
    check(
        lambda x: [*apply(array, x).flat, *apply(x, array).flat, apply(array[0, 1], x)], x=num(1, 6)
    )


def test_a_word_broadcasts_whole():
    masks = np.array([1, 6], np.uint8)
    check(lambda x: [*(x & masks), *(masks ^ x), *(x >> masks), x | np.array(2)], x=bits(3))


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b: np.array(a) + b[0], [14, 15, 16]),
        (lambda a, b: np.array(a) - np.array(a).sum(), [-13, -12, -11]),
        (lambda a, b: operator.imul(np.array(a), b[0]), [45, 54, 63]),
        (lambda a, b: np.equal(a, 6, dtype=object), [0, 1, 0]),
        (lambda a, b: np.array(a) == a[1], [0, 1, 0]),
        (lambda a, b: np.minimum(a, a[1]), [5, 6, 6]),
        (lambda a, b: relucc.mux(b[1] > 0, np.array(a), b[0]), [9, 9, 9]),
    ],
)
def test_arrays_of_wires(function, expected):
    assert outputs(function, {"a": DIGITS, "b": DIGITS}, a=[5, 6, 7], b=[9, 1, 9]) == expected


def test_comparing_an_array_of_wires_with_a_number_says_how():
    with pytest.raises(TraceError, match=r"np.equal\(array, 3, dtype=object\)"):
        relucc.circuit(lambda a: np.array(a) == 3, a=DIGITS)


@pytest.mark.parametrize(
    "index", [bit, bits(2), num(0, 4), num(2, 2), num(-5, 4), num(1, 3)], ids=str
)
@pytest.mark.parametrize("item", [bits(4), num(0, 9), fixed(3)], ids=str)
def test_a_wire_indexes_a_list(item, index):
    net = relucc.compile(relucc.circuit(lambda xs, i: {"y": xs[i]}, xs=[item] * 5, i=index))
    values, places = [3, 1, 4, 9, 5], range(index.low, index.high + 1)
    assert net(xs=values, i=list(places))["y"].tolist() == [values[place] for place in places]


def test_a_wire_indexes_rows_slices_words_and_tables():
    def function(m, i, j):
        flat = [*m[0], *m[1]]
        return [
            m[i][j],
            m[1][::-1][j],
            (m[0] + m[1])[j + 3],
            relucc.table(flat, j, i),
            relucc.table([7, m[0][0]], i),
        ]

    types = {"m": [DIGITS] * 2, "i": bit, "j": num(0, 2)}
    m = [[1, 2, 3], [4, 5, 6]]
    for i, j in itertools.product(range(2), range(3)):
        assert outputs(function, types, m=m, i=i, j=j) == [
            m[i][j],
            m[1][2 - j],
            m[1][j],
            m[i][j],
            [7, 1][i],
        ]
    check(lambda x, i: [x[i]], lambda x, i: [x >> i & 1], x=bits(3), i=num(0, 2))


@pytest.mark.parametrize(
    ("function", "index", "message"),
    [
        (lambda xs, i: xs[i], bits(2), "no index among 3 items"),
        (lambda xs, i: xs[i], num(-4, 0), "no index among 3 items"),
        (lambda xs, i: xs[i], num(0, 1, 1), "no index among 3 items"),
        (lambda xs, i: [*xs][i], num(0, 2), r"relucc.table\(items, wire\)"),
        (lambda xs, i: relucc.table(xs, i), bit, "call for 2 values"),
    ],
)
def test_an_index_that_may_miss_is_refused(function, index, message):
    with pytest.raises(InputError, match=message):
        relucc.circuit(function, xs=DIGITS, i=index)
