"""Networks as PyTorch modules. An ExactnessWarning that a test does not expect fails it."""

import contextlib
import copy
import io
import itertools
import pickle
import warnings

import numpy as np
import pytest

import relucc
from command_line import ROOT, corpus_file, known_answers
from relucc import ExactnessWarning, InputError, bits, num
from samples import all_inputs, random_bits

torch = pytest.importorskip("torch")
torch.set_num_threads(1)
pytestmark = pytest.mark.filterwarnings("ignore:the network was layered anew")
both_forms = pytest.mark.parametrize("dense", [False, True])


def run(model, inputs, dtype=torch.float32):
    with torch.no_grad():
        outputs = model(torch.tensor(inputs, dtype=dtype))
    assert outputs.dtype == dtype
    return outputs.double().numpy()


@pytest.fixture(scope="module")
def fine_net():
    """Exact in float32, and in nothing narrower."""
    circuit = relucc.circuit(lambda x: abs(x * 4097 - 8191), x=num(0, 100))
    net = relucc.compile(circuit, dtype="float32")
    assert net.stats.exact_in == ("float32", "float64")
    return net


@pytest.mark.parametrize("name", ["bristol/aes_128.txt", "epfl/div.aig"])
def test_the_sparse_form_gives_the_known_answers(name):
    inputs, expected = known_answers(corpus_file(name))
    model = relucc.compile(corpus_file(name), optimize="none").to_torch()
    assert np.array_equal(run(model, inputs), expected)
    assert len(list(model.modules())) == 1


@both_forms
@pytest.mark.parametrize("options", [{}, {"layout": "mlp"}, {"gates": "paper"}])
def test_c432_agrees_with_the_interpreter(dense, options):
    circuit = relucc.read(corpus_file("iscas85/c432.bench"))
    net = relucc.compile(circuit, **options)
    inputs = random_bits(net, 500)
    assert np.array_equal(run(net.to_torch(dense=dense), inputs), circuit(inputs))


@both_forms
def test_a_fixed_point_circuit_is_exact_on_all_inputs(polynomial, dense):
    net = relucc.compile(polynomial, dtype=torch.float32)
    inputs = net.pack(all_inputs(net.inputs))
    assert np.array_equal(run(net.to_torch(dense=dense), inputs), polynomial(inputs))


@both_forms
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_network_certified_for_a_narrow_format_is_exact_in_it(dense, dtype):
    circuit = relucc.circuit(lambda a, b: [a * b, a + b, a < b], a=bits(16), b=bits(16))
    net = relucc.compile(circuit, dtype=dtype)
    inputs = random_bits(net, 200)
    model = net.to_torch(dense=dense, dtype=dtype)
    assert np.array_equal(run(model, inputs, dtype), circuit(inputs))


@both_forms
@pytest.mark.parametrize(
    ("text", "inputs", "expected"),
    [
        ("input a : bit\nb = not a\noutput b\n", [[0], [1]], [[1], [0]]),
        ("b = const bits<2> 2\noutput b\n", np.zeros((2, 0)), [[0, 1], [0, 1]]),
        ("input a : bit\nb = const bit 0\noutput b\n", [[1]], [[0]]),
        ("input a : bit\ninput b : bit\nc = and a b\noutput c\n", np.zeros((0, 2)), []),
        ("input a : bit\ninput b : bit\nc = and a b\noutput c\n", [1, 1], [1]),
        ("input a : bit\ninput b : bit\nc = and a b\noutput c\n", [[[1, 0]]], [[[0]]]),
        ("input a : bit\ninput b : bit\nc = and a b\nd = xor a b\noutput d\n", [[1, 0]], [[1]]),
    ],
)
def test_degenerate_networks_and_batches(dense, text, inputs, expected):
    net = relucc.compile(relucc.parse(text), optimize="none")
    assert run(net.to_torch(dense=dense), inputs).tolist() == expected


@both_forms
def test_float64_is_chosen_where_float32_would_round(dense):
    net = relucc.compile(relucc.circuit(lambda x: abs(x), x=num(-(2**40), 2**40)))
    assert run(net.to_torch(dense=dense), [[1 - 2**40]], torch.float64) == 2**40 - 1


