"""PyTorch modules and ONNX files are read as PyTorch and ONNX Runtime run them, or are refused."""

import itertools
import random

import numpy as np
import pytest

import relucc
from relucc import InputError

torch = pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
nn, functional = torch.nn, torch.nn.functional

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::torch.jit.TracerWarning"
)
INPUTS = torch.tensor(list(itertools.product([0.0, 1.0], repeat=6)))
LESS = relucc.parse("input a : bits<3>\ninput b : bits<3>\nless = lt a b\noutput less\n")
LOW_BITS = relucc.parse("input x : bits<6>\ny = slice x 0 2\noutput y\n")


class Model(nn.Module):
    """Its weights are quarters, so that every format that is tried computes exactly."""

    def __init__(self, function):
        super().__init__()
        self.function = function
        self.first, self.square = nn.Linear(6, 4), nn.Linear(4, 4, bias=False)
        self.wide, self.last = nn.Linear(10, 3), nn.Linear(4, 2)
        generator = torch.Generator().manual_seed(0)
        for each in self.parameters():
            each.data = torch.randint(-4, 5, each.shape, generator=generator) / 4
        self.eval()

    def forward(self, x):
        return self.function(self, x)


def residual(m, x):
    stream = m.first(x)
    for _ in range(2):
        stream = stream + m.square(functional.relu(stream))
    return m.last(stream)


def written_in_place(m, x):
    hidden = m.first(x)
    view = hidden[:, 1:3]
    hidden.relu_()
    view += 0.5
    view *= 2
    total = torch.zeros(len(x), 4)
    total += hidden
    total[:, 0] = x[:, 5]
    return m.last(total)


EXPORTED = {
    "residual": residual,
    "cat": lambda m, x: m.wide(torch.cat([x, m.first(x).relu()], dim=-1)),
    "two linear layers": lambda m, x: m.last(m.square(m.first(x))).relu(),
    "matmul": lambda m, x: (2 * x - 1) @ m.first.weight.T / 4 - m.first.bias,
    "reshaped": lambda m, x: m.first(x.view(x.size(0), 2, 3).transpose(1, 2).flatten(1)),
    "three axes": lambda m, x: m.square(m.first(x.unsqueeze(1).expand(-1, 2, -1))).sum(1),
    "slices": lambda m, x: m.first(torch.cat([x[:, 1::2], -x.flip(1)[:, :3]], 1))[:, -1],
    "chunks": lambda m, x: torch.stack([*x.chunk(2, 1), 1 - x[:, [5, 0, 0]]], 2).clamp(min=0),
    "squeezed": lambda m, x: functional.dropout(m.first(x), training=m.training)[:, :1].squeeze(1),
    "masked": lambda m, x: functional.linear(x, m.first.weight * (m.first.weight > 0)) + x[:, :4],
    "twice": lambda m, x: (lambda hidden: hidden + hidden)(m.first(x).relu()),
    "two results": lambda m, x: (m.first(x).relu(), x[:, 2:]),
}
ONLY_IN_PYTHON = {
    "in place": written_in_place,
    "einsum": lambda m, x: torch.einsum("bi,oi->bo", x, m.first.weight).maximum(torch.tensor(0)),
    "vector": lambda m, x: m.first(x).relu() @ m.last.weight[0],
    "padded": lambda m, x: m.wide(functional.pad(x, (1, 3), value=0.5)),
    "casts": lambda m, x: m.first(x.double().float()).half(),
    "triangle": lambda m, x: x @ torch.ones(6, 6).triu(),
}


def rows_of(results):
    parts = results if isinstance(results, (tuple, list)) else [results]
    return np.hstack([torch.as_tensor(each).detach().double().reshape(64, -1) for each in parts])


def export(model, path, samples=2, **options):
    torch.onnx.export(model, (INPUTS[:samples],), path, input_names=["x"], **options)
    return path


@pytest.mark.parametrize("name", EXPORTED | ONLY_IN_PYTHON)
def test_a_module_computes_what_pytorch_does(name):
    model = Model((EXPORTED | ONLY_IN_PYTHON)[name])
    assert (relucc.load(model)(INPUTS.numpy()) == rows_of(model(INPUTS))).all()


@pytest.mark.parametrize("name", EXPORTED)
@pytest.mark.parametrize(
    "options",
    [
        {"samples": 1, "opset_version": 11},
        {"samples": 5, "do_constant_folding": True, "keep_initializers_as_inputs": True},
        {"dynamic_axes": {"x": {0: "batch"}}, "opset_version": 18},
    ],
    ids=["one sample", "fixed batch", "open batch"],
)
def test_the_older_exporters_files_compute_the_same(name, options, tmp_path):
    model = Model(EXPORTED[name])
    path = export(model, tmp_path / "model.onnx", dynamo=False, **options)
    assert (relucc.load(path)(INPUTS.numpy()) == rows_of(model(INPUTS))).all()


