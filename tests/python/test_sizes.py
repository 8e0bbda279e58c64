"""No netlist of the corpus grows. A change that makes one smaller should pin the new figure."""

import json
from pathlib import Path

import pytest

from command_line import compile_corpus, relucc

ROWS = map(str.split, Path(__file__).with_name("corpus_sizes.txt").read_text().splitlines()[1:])
BOUNDS = {
    (name, optimize): [int(figure) for figure in pair]
    for name, *figures in ROWS
    for optimize, pair in (("size", figures[:2]), ("depth", figures[2:]))
}


@pytest.mark.parametrize(("name", "optimize"), BOUNDS)
def test_a_netlist_takes_no_more_than_it_did(tmp_path, name, optimize):
    stats = json.loads(relucc("stats", compile_corpus(tmp_path, name, optimize), "--json"))
    neurons, depth = BOUNDS[name, optimize]
    assert stats["neurons"] <= neurons
    assert stats["depth"] <= depth