def test_the_dense_form_is_linear_and_relu_and_gets_gradients(adder_net):
    before = torch.random.get_rng_state()
    model = adder_net.to_torch(dense=True)
    assert torch.equal(before, torch.random.get_rng_state())
    assert type(model) is torch.nn.Sequential
    kinds = [torch.nn.Linear, torch.nn.ReLU] * adder_net.stats.depth + [torch.nn.Linear]
    assert [type(layer) for layer in model] == kinds
    inputs = torch.tensor(random_bits(adder_net, 64), dtype=torch.float32)
    model(inputs).square().mean().backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert model[-1].bias.grad.any()


def test_the_sparse_form_passes_gradients_to_its_inputs(fine_net):
    inputs = torch.tensor([[1.0], [3.0]], requires_grad=True)
    fine_net.to_torch()(inputs).sum().backward()
    assert inputs.grad.tolist() == [[-4097], [4097]]


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
@pytest.mark.parametrize("samples", [63, 64, 257, 1001])
def test_tiles_of_any_width_give_what_a_call_with_gradients_does(
    monkeypatch, adder_net, samples, dtype
):
    monkeypatch.setattr("relucc._torch.modules.TILE_VALUES", 1)
    model = adder_net.to_torch().to(dtype)
    inputs = np.random.default_rng(samples).integers(0, 2, (samples, model.in_features))
    rows, expected = torch.tensor(inputs, dtype=dtype), adder_net(inputs).tolist()
    assert model(rows).tolist() == expected
    tracked = model(rows.requires_grad_())
    assert tracked.requires_grad
    assert tracked.tolist() == expected


def test_the_sparse_form_follows_its_device(adder_net):
    model = adder_net.to_torch().to("meta", torch.float64)
    assert {tensor.device.type for tensor in model.state_dict().values()} == {"meta"}
    assert model(torch.zeros(3, 16, device="meta")).shape == (3, 9)


@both_forms
def test_modules_can_be_saved_whole(fine_net, dense):
    file = io.BytesIO()
    torch.save(fine_net.to_torch(dense=dense), file)
    file.seek(0)
    assert run(torch.load(file, weights_only=False), [[3]]) == 4100


@both_forms
def test_a_format_outside_the_certificate_gives_a_warning(fine_net, dense):
    with pytest.warns(ExactnessWarning, match="in float16: it is exact in float32, float64"):
        fine_net.to_torch(dense=dense, dtype="float16")
    model = fine_net.to_torch(dense=dense).bfloat16()
    with pytest.warns(ExactnessWarning, match="in bfloat16"):
        assert run(model, [[3]], torch.bfloat16) != 4100


def test_the_sparse_form_rounds_neither_weights_nor_inputs(fine_net):
    model = fine_net.to_torch().bfloat16()
    assert run(model, [[3]]) == 4100
    assert run(model.float(), [[3]]) == 4100
    assert run(model, [[3 + 2**-30]], torch.float64) == 4100 + 4097 * 2**-30
    assert model(torch.tensor([[3]])).tolist() == [[4100]]


def test_tf32_and_autocast_give_a_warning_where_they_would_round(fine_net):
    dense, sparse = fine_net.to_torch(dense=True), fine_net.to_torch()
    with torch.autocast("cpu"):
        assert run(sparse, [[3]]) == 4100
        with pytest.warns(ExactnessWarning, match="in bfloat16"):
            dense(torch.ones(1, 1))
    torch.set_float32_matmul_precision("high")
    try:
        assert run(sparse, [[3]]) == 4100
        with pytest.warns(ExactnessWarning, match="in tf32"):
            run(dense, [[3]])
    finally:
        torch.set_float32_matmul_precision("highest")
    assert run(dense, [[3]]) == 4100


def test_what_cannot_be_converted_or_run_is_refused(adder_net):
    with pytest.raises(InputError, match="one of bfloat16"):
        adder_net.to_torch(dtype=torch.int8)
    with pytest.raises(InputError, match=r"\[\.\.\., 16\]"):
        adder_net.to_torch()(torch.zeros(2, 15))
    wide = relucc.circuit(lambda a, b: a & b, a=bits(20_000), b=bits(20_000))
    with pytest.raises(InputError, match="use the sparse form"):
        relucc.compile(wide, optimize="none").to_torch(dense=True)


