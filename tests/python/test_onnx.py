"""`relucc export`, judged by ONNX's checker and by ONNX Runtime."""

import json
import struct
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest

from command_line import (
    PROGRAM,
    compile_corpus,
    compile_file,
    compile_text,
    corpus_file,
    known_answers,
    relucc,
    run_batch,
)

FIXED = """input a : fixed<3>
input b : fixed<3>
sum = add a b
product = mul sum a
least = min product b
output least
output a
"""
WIDE = """input a : num<-1099511627776,1099511627776>
input b : num<-1099511627776,1099511627776>
top = max a b
output top
"""


def export(network, *options):
    """The checked model, and a function that runs it."""
    path = network.with_suffix(".onnx")
    relucc("export", network, "-o", path, *options)
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, settings, providers=["CPUExecutionProvider"])
    ((inlet,), (outlet,)) = session.get_inputs(), session.get_outputs()
    assert (inlet.name, inlet.shape[0], outlet.name) == ("input", "batch", "output")
    dtype = {"tensor(float)": np.float32, "tensor(double)": np.float64}[inlet.type]
    return model, lambda inputs: session.run(None, {"input": np.asarray(inputs, dtype)})[0]


def write_foreign_network(path, inputs, outputs, rows):
    """Rows are (bias, [(source, weight), ...]), written just as they are."""
    tensors = {
        "row_start": ("I64", np.cumsum([0] + [len(terms) for _, terms in rows], dtype="<i8")),
        "source": ("I32", np.array([s for _, terms in rows for s, _ in terms], "<i4")),
        "weight": ("F64", np.array([w for _, terms in rows for _, w in terms], "<f8")),
        "bias": ("F64", np.array([bias for bias, _ in rows], "<f8")),
    }
    ports = {
        side: [{"name": f"{side}{k}", "type": "bits<1>", "columns": 1} for k in range(count)]
        for side, count in (("inputs", inputs), ("outputs", outputs))
    }
    metadata = {"format": "relucc.network", "version": "1", "ports": json.dumps(ports)}
    header, data = {"__metadata__": metadata}, b""
    for name, (dtype, values) in tensors.items():
        offsets = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": dtype, "shape": [len(values)], "data_offsets": offsets}
        data += values.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


@pytest.mark.parametrize("optimize", ["none", "size"])
@pytest.mark.parametrize("name", ["bristol/aes_128.txt", "epfl/div.aig"])
def test_the_sparse_form_gives_the_known_answers_and_is_small(tmp_path, name, optimize):
    network = compile_corpus(tmp_path, name, optimize)
    model, evaluate = export(network)
    inputs, expected = known_answers(corpus_file(name))
    outputs = evaluate(inputs)
    assert outputs.dtype == np.float32
    assert np.array_equal(outputs, expected)
    assert model.ByteSize() <= 12 * json.loads(relucc("stats", network, "--json"))["nonzeros"]
    assert len(model.graph.node) < 30


def random_rows(random, inputs, count, reach, longest):
    """Rows of any length, which read the last `reach` values. No sum grows past a few digits."""
    rows = []
    for value in range(inputs, inputs + count):
        length = int(random.integers(0, random.choice([3, longest]) + 1))
        sources = random.integers(max(0, value - reach), value, length)
        weights = np.where(np.arange(length) == 0, 1, -random.integers(0, 3, length))
        rows.append((int(random.integers(-1, 3)), list(zip(sources, weights, strict=True))))
    return rows


@pytest.mark.parametrize(
    ("inputs", "count", "reach", "longest"),
    [(3, 3000, 4, 3), (20, 2000, 60, 30), (900, 4000, 4000, 12), (40_000, 300, 40_000, 200)],
)
def test_networks_of_any_shape_agree_with_run(tmp_path, inputs, count, reach, longest):
    random = np.random.default_rng(count)
    rows = random_rows(random, inputs, count, reach, longest)
    rows += [(-5, [(value, 1)]) for value in range(inputs + count - 1, inputs, -7)]
    network = write_foreign_network(tmp_path / "net.safetensors", inputs, len(rows) - count, rows)
    batch = random.integers(0, 2, (9, inputs))
    assert np.array_equal(export(network)[1](batch), run_batch(network, batch))


def test_a_chain_of_single_weights_stays_small(tmp_path):
    rows = [(1, [(value, 1)]) for value in range(50_000)]
    model, evaluate = export(write_foreign_network(tmp_path / "net.safetensors", 1, 1, rows))
    assert evaluate([[0], [1]]).tolist() == [[50_000], [50_001]]
    assert model.ByteSize() <= 24 * len(rows)


@pytest.mark.parametrize("options", [(), ("--layout", "mlp"), ("--gates", "paper")])
@pytest.mark.parametrize("form", [(), ("--dense",)])
def test_c432_agrees_with_run(tmp_path, options, form):
    network = compile_file(tmp_path, corpus_file("iscas85/c432.bench"), *options)
    inputs = np.random.default_rng(1).integers(0, 2, (500, 36))
    assert np.array_equal(export(network, *form)[1](inputs), run_batch(network, inputs))