def test_the_newer_exporters_file_computes_the_same(tmp_path):
    pytest.importorskip("onnxscript")
    functions = [each for name, each in EXPORTED.items() if name != "two results"]
    model = Model(lambda m, x: torch.cat([f(m, x).reshape(x.shape[0], -1) for f in functions], 1))
    shapes = ({0: torch.export.Dim("batch")},)
    path = export(model, tmp_path / "model.onnx", dynamo=True, dynamic_shapes=shapes, verbose=False)
    assert (relucc.load(path)(INPUTS.numpy()) == rows_of(model(INPUTS))).all()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.float64])
def test_weights_keep_their_exact_values(dtype, tmp_path):
    model = nn.Linear(6, 40, bias=False, dtype=dtype)
    scales = 2.0 ** torch.linspace(-26, 12, 40, dtype=torch.float64)[:, None]
    model.weight.data = (scales * torch.randn(40, 6, dtype=torch.float64)).to(dtype)
    torch.onnx.export(model, (INPUTS.to(dtype),), tmp_path / "model.onnx", dynamo=False)
    for given in (model, tmp_path / "model.onnx"):
        assert (model.weight.detach().double().numpy() == relucc.load(given)(np.eye(6)).T).all()


def test_hooks_scripts_arguments_and_single_samples_are_followed():
    hooked = Model(residual)
    hooked.square.register_forward_hook(lambda _layer, _inputs, output: output * 0.5)
    scripted = torch.jit.trace(Model(residual), INPUTS)
    with torch.inference_mode():
        for_inference = Model(residual)
    for model in (hooked, scripted, for_inference, torch.compile(hooked, backend="eager")):
        with torch.no_grad():
            expected = rows_of(model(INPUTS))
        assert (relucc.load(model, LOW_BITS)(INPUTS.numpy()) == expected).all()

    class ByPort(nn.Module):
        def forward(self, a, b, scale=2):
            return scale * torch.dot(b - a, torch.tensor([1.0, 2, 4])) - 1

    assert relucc.prove(ByPort(), LESS, readout="sign").verdict == "proved"


