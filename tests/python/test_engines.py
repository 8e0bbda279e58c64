"""Every engine gives what the lanes do, on rows, on planes and in steps."""

import numpy as np
import pytest

import relucc
from command_line import compile_corpus
from command_line import relucc as run_relucc

COUNTER = """
input enable : bit
state count : bits<8> = 250
one = const bits<8> 1
more = add count one
new = mux enable count more
next count = new
output count
"""


def packed(rows):
    return np.packbits(rows.T, axis=1, bitorder="little")


def varied_rows(samples, columns):
    """Each sample has its own share of ones, so that wide ANDs and long carries are met."""
    random = np.random.default_rng(samples)
    return (random.random((samples, columns)) < random.beta(0.4, 0.4, (samples, 1))).astype("u1")


@pytest.mark.parametrize(
    ("name", "optimize"),
    [
        ("epfl/sin.aig", "size"),
        ("epfl/max.aig", "size"),
        ("epfl/i2c.aig", "depth"),
        ("epfl/voter.aig", "size"),
        ("epfl/div.aig", "none"),
    ],
)
def test_real_circuits_run_as_in_lanes(tmp_path, name, optimize):
    net = relucc.load(compile_corpus(tmp_path, name, optimize))
    rows = varied_rows(5003, net.stats.inputs)
    expected = net.run(rows, engine="lanes")
    for engine in ("auto", "interpreter", "native"):
        assert np.array_equal(net.run(rows, engine=engine), expected)
        planes = net.run_packed(packed(rows), threads=2, engine=engine)
        assert np.array_equal(np.unpackbits(planes, 1, len(rows), "little").T, expected)


def test_planes_may_lie_in_any_order_or_be_empty():
    net = relucc.compile("examples/adder4.circ")
    rows = varied_rows(64, 8)
    assert np.array_equal(net.run_packed(np.asfortranarray(packed(rows))), packed(net(rows)))
    assert net.run_packed(packed(rows[:0])).shape == (net.stats.outputs, 0)


def test_what_cannot_be_packed_or_chosen_is_refused():
    net = relucc.compile("examples/adder4.circ")
    with pytest.raises(relucc.InputError, match=r"uint8 of \[8, bytes\], not uint8 of \[64, 8\]"):
        net.run_packed(varied_rows(64, 8))
    with pytest.raises(relucc.InputError, match="engine must be"):
        net.run(varied_rows(64, 8), engine="sse")
    numbers = relucc.compile(relucc.program(lambda x: x + 1, range(5)))
    with pytest.raises(relucc.InputError, match="a port that is a number"):
        numbers.run_packed(np.zeros((1, 1), np.uint8))
    with pytest.raises(relucc.InputError, match="only lanes can run"):
        numbers.run([[3]], engine="interpreter")


@pytest.mark.parametrize("engine", ["lanes", "interpreter", "native"])
def test_a_cell_counts_alike_in_each_engine(tmp_path, engine):
    (tmp_path / "counter.circ").write_text(COUNTER)
    net = relucc.compile(tmp_path / "counter.circ")
    enables = varied_rows(600, 90)[..., None]
    counts = (250 + np.cumsum(enables, axis=1) - enables) % 256
    expected = np.unpackbits(counts.astype(np.uint8), axis=2, bitorder="little")
    assert np.array_equal(net.run(enables, engine=engine), expected)
    assert np.array_equal(net.run(np.asfortranarray(enables), engine=engine), expected)
    np.save(tmp_path / "in.npy", enables)
    files = ("-i", tmp_path / "in.npy", "-o", tmp_path / "out.npy")
    run_relucc("run", tmp_path / "counter.circ", *files, "--engine", engine)
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)