def test_the_dense_form_is_a_plain_chain_and_exact_on_all_of_fixed_3(tmp_path):
    network = compile_text(tmp_path, FIXED)
    model, evaluate = export(network, "--dense")
    depth = json.loads(relucc("stats", network, "--json"))["depth"]
    assert [node.op_type for node in model.graph.node] == ["Gemm", "Relu"] * depth + ["Gemm"]
    assert [entry.version for entry in model.opset_import] == [13]
    assert all(t.raw_data and t.data_type == t.FLOAT for t in model.graph.initializer)
    values = np.arange(-127, 128) / 8
    inputs = np.stack(np.meshgrid(values, values), axis=-1).reshape(-1, 2)
    assert np.array_equal(evaluate(inputs), run_batch(network, inputs))
    assert np.array_equal(export(network)[1](inputs), run_batch(network, inputs))
    (entry,) = model.metadata_props
    assert json.loads(entry.value)["inputs"][0] == {"name": "a", "type": "fixed<3>", "columns": 1}


def test_float64_is_used_only_where_needed_and_never_dense(tmp_path):
    network = compile_text(tmp_path, WIDE)
    inputs = np.random.default_rng(2).integers(-(2**40), 2**40, (100, 2))
    outputs = export(network)[1](inputs)
    assert outputs.dtype == np.float64
    assert np.array_equal(outputs[:, 0], inputs.max(axis=1))
    error = relucc("export", network, "-o", tmp_path / "dense.onnx", "--dense", status=2)
    assert "float32" in error
    assert not (tmp_path / "dense.onnx").exists()


@pytest.mark.parametrize("form", [(), ("--dense",)])
def test_a_restored_network_is_exact_on_noisy_inputs(tmp_path, form):
    network = compile_file(tmp_path, corpus_file("iscas85/c432.bench"), "--restore")
    random = np.random.default_rng(3)
    inputs = random.integers(0, 2, (200, 36))
    noisy = inputs + random.uniform(-0.25, 0.25, inputs.shape)
    assert np.array_equal(export(network, *form)[1](noisy), run_batch(network, inputs))


def test_a_dense_model_past_2_gb_is_refused(tmp_path):
    wide = "input a : bits<20000>\ninput b : bits<20000>\nc = and a b\noutput c\n"
    deep = corpus_file("bristol/sha256.txt")
    for build, source in ((compile_text, wide), (compile_file, deep)):
        network = build(tmp_path, source, "--optimize", "none")
        assert "2 GB" in relucc("export", network, "-o", tmp_path / "x.onnx", "--dense", status=2)


@pytest.mark.parametrize("form", [(), ("--dense",)])
@pytest.mark.parametrize(
    ("text", "inputs", "expected"),
    [
        ("input a : bit\nb = not a\noutput b\n", [[0], [1]], [[1], [0]]),
        ("input a : bit\nb = const bits<2> 2\noutput b\n", [[0]], [[0, 1]]),
        ("b = const bit 1\noutput b\n", np.zeros((2, 0)), [[1], [1]]),
        ("input a : bit\ninput b : bit\nc = and a b\noutput c\n", np.zeros((0, 2)), []),
    ],
)
def test_degenerate_networks_and_batches(tmp_path, form, text, inputs, expected):
    assert export(compile_text(tmp_path, text), *form)[1](inputs).tolist() == expected


def test_a_foreign_network_keeps_its_odd_rows(tmp_path):
    rows = [
        (0.5, []),
        (-1, [(1, 1), (0, 0), (1, 1 + 2**-40), (2, 1)]),
        (0, [(3, 1)]),
        (-3, [(3, 2), (0, -1)]),
    ]
    network = write_foreign_network(tmp_path / "net.safetensors", 2, 1, rows)
    inputs = np.array([[0, 0], [1, 1]])
    expected = [[-3], [-1 + 2**-39]]
    assert export(network)[1](inputs).tolist() == run_batch(network, inputs).tolist() == expected
    assert "uncertified" in relucc("export", network, "-o", tmp_path / "x", "--dense", status=2)


@pytest.mark.parametrize("form", [[], ["--dense"]])
@pytest.mark.parametrize(("high", "is_at_risk"), [(1000, False), (100_000, True)])
def test_export_speaks_of_tf32_where_that_would_round(tmp_path, form, high, is_at_risk):
    network = compile_text(tmp_path, f"input x : num<0,{high}>\ny = above x 7\noutput y\n")
    command = [PROGRAM, "export", network, "-o", tmp_path / "net.onnx", *form]
    notes = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("use_tf32 to 0" in notes) == is_at_risk


def test_the_same_network_gives_the_same_bytes(tmp_path):
    network = compile_file(tmp_path, corpus_file("iscas85/c432.bench"))
    for name in ("a.onnx", "b.onnx"):
        relucc("export", network, "-o", tmp_path / name)
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
