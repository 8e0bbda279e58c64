"""SciPy layers and ONNX, from Python."""

import numpy as np
import pytest

import relucc
from samples import all_inputs

pytestmark = pytest.mark.filterwarnings("ignore:the network was layered anew")


@pytest.mark.parametrize("layout", ["dag", "mlp"])
@pytest.mark.parametrize("skip_connections", [False, True])
def test_scipy_layers_compute_the_circuit(polynomial, layout, skip_connections):
    pytest.importorskip("scipy")
    net = relucc.compile(polynomial, layout=layout).scramble(1)
    x = inputs = net.pack(all_inputs(net.inputs))[::37]
    *hidden, (weight, bias) = net.to_scipy(skip_connections=skip_connections)
    assert len(hidden) == net.stats.depth
    for hidden_weight, hidden_bias in hidden:
        layer = np.maximum(x @ hidden_weight.T + hidden_bias, 0)
        x = np.hstack([x, layer]) if skip_connections else layer
    assert np.array_equal(x @ weight.T + bias, polynomial(inputs))


@pytest.mark.parametrize("dense", [False, True])
def test_onnx_runtime_runs_the_model(tmp_path, adder_net, dense):
    onnxruntime = pytest.importorskip("onnxruntime")
    adder_net.to_onnx(tmp_path / "add.onnx", dense=dense)
    model = adder_net.to_onnx(dense=dense)
    assert (tmp_path / "add.onnx").read_bytes() == model
    assert (b"Gemm" in model) == dense
    inputs = adder_net.pack(a=range(256), b=100).astype(np.float32)
    (outputs,) = onnxruntime.InferenceSession(model).run(None, {"input": inputs})
    assert adder_net.unpack(outputs)["sum"].tolist() == [(a + 100) % 256 for a in range(256)]