def test_a_cast_keeps_the_indices_and_any_change_to_the_weights(fine_net):
    assert run(fine_net.to_torch().type(torch.float16).type(torch.float32), [[3]]) == 4100
    for model in (fine_net.to_torch(), fine_net.to_torch().bfloat16()):
        model.load_state_dict(model.state_dict() | {"weight": model.weight * 0})
        assert run(model, [[3]], torch.float64) == 0
        assert run(model.double(), [[3]], torch.float64) == 0


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:.*torch.jit")
@both_forms
def test_a_traced_module_takes_any_batch_size(adder_net, dense):
    inputs = random_bits(adder_net, 9)
    traced = torch.jit.trace(adder_net.to_torch(dense=dense), torch.zeros(2, 16))
    assert np.array_equal(run(traced, inputs), adder_net(inputs))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_the_dense_form_can_be_scripted(fine_net):
    assert run(torch.jit.script(fine_net.to_torch(dense=True)), [[3]]) == 4100


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_networks_read_any_tensor(adder_net, dtype):
    inputs = torch.tensor(adder_net.pack(a=200, b=100)[0], dtype=dtype, requires_grad=True)
    outputs = adder_net.to_torch(dense=True, dtype=dtype)(inputs)
    assert adder_net.unpack(outputs) == adder_net.unpack(adder_net(inputs))
    assert adder_net.unpack(outputs) == {"sum": 44, "less": 0}


@contextlib.contextmanager
def ignoring_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_the_cast_back_itself_gives_a_warning(fine_net, duplicate):
    original = fine_net.to_torch(dense=True)
    model = duplicate(original).half()
    with pytest.warns(ExactnessWarning, match="weights were rounded") as caught:
        assert model.float() is model
    assert caught[0].filename == __file__
    assert run(original, [[3]]) == 4100


def through_state_dict(model, dtype, widen=False):
    narrow = {
        name: tensor.to(dtype) if tensor.is_floating_point() else tensor
        for name, tensor in model.state_dict().items()
    }
    return {
        name: tensor.float() if widen and tensor.is_floating_point() else tensor
        for name, tensor in narrow.items()
    }


@pytest.mark.parametrize("dtypes", [["bfloat16"], ["float16"], ["float16", "bfloat16", "float64"]])
@pytest.mark.parametrize("whole", [True, False])
def test_weights_that_were_cast_and_cast_back_give_a_warning(fine_net, dtypes, whole):
    model = fine_net.to_torch(dense=True)
    with ignoring_warnings():
        for dtype in [*dtypes, "float32"]:
            (model if whole else model[-1]).to(getattr(torch, dtype))
    with pytest.warns(ExactnessWarning, match="weights were rounded"):
        assert run(model, [[3]]) != 4100
    model.load_state_dict(fine_net.to_torch(dense=True).state_dict())
    assert run(model, [[3]]) == 4100


@both_forms
@pytest.mark.parametrize("widen", [False, True])
def test_a_narrower_state_dict_gives_a_warning(fine_net, dense, widen):
    model = fine_net.to_torch(dense=dense)
    with pytest.warns(ExactnessWarning, match="weights were rounded"):
        model.load_state_dict(through_state_dict(model, torch.bfloat16, widen))
    with pytest.warns(ExactnessWarning, match="weights were rounded"):
        assert run(model, [[3]]) != 4100


def test_float64_weights_that_pass_through_float32_give_a_warning():
    net = relucc.compile(relucc.circuit(lambda x: abs(x - (2**30 + 1)), x=num(0, 2**31)))
    with pytest.warns(ExactnessWarning, match="weights were rounded"):
        run(net.to_torch(dense=True).float().double(), [[0]], torch.float64)


def test_harmless_casts_and_training_are_quiet(adder_net, fine_net):
    inputs = random_bits(adder_net, 9)
    assert np.array_equal(
        run(adder_net.to_torch(dense=True).half().float(), inputs), adder_net(inputs)
    )
    model = fine_net.to_torch(dense=True).double().float()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-5)
    model(torch.ones(1, 1)).sum().backward()
    optimizer.step()
    assert run(model, [[3]]) != 4100