def graph_file(folder, nodes, initializers, shape=("batch", 6), **saving):
    value = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        nodes, "graph", [value("x", 1, shape)], [value("y", 1, None)], initializers
    )
    opsets = [onnx.helper.make_opsetid("", 17)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.save(model, folder / "model.onnx", **saving)
    return folder / "model.onnx"


def by_hand(folder, raw=False, **saving):
    node, tensor = onnx.helper.make_node, onnx.helper.make_tensor
    weights = np.arange(-9, 9, dtype=np.float32) / 2
    nodes = [
        node("Transpose", ["x"], ["columns"]),
        node("Gemm", ["columns", "w", "b"], ["sums"], alpha=0.5, beta=-2.0, transA=1),
        node("Cast", ["halves"], ["singles"], to=1),
        node("Sum", ["sums", "singles", "sums"], ["total"]),
        node("Constant", [], ["zero"], value_float=0.0),
        node("Max", ["zero", "total"], ["y"]),
    ]
    initializers = [
        tensor("w", 1, [6, 3], weights.tobytes() if raw else weights, raw=raw),
        tensor("b", 1, [1], [0.75]),
        tensor("halves", 10, [3], [-1.5, 2.0**-10, 3]),
    ]
    return graph_file(folder, nodes, initializers, **saving)


@pytest.mark.parametrize(
    "options", [{}, {"raw": True, "save_as_external_data": True, "size_threshold": 0}]
)
def test_a_graph_computes_what_onnx_runtime_does(options, tmp_path):
    path = by_hand(tmp_path, **options)
    expected = onnxruntime.InferenceSession(path).run(None, {"x": INPUTS.numpy()})[0]
    assert (relucc.load(path)(INPUTS.numpy()) == expected).all()


def test_external_data_must_lie_in_the_models_folder(tmp_path):
    path = by_hand(tmp_path, True, save_as_external_data=True, size_threshold=0, location="ab_data")
    inner = tmp_path / "inner" / "model.onnx"
    inner.parent.mkdir()
    (tmp_path / "data").write_bytes((tmp_path / "ab_data").read_bytes())
    inner.write_bytes(path.read_bytes().replace(b"ab_data", b"../data"))
    with pytest.raises(InputError, match="no file in the model's folder"):
        relucc.load(inner)
    (tmp_path / "ab_data").write_bytes(b"short")
    with pytest.raises(InputError, match="a tensor lies outside 'ab_data'"):
        relucc.load(path)


def test_a_damaged_file_is_read_or_refused(tmp_path):
    path = export(Model(EXPORTED["chunks"]), tmp_path / "model.onnx", dynamo=False)
    whole, choices, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(600):
        damaged = bytearray(whole[: choices.choice([None, None, choices.randrange(1, len(whole))])])
        damaged[choices.randrange(len(damaged))] = choices.randrange(256)
        path.write_bytes(damaged)
        try:
            relucc.load(path)
        except InputError as error:
            refused += str(error).startswith(str(path))
    assert refused > 300


@pytest.mark.parametrize(
    ("function", "in_python", "in_onnx"),
    [
        (lambda m, x: m.first(x).sigmoid(), "'sigmoid'.*readout=.sign", "'Sigmoid'.*readout=.sign"),
        (lambda m, x: m.first(x).log_softmax(1), "'log_softmax'.*argmax", "'LogSoftmax'"),
        (lambda m, x: m.square(functional.gelu(m.first(x))), "'gelu'", "'Gelu'"),
        (lambda m, x: functional.leaky_relu(x).tanh(), "'leaky_relu'", "'LeakyRelu', 'Tanh'"),
        (lambda m, x: functional.layer_norm(x, [6]), "layer_norm'", "'LayerNormalization'"),
        (lambda m, x: x.clamp(0, 6), "'clamp'.*upper limit", "'Clip'.*upper limit"),
        (lambda m, x: x.clamp(min=1), "'clamp'.*limit of 0", "'Clip'.*limit of 0"),
        (lambda m, x: x * x.flip(1), "'mul'.*both vary", "'Mul'.*both vary"),
        (lambda m, x: x / 3, "'div'.*power of two", "'Div'.*power of two"),
        (lambda m, x: m.first(x).int().float(), "int32", "'Cast'.*whole number"),
        (lambda m, x: x - x.sum(0), "mixes the samples", "mixes the samples"),
        (lambda m, x: x + torch.rand(6), "'rand' is random", "'RandomUniform'"),
        (lambda m, x: x * float("inf"), "not a finite number", "not a finite number"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(function, in_python, in_onnx, tmp_path):
    with pytest.raises(InputError, match=in_python):
        relucc.load(Model(function))
    with pytest.raises(InputError, match=in_onnx):
        relucc.load(export(Model(function), tmp_path / "model.onnx", dynamo=False))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m, x: x if x.sum() else -x, "may not branch"),
        (lambda m, x: functional.dropout(x), r"random.*eval\(\)"),
        (lambda m, x: torch.tensor(x.tolist()), "could not be followed"),
        (lambda m, x: torch.from_numpy(x.numpy()), "could not be followed"),
        (lambda m, x: x.view(torch.int32), "'view' is not supported"),
        (lambda m, x: m.first.bias.data.add_(x[0, :4]), "writes into a tensor"),
        (lambda m, x: None, "must return tensors"),
    ],
)
def test_a_module_cannot_take_values_round_the_recording(function, message):
    with pytest.raises(InputError, match=message):
        relucc.load(Model(function))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda m, x: m.first(x).argmax(1), "'argmax'.*readout=.argmax"),
        (lambda m, x: m.first(x) > 0, "'gt'.*readout=.sign"),
        (lambda m, x: m.first(x).round(), "'round'.*readout=.nearest"),
        (lambda m, x: m.first(x).mean(1), "'mean'.*take the sum"),
        (lambda m, x: functional.embedding(x.long(), m.last.weight), "embedding.*one_hot"),
    ],
)
def test_a_refusal_says_what_to_write_instead(function, message):
    with pytest.raises(InputError, match=message):
        relucc.load(Model(function))


def test_batch_normalisation_is_read_once_it_is_folded():
    model = nn.Sequential(nn.Linear(6, 1), nn.BatchNorm1d(1))
    for is_training in (True, False):
        with pytest.raises(InputError, match=r"'batch_norm'.*fuse_linear_bn_eval"):
            relucc.load(model.train(is_training))
    assert relucc.load(nn.utils.fuse_linear_bn_eval(*model)).stats.inputs == 6


def test_our_sparse_module_points_to_the_dense_one():
    with pytest.raises(InputError, match="only the dense form"):
        relucc.prove(relucc.compile(LESS).to_torch(), LESS)


def test_a_model_that_does_not_fit_is_told_what_would():
    with pytest.raises(InputError, match=r'takes 16 inputs.*make 6.*encoding="one_hot" would fit'):
        relucc.prove(nn.Linear(16, 1), LESS)
    with pytest.raises(InputError, match=r'gives 2 outputs.*readout="argmax" would fit'):
        relucc.prove(nn.Linear(6, 2), LESS, readout="sign")
    number = relucc.parse("input a : num<0,3>\noutput a")
    with pytest.raises(InputError, match=r'; readout="exact" or readout="nearest" would fit'):
        relucc.prove(nn.Linear(1, 1), number, readout="argmax")
    for options, message in [
        ({"readout": "signs"}, "choose from exact, sign, argmax, nearest"),
        ({"encoding": {"c": "bits"}}, "no input is named 'c'"),
        ({"dtype": "int8"}, "not for 'int8'"),
    ]:
        with pytest.raises(InputError, match=message):
            relucc.prove(nn.Linear(6, 1), LESS, **options)
    with pytest.raises(InputError, match=r"relucc\.program"):
        relucc.verify(nn.Linear(6, 1), lambda a, b: a < b)
