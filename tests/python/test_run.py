"""`relucc run` on files that NumPy itself writes and reads."""

import json
import subprocess

import numpy as np
import pytest

from command_line import PROGRAM, compile_text, edit_tensor, relucc, run_batch

XOR = "input a : bits<70>\ninput b : bits<70>\nx = xor a b\noutput x\n"
DOUBLE = "input x : num<-8,8,2>\ny = add x x\noutput y\n"
BITS = np.random.default_rng(1).integers(0, 2, (37, 140))
EXPECTED = BITS[:, :70] ^ BITS[:, 70:]


@pytest.fixture(scope="module")
def xor(tmp_path_factory):
    return compile_text(tmp_path_factory.mktemp("xor"), XOR)


@pytest.mark.parametrize("code", "?bBhHiIlLefdg")
def test_reads_every_type_in_every_order(xor, code):
    for byte_order, memory_order in ("<C", "<F", ">C", ">F"):
        dtype = np.dtype(code).newbyteorder(byte_order)
        outputs = run_batch(xor, BITS.astype(dtype, order=memory_order))
        assert outputs.dtype == np.uint8
        assert np.array_equal(outputs, EXPECTED)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_reads_later_versions_of_the_format(xor, tmp_path, version):
    with (tmp_path / "IN.NPY").open("wb") as file:
        np.lib.format.write_array(file, BITS, version)
    relucc("run", xor, "--input", tmp_path / "IN.NPY", "--output", tmp_path / "OUT.NPY")
    assert np.array_equal(np.load(tmp_path / "OUT.NPY"), EXPECTED)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("threads", [1, 3])
def test_streams_a_batch_of_several_chunks(xor, order, threads):
    inputs = np.random.default_rng(2).integers(0, 2, (90_001, 140), np.uint8)
    outputs = run_batch(xor, inputs.copy(order), "--threads", threads)
    assert np.array_equal(outputs, inputs[:, :70] ^ inputs[:, 70:])


def test_one_sample_as_text_and_as_json(xor):
    values = (f"b={2**69}", "a=0xff")
    assert relucc("run", xor, *values) == f"x={2**69 + 255}\n"
    assert json.loads(relucc("run", xor, *values, "--json")) == {"x": 2**69 + 255}
    assert "'b'" in relucc("run", xor, "a=1", status=2)
    assert "'a'" in relucc("run", xor, f"a={2**70}", "b=0", status=2)


def test_the_output_name_chooses_the_format(xor, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text("b;a\n1;3\n0;4\n")
    for name in ("out.csv", "out.json", "out.npy", "out.txt"):
        relucc("run", xor, "--input", table, "--output", tmp_path / name)
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "out.txt").read_text() == "x\n2\n4\n"
    assert json.loads((tmp_path / "out.json").read_text()) == [{"x": 2}, {"x": 4}]
    assert np.load(tmp_path / "out.npy").argmax(axis=1).tolist() == [1, 2]
    relucc("run", xor, "a=1", "b=3", "--output", tmp_path / "one.csv")
    assert (tmp_path / "one.csv").read_text() == "x\n2\n"


def test_works_in_a_pipeline(xor):
    command = [PROGRAM, "run", xor, "--input", "/dev/stdin"]
    assert subprocess.check_output(command, input="a,b\n5,1\n", text=True) == "x\n4\n"


