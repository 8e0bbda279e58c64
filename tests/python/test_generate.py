"""Each generator, called from Python. The C++ tests compare them with plain implementations."""

import math

import numpy as np
import pytest

import relucc
from command_line import ROOT
from command_line import relucc as run_program
from relucc import InputError, bits, generate

EXAMPLES = ROOT / "examples" / "algorithms"


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: generate.apsp(3), "apsp --vertices 3"),
        (
            lambda: generate.apsp(3, 2.5, fraction=1, directed=True, missing=True),
            "apsp --vertices 3 --max-weight 2.5 --fraction 1 --directed --missing",
        ),
        (lambda: generate.tsp(4, 9, directed=True), "tsp --cities 4 --max-weight 9 --directed"),
        (lambda: generate.mst(4, missing=True), "mst --vertices 4 --missing"),
        (
            lambda: generate.knapsack(2, 5, max_weight=3),
            "knapsack --items 2 --capacity 5 --max-weight 3",
        ),
        (
            lambda: generate.edit_distance(2, 3, alphabet=4, missing=True),
            "edit-distance --length 2 --other-length 3 --alphabet 4 --missing",
        ),
        (lambda: generate.sort(4), "sort --count 4"),
        (lambda: generate.sort(3, bits(2)), "sort --count 3 --type bits<2>"),
        (lambda: generate.function([0, 1, 1, 1]), "function --values 0111"),
        (
            lambda: generate.turing("1RB1LB_1LA1RZ", 4, 2, head=True, tape=True, chain=True),
            "turing 1RB1LB_1LA1RZ --steps 4 --cells 2 --head --tape --chain",
        ),
    ],
)
def test_generators_give_the_command_lines_circuits(build, words):
    assert str(build()) == run_program("generate", *words.split())


def test_lists_fill_numbered_ports():
    net = relucc.compile(generate.edit_distance(6, 7))
    assert net(a=b"kitten", b=b"sitting") == {"distance": 3}
    net = relucc.compile(generate.knapsack(3, 10))
    assert net(weight=[5, 4, 6], value=np.array([10, 40, 30]), capacity=10) == {"best": 70}
    with pytest.raises(InputError, match="no input is named 'weight_3'"):
        net(weight=[1, 1, 1, 1], value=[1, 1, 1], capacity=1)


def test_a_graph_file_is_an_input(tmp_path):
    (tmp_path / "roads.txt").write_text("ash birch 4\nbirch cedar 5\nash cedar 20\n")
    net = relucc.compile(generate.apsp(3, 20))
    graph = generate.read_graph(net, tmp_path / "roads.txt")
    assert graph.vertices == ["ash", "birch", "cedar"]
    assert net(graph.inputs) == {"d_0_1": 4, "d_0_2": 9, "d_1_2": 5}


def test_a_machine_is_a_path_or_its_text():
    path = EXAMPLES / "increment.tm"
    circuits = {str(generate.turing(given, 3, 2)) for given in (path, str(path), path.read_text())}
    assert len(circuits) == 1
    with pytest.raises(InputError, match="missing.tm"):
        generate.turing("missing.tm", 3)


def test_derandomize_fixes_a_seed_for_each_copy():
    @relucc.circuit(a=bits(3), b=bits(3), r=bits(3), s=bits(3))
    def probably_equal(a, b, r, s):
        return ~(relucc.gates.parity((a ^ b) & r) | relucc.gates.parity((a ^ b) & s))

    result = generate.derandomize(probably_equal, ["r", "s"], probability=0.75)
    assert (result.inputs_checked, result.probability, result.sampled) == (64, 0.75, False)
    assert 0 < len(result.seeds) <= result.bound
    assert all(seed.keys() == {"r", "s"} for seed in result.seeds)
    equal = relucc.circuit(lambda a, b: a == b, a=bits(3), b=bits(3))
    assert relucc.verify(relucc.compile(result.circuit), equal)
    with pytest.raises(InputError, match="a="):
        generate.derandomize(probably_equal, ["r", "s"], probability=0.9, reference=equal)


def test_an_approximation_is_exact_on_the_grid_and_its_error_falls():
    coarse, fine = (generate.approximate(math.sin, q, points=500) for q in (3, 6))
    assert fine.error < coarse.error / 4
    assert (fine.computation_error, fine.points) == (0, 500)
    assert fine.error == fine.discretisation_error < 2 * 2**-6
    grid = np.arange(65) / 64
    assert np.array_equal(fine.network(x=grid)["y"], np.trunc(np.sin(grid) * 64) / 64)


def test_a_function_may_have_several_inputs_and_outputs():
    net = generate.approximate(lambda x, y: (x * y, x - y), 2, 2, points=10, layout="mlp").network
    assert net(x0=0.5, x1=0.75) == {"y0": 0.25, "y1": -0.25}
    assert net.stats.layout == "mlp"


def test_a_functions_own_errors_come_through():
    with pytest.raises(ZeroDivisionError):
        generate.approximate(lambda x: 1 / x, 3)
    for result in (math.nan, None, "1"):
        with pytest.raises(InputError, match="not finite numbers"):
            generate.approximate(lambda x, result=result: result, 3)


def test_interpolation_passes_through_its_samples():
    circuit = generate.interpolate([[0.5, 0], [0.26, 1]], [3, -1.3], 2)
    assert relucc.compile(circuit)(x0=[0.5, 0.25, 0.5], x1=[0, 1, 1])["y"].tolist() == [3, -1.25, 0]
    assert generate.interpolate({"age": [1, 2]}, {"size": [3, 4]}, 1)(age=2) == {"size": 4}


def test_bad_requests_are_refused():
    for call, message in [
        (lambda: generate.tsp(40), "40"),
        (lambda: generate.apsp(2.5), "vertices must be a whole number"),
        (lambda: generate.sort(-1), "count must be"),
        (lambda: generate.function([0, 256]), "zeros and ones"),
        (lambda: generate.function([0, 1, 1]), "3"),
        (lambda: generate.interpolate([0.5, 0.51], [1, 2], 2), "0.5"),
        (lambda: generate.interpolate([1, 2], [1], 2), "a row a sample"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
