"""Compiling, running, saving and loading."""

import ast
import copy
import dataclasses
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import relucc
from command_line import ROOT
from relucc import InputError, SampleError, bit, bits, fixed, num
from samples import all_inputs, random_bits


def identity(type, **options):
    return relucc.compile(relucc.circuit(lambda x: {"y": x}, x=type), **options)


def test_ports_by_name_give_python_numbers(adder_net):
    result = adder_net(a=200, b=100)
    assert result == {"sum": 44, "less": 0}
    assert [type(value) for value in result.values()] == [int, int]
    assert adder_net({"a": 200}, b=np.uint8(100)) == result
    assert adder_net.inputs == (("a", bits(8)), ("b", bits(8)))
    assert adder_net.outputs[1].type == bit


def test_sequences_by_name_are_batches_and_single_numbers_repeat(adder_net):
    result = adder_net(a=np.arange(256), b=7)
    assert np.array_equal(result["sum"], (np.arange(256) + 7) % 256)
    assert np.array_equal(result["less"], np.arange(256) < 7)
    assert adder_net(a=[], b=1)["sum"].shape == (0,)


@pytest.mark.parametrize("width", [1, 7, 53, 63, 64, 65, 20_000])
def test_words_of_any_width_keep_every_bit(width):
    net = identity(bits(width))
    values = [0, 1, 2**width - 1, 2 ** (width - 1) | 1]
    assert net(x=values)["y"].tolist() == values
    assert net(x=values[3]) == {"y": values[3]}
    if width <= 64:
        assert net(x=np.array(values, np.uint64))["y"].tolist() == values
    with pytest.raises(InputError, match=rf"not a value of bits<{width}>"):
        net(x=2**width)


def test_numbers_may_be_of_any_exact_kind():
    net = identity(fixed(2))
    for value in (-1.25, Fraction(-5, 4), Decimal("-1.25"), np.float16(-1.25)):
        assert net(x=value) == {"y": -1.25}
        assert net([value]).tolist() == [-1.25]
    assert identity(num(-9, 9))(x=-4.0) == {"y": -4}


@pytest.mark.parametrize(
    ("type", "value"),
    [
        (bits(8), -1),
        (bits(8), 1.5),
        (bits(8), "3"),
        (bits(8), None),
        (bits(8), np.int8(-1)),
        (bits(64), 2.0**60),
        (fixed(2), 0.1),
        (fixed(2), 8),
        (fixed(2), float("nan")),
        (fixed(2), np.float32("inf")),
        (fixed(2), 1j),
        (fixed(2), 10**400),
        (fixed(2), 1 + Fraction(1, 2**80)),
        (fixed(2), Decimal("1.00000000000000000000001")),
        (num(0, 2**53 - 1), np.uint64(2**53 + 1)),
    ],
)
def test_no_value_is_rounded_or_wrapped_into_its_port(type, value):
    net = identity(type)
    with pytest.raises(InputError, match="port 'x'"):
        net(x=value)
    with pytest.raises(SampleError, match="row 2, port 'x'") as caught:
        net.pack(x=[0, 1, value])
    assert caught.value.row == 2
    if type.columns == 1:
        with pytest.raises(InputError):
            net([[0], [value]])


def test_mistakes_in_a_call_say_what_is_expected(adder_net):
    for call, message in [
        (lambda: adder_net(a=1), "no value for the input 'b'; the inputs are a: bits<8>"),
        (lambda: adder_net(a=1, b=2, c=3), "no input is named 'c'"),
        (lambda: adder_net({"a": 1}, a=2, b=3), "given twice"),
        (lambda: adder_net(a=[1, 2], b=[1, 2, 3]), "different numbers of samples"),
        (lambda: adder_net(a=[[1]], b=1), "one for each sample"),
        (lambda: adder_net([[3, 4]]), r"shape \[samples, 16\].*not \[1, 2\]"),
        (lambda: adder_net([[0] * 16, [0]]), "not an array of numbers"),
        (lambda: adder_net(np.zeros(16, complex)), "not complex128"),
        (lambda: adder_net(np.ma.masked_equal(np.zeros(16), 0)), "masked"),
        (lambda: adder_net(np.zeros(16), a=1), "not both"),
        (lambda: adder_net.run(np.zeros(16), threads=-1), "threads must be"),
        (lambda: adder_net.run(np.zeros(16), real=True, round=True), "not both"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "u8", "f2", "f4", ">f8", "g", "O"])