def test_standard_output_is_never_replaced(xor, tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as file:
        subprocess.check_call([PROGRAM, "run", xor, "a=5", "b=1", "-o", "/dev/stdout"], stdout=file)
    assert log.read_text() == "earlier\nx\n4\n"


def test_no_inputs_no_neurons_and_no_samples(xor, tmp_path):
    constant = compile_text(tmp_path, "k = const fixed<2> -1.25\noutput k\n")
    assert relucc("run", constant) == "k=-1.25\n"
    assert run_batch(constant, np.zeros((3, 0))).tolist() == [[-1.25]] * 3
    assert run_batch(xor, np.zeros((0, 140), bool)).shape == (0, 70)


def test_an_edited_network_runs_as_it_now_is(tmp_path):
    network = compile_text(tmp_path, "input a : bit\nb = not a\noutput b\n")
    edit_tensor(network, "weight", [-1000.5])
    outputs = run_batch(network, np.array([[0], [1]]))
    assert (outputs.dtype, outputs.tolist()) == (np.float64, [[1], [-999.5]])
    done = subprocess.run([PROGRAM, "run", network, "a=1"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "b=-999.5\n")
    assert "uncertified" in done.stderr


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_restored_network_takes_noise_up_to_a_quarter_step(tmp_path, dtype):
    network = compile_text(tmp_path, XOR, "--restore")
    noisy = (BITS + np.random.default_rng(3).uniform(-0.25, 0.25, BITS.shape)).astype(dtype)
    outputs = run_batch(network, noisy)
    assert outputs.dtype == np.uint8
    assert np.array_equal(outputs, EXPECTED)
    assert np.array_equal(run_batch(network, noisy, "--real"), EXPECTED)
    noisy[5, 71] = 0.5
    np.save(tmp_path / "in.npy", noisy)
    error = relucc("run", network, "--input", tmp_path / "in.npy", status=2)
    assert "row 5 (counting from 0), port 'b', bit 1" in error


@pytest.mark.parametrize("options", [(), ("--gates", "paper"), ("--layout", "mlp"), ("--restore",)])
def test_numbers_of_each_kind(tmp_path, options):
    text = (
        "input a : fixed<2>\ninput b : fixed<2>\ninput n : num<-100,100>\ninput m : num<0,7,1>\n"
        "least = min a b\nless = lt a b\nproduct = mul n m\n"
        "output least\noutput less\noutput product\n"
    )
    random = np.random.default_rng(4)
    inputs = random.integers([-31, -31, -100, 0], [32, 32, 101, 15], (3000, 4)) / [4, 4, 1, 2]
    a, b, n, m = inputs.T
    outputs = run_batch(compile_text(tmp_path, text, *options), inputs)
    assert outputs.dtype == np.float64
    assert np.array_equal(outputs, np.stack([np.minimum(a, b), a < b, n * m], axis=1))


def test_real_and_rounded_inputs(tmp_path):
    network = compile_text(tmp_path, DOUBLE)
    assert "'x'" in relucc("run", network, "x=0.3", status=2)
    assert relucc("run", network, "x=-0.3", "--round") == "y=-0.5\n"
    inputs = np.array([[0.3], [-100.0]])
    assert run_batch(network, inputs, "--round").tolist() == [[0.5], [-16]]
    assert run_batch(network, inputs[:1], "--real").tolist() == [[0.6]]


def test_refuses_options_that_conflict(xor, tmp_path):
    values = (xor, "a=1", "b=2")
    assert "choose one" in relucc("run", *values, "--real", "--round", status=2)
    assert "not both" in relucc("run", *values, "--input", "in.csv", status=2)
    assert "--threads" in relucc("run", *values, "--threads", 0, status=2)
    assert "another format" in relucc("run", *values, "--json", "-o", tmp_path / "x.npy", status=2)


def test_never_writes_over_what_it_reads(xor, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text("a,b\n1,3\n")
    assert "their own inputs" in relucc("run", xor, "-i", table, "-o", table, status=2)
    assert "overwrite the network" in relucc("run", xor, "-i", table, "-o", xor, status=2)
    assert "overwrite the network" in relucc("export", xor, "-o", xor, status=2)
    assert relucc("run", xor, "-i", table) == "x\n2\n"


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((2, 140), complex), "not integers, Booleans or floats"),
        (np.zeros(2, [("a", int), ("b", int)]), "named fields"),
        (np.zeros((2, 2, 140)), "shape is [2, 2, 140]"),
        (np.full((2, 140), np.nan), "row 0 (counting from 0), port 'a'"),
    ],
)
def test_a_refused_batch_leaves_the_output_alone(xor, tmp_path, array, cause):
    np.save(tmp_path / "in.npy", array)
    (tmp_path / "out.npy").write_text("earlier")
    files = ("--input", tmp_path / "in.npy", "--output", tmp_path / "out.npy")
    assert cause in relucc("run", xor, *files, status=2)
    assert (tmp_path / "out.npy").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2