TRANSFORMS = {
    "compile": lambda model, _: torch.compile(model, backend="eager", fullgraph=True),
    "strict export": lambda model, x: torch.export.export(model, (x,), strict=True).module(),
    "export": lambda model, x: torch.export.export(model, (x,), strict=False).module(),
    "vmap": lambda model, _: torch.vmap(model),
}


@both_forms
@pytest.mark.filterwarnings("error:There is a performance drop")
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transformed_modules_are_exact(adder_net, fine_net, dense, transform):
    torch.compiler.reset()
    for net, inputs in [(adder_net, random_bits(adder_net, 9)), (fine_net, [[0], [2], [3]])]:
        example = torch.tensor(inputs, dtype=torch.float32)
        model = TRANSFORMS[transform](net.to_torch(dense=dense), example)
        assert np.array_equal(run(model, inputs), net(inputs))


@pytest.mark.parametrize("transform", ["compile", "strict export", "vmap"])
@pytest.mark.parametrize(("back", "message"), [("float32", "rounded"), ("bfloat16", "in bfloat16")])
def test_transformed_modules_still_warn(fine_net, transform, back, message):
    torch.compiler.reset()
    dtype = getattr(torch, back)
    inputs = torch.ones(2, 1, dtype=dtype)
    with ignoring_warnings():
        model = fine_net.to_torch(dense=True).bfloat16().to(dtype)
    with pytest.warns(ExactnessWarning, match=message):
        TRANSFORMS[transform](model, inputs)(inputs)


@both_forms
def test_an_export_takes_any_batch_size(adder_net, dense):
    shapes = ({0: torch.export.Dim("samples")},)
    model = adder_net.to_torch(dense=dense)
    exported = torch.export.export(model, (torch.zeros(2, 16),), dynamic_shapes=shapes, strict=True)
    inputs = random_bits(adder_net, 9)
    assert np.array_equal(run(exported.module(), inputs), adder_net(inputs))


@both_forms
def test_gradients_for_each_sample(fine_net, dense):
    model, inputs = fine_net.to_torch(dense=dense), torch.tensor([[1.0], [3.0]])
    for jacobian in (torch.func.jacrev, torch.func.jacfwd):
        assert torch.vmap(jacobian(model))(inputs).flatten().tolist() == [-4097, 4097]


def test_a_dense_form_has_the_keys_neurons_or_warns():
    source = ROOT / "examples" / "adder4.circ"
    net = relucc.compile(source, optimize="none")
    for convert in (
        lambda: net.to_torch(dense=True),
        lambda: net.to_onnx(dense=True),
        net.to_scipy,
    ):
        with pytest.warns(UserWarning, match="layered anew"):
            convert()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        net.to_torch(), net.to_scipy(skip_connections=True)
        net = relucc.compile(source, optimize="none", layout="mlp")
        model = net.to_torch(dense=True)
    inputs = net.pack(all_inputs(net.inputs))
    for neuron, values in zip(net.key()["neurons"], net.activations(inputs).T, strict=True):
        layer = run(model[: 2 * neuron["layer"]], inputs)
        assert np.array_equal(layer[:, neuron["position"]], values)


@pytest.mark.parametrize("seed", range(4))
def test_a_scrambled_wire_is_patched_through_all_its_holders_in_one_layer(seed):
    circuit = relucc.read(ROOT / "examples" / "adder4.circ")
    net = relucc.compile(circuit, patchable=True, layout="mlp").scramble(seed)
    key, model = net.key(), net.to_torch(dense=True)
    inputs = net.pack(all_inputs(net.inputs))
    carries = [wire for wire in key["wires"] if wire["name"].startswith("carry")]
    assert carries
    for wire, value in itertools.product(carries, (0, 1)):
        holders = [n for n in key["neurons"] if n["holds"] and n["holds"]["gate"] == wire["gate"]]
        layer = min(neuron["layer"] for neuron in holders)
        hidden = run(model[: 2 * layer], inputs)
        for neuron in (each for each in holders if each["layer"] == layer):
            holds = neuron["holds"]
            hidden[:, neuron["position"]] = holds["scale"] * value + holds["offset"]
        expected = circuit.patch({wire["name"]: value})(inputs)
        assert np.array_equal(run(model[2 * layer :], hidden), expected)