def test_arrays_of_any_type_and_layout_agree_with_the_interpreter(adder, adder_net, dtype):
    inputs = random_bits(adder_net, 300)
    expected = adder(inputs)
    typed = inputs.astype(dtype)
    for view, wanted in [
        (typed, expected),
        (np.asfortranarray(typed), expected),
        (typed[::-3], expected[::-3]),
        (np.broadcast_to(typed[5], (4, 16)), expected[[5] * 4]),
        (typed[7], expected[7]),
        (typed[:0], expected[:0]),
    ]:
        outputs = adder_net(view)
        assert outputs.dtype == np.uint8
        assert np.array_equal(outputs, wanted)


def test_named_columns_are_matched_by_name_and_not_by_place():
    class Frame:
        """As much of a pandas DataFrame as matters."""

        def keys(self):
            return ["b", "a"]

        def __getitem__(self, name):
            return records[name]

        def __array__(self, dtype=None, copy=None):
            return np.array([[1, 5]])

    records = np.array([(1, 5)], [("b", "i4"), ("a", "i4")])
    circuit = relucc.circuit(lambda a, b: {"y": a - b}, a=num(0, 9), b=num(0, 9))
    for function in (circuit, relucc.compile(circuit)):
        assert function(records)["y"].tolist() == function(Frame())["y"].tolist() == [4]


def test_a_bad_sample_names_its_row_and_port(adder_net):
    inputs = random_bits(adder_net, 1000)
    inputs[777, 9] = 2
    with pytest.raises(SampleError, match="row 777, port 'b', bit 1") as caught:
        adder_net(inputs)
    assert pickle.loads(pickle.dumps(caught.value)).row == 777


def test_real_and_round_take_values_off_the_grid():
    net = relucc.compile(relucc.circuit(lambda x: {"y": abs(x)}, x=fixed(2)))
    assert net.run({"x": -0.3}, real=True) == {"y": 0.3}
    assert net.run([[-0.3], [100]], round=True).tolist() == [[0.25], [7.75]]
    assert net.run({"x": 1 - Fraction(1, 2**80)}, round=True) == {"y": 0.75}


def test_a_restoring_network_takes_noisy_inputs():
    net = identity(num(0, 5), restore=True)
    assert net(x=[2.2, 4.8])["y"].tolist() == [2, 5]
    with pytest.raises(InputError, match="quarter"):
        net(x=2.5)


def test_pack_and_unpack_go_between_names_and_columns(adder_net):
    assert adder_net.pack(a=1, b=128).tolist() == [[1] + [0] * 14 + [1]]
    assert adder_net.unpack([1, 1, 0, 0, 0, 0, 0, 0, 1]) == {"sum": 3, "less": 1}
    with pytest.raises(SampleError, match="not all 0 or 1"):
        adder_net.unpack([[0.999] * 9])


def test_a_network_may_have_no_inputs():
    net = relucc.compile(relucc.parse("k = const bits<3> 5\noutput k\n"))
    assert net() == {"k": 5}
    assert net(np.zeros((2, 0))).tolist() == [[1, 0, 1]] * 2


@pytest.mark.parametrize(
    "options",
    [{}, {"gates": "paper"}, {"optimize": "depth", "layout": "mlp"}, {"dtype": np.float32}],
)
def test_options_are_those_of_the_command_line(tmp_path, polynomial, options):
    polynomial.save(tmp_path / "p.circ")
    net = relucc.compile(tmp_path / "p.circ", **options)
    net.save(tmp_path / "python.safetensors")
    flags = [f"--{name}={getattr(value, '__name__', value)}" for name, value in options.items()]
    command = [sys.executable, "-m", "relucc", "compile", "p.circ", "-o", "shell.safetensors"]
    subprocess.run(command + flags, cwd=tmp_path, check=True)
    python, shell = ((tmp_path / f"{way}.safetensors").read_bytes() for way in ("python", "shell"))
    assert python == shell
    inputs = net.pack(all_inputs(net.inputs))
    assert np.array_equal(relucc.load(tmp_path / "python.safetensors")(inputs), polynomial(inputs))


def test_bad_sources_and_options_raise_input_error(tmp_path, adder):
    (tmp_path / "bad.circ").write_text("input a : bit\nb = frobnicate a\n")
    for call, message in [
        (lambda: relucc.compile(tmp_path / "missing.aig"), "missing.aig"),
        (lambda: relucc.compile(tmp_path / "bad.circ"), "bad.circ:2"),
        (lambda: relucc.compile("input a : bit\noutput a\n"), "relucc.parse"),
        (lambda: relucc.compile(lambda a: a), "@relucc.circuit"),
        (lambda: relucc.compile(adder, optimize="speed"), "optimize must be one of 'size'"),
        (lambda: relucc.compile(adder, dtype="float8"), "float8"),
        (lambda: relucc.compile(adder, restore="no"), "restore must be True or False"),
        (lambda: relucc.compile(adder, steps=2), "not for a Circuit"),
        (lambda: relucc.load(tmp_path / "bad.circ"), "bad.circ"),
        (lambda: relucc.load(3), "path"),
        (lambda: relucc.compile(adder).save(tmp_path / "no" / "folder"), "folder"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_sequential_circuits_are_unrolled():
    path = ROOT / "tests" / "cases" / "blif" / "seq_latch.blif"
    once, thrice = (relucc.compile(path, steps=steps) for steps in (1, 3))
    assert thrice.stats.outputs == 3 * once.stats.outputs
    assert thrice.outputs[-1].name.endswith("@2")


@pytest.mark.skipif(not shutil.which("yosys"), reason="Yosys is not installed")
def test_verilog_may_have_several_files_and_parameters(tmp_path):
    (tmp_path / "inner.v").write_text(
        "module inner #(parameter N = 1) (input [N-1:0] a, output [N-1:0] y);"
        " assign y = a + 1; endmodule"
    )
    (tmp_path / "outer.v").write_text(
        "module outer #(parameter N = 2) (input [N-1:0] a, output [N-1:0] y);"
        " inner #(N) step(a, y); endmodule"
    )
    net = relucc.compile(sorted(tmp_path.iterdir()), top="outer", parameters={"N": 5})
    assert net(a=[30, 31])["y"].tolist() == [31, 0]


def test_fix_makes_an_input_constant(adder):
    net = relucc.compile(adder.fix(b=9))
    assert net(a=1) == {"sum": 10, "less": 1}


def test_networks_and_circuits_pickle_and_copy(adder, adder_net):
    for original in (adder, adder_net):
        for clone in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
            assert clone(a=3, b=4) == {"sum": 7, "less": 1}
            assert repr(clone) == repr(original)
    assert pickle.loads(pickle.dumps(adder_net)).stats == adder_net.stats


def test_an_edited_file_loads_with_a_warning(tmp_path, adder_net):
    adder_net.save(tmp_path / "net.safetensors")
    data = (tmp_path / "net.safetensors").read_bytes()
    (tmp_path / "net.safetensors").write_bytes(data.replace(b"less", b"more", 1))
    with pytest.warns(relucc.ExactnessWarning, match="uncertified"):
        net = relucc.load(tmp_path / "net.safetensors")
    assert (net.stats.certified, net.stats.exact_in) == (False, ())
    assert net(a=3, b=4) == {"sum": 7, "more": 1}


def endless_test():
    """A call into the library that would take years."""
    circuit = relucc.circuit(lambda a, b: a & b, a=bits(30), b=bits(30))
    net = relucc.compile(circuit)
    return lambda: relucc.verify(net, circuit, exhaustive=True)


def test_a_long_call_lets_other_threads_run_and_answers_ctrl_c():
    call = endless_test()
    # The signal comes from a Python thread, which can run only if the call has let go of the GIL.
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.signal(signal.SIGINT, previous)
        timer.join()


def test_the_package_needs_only_numpy():
    code = "import sys, relucc; print({'torch', 'scipy', 'dask', 'onnx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_stub_declares_just_what_the_extension_has():
    def declared(node):
        return {each.name: each for each in node.body if hasattr(each, "name")}

    def public(names):
        return {name for name in names if name[0] != "_"}

    stub = declared(ast.parse((ROOT / "python" / "relucc" / "_core.pyi").read_text()))
    members = vars(relucc._core)
    assert stub.keys() == public(name for name in members if callable(members[name]))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            # Not dir(), since nnsight gives every object a method `save`.
            assert public(declared(node)) == public(vars(members[name]))


def test_the_command_has_the_programs_exit_statuses(tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "relucc", *words]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert run("--version").stdout == f"relucc {relucc.__version__}\n"
    refused = run("stats", "missing.safetensors")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "missing.safetensors" in refused.stderr


def test_stats_are_read_by_attribute_key_or_call(adder_net):
    stats = adder_net.stats
    assert stats.inputs == stats["inputs"] == adder_net.stats()["inputs"] == 16
    assert dict(stats) == dataclasses.asdict(stats)
    assert "speed" not in stats


@pytest.mark.parametrize("kind", [relucc.Network, relucc.Circuit])
def test_a_constructor_names_the_functions_to_use(kind):
    with pytest.raises(InputError, match="comes from relucc"):
        kind("adder.safetensors")


def test_parameters_must_be_a_dict():
    with pytest.raises(InputError, match="must be a dict"):
        relucc.read(ROOT / "examples/verilog/alu.v", parameters=["WIDTH=4"])


def test_a_file_that_may_have_been_cut_short_gives_a_warning(tmp_path):
    (tmp_path / "cut.blif").write_text(".model m\n.inputs a\n.outputs y\n.names a y\n0 1\n")
    with pytest.warns(UserWarning, match="cut.blif has no .end"):
        assert relucc.compile(tmp_path / "cut.blif")(a=0) == {"y": 1}
