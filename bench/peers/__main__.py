"""Times one general sparse library on a network, on one thread, and prints its best as JSON.

A peer has a process of its own so that no other's memory or threads weigh on it.
"""

import argparse
import importlib.util
import json
import struct
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# From [samples, inputs] bytes to [samples, outputs] bytes, as the runtime does.
Evaluate = Callable[[Array], Array]


@dataclass(frozen=True)
class Layer:
    """Compressed sparse rows over all values, which give the values from `first` on."""

    first: int
    row_start: Array
    source: Array
    weight: Array
    bias: Array

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.bias))


@dataclass(frozen=True)
class Layers:
    path: Path
    inputs: int
    values: int
    hidden: list[Layer]
    output: Layer
    places: Array
    """The new number of each of the file's values."""


def read_layers(path: Path) -> Layers:
    """Renumbers the neurons so that those of a layer are consecutive."""
    data = path.read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + size])

    def tensor(name: str) -> Array:
        begin, end = header[name]["data_offsets"]
        kind = {"I64": "<i8", "I32": "<i4", "F32": "<f4", "F64": "<f8"}[header[name]["dtype"]]
        return np.frombuffer(data[8 + size + begin : 8 + size + end], kind)

    start, source, weight, bias = map(tensor, ("row_start", "source", "weight", "bias"))
    ports = json.loads(header["__metadata__"]["ports"])
    inputs, outputs = (sum(p["columns"] for p in ports[side]) for side in ("inputs", "outputs"))
    neurons = len(bias) - outputs
    level, sources = [0] * inputs, source.tolist()
    for begin, end in pairwise(start[: neurons + 1].tolist()):
        level.append(1 + max((level[value] for value in sources[begin:end]), default=0))
    order = np.argsort(level, kind="stable")
    place = np.argsort(order).astype(np.int32)

    def layer(first: int, rows: Array) -> Layer:
        lengths = start[rows + 1] - start[rows]
        row_start = np.append(0, np.cumsum(lengths)).astype(np.int32)
        entries = np.repeat(start[rows] - row_start[:-1], lengths) + np.arange(row_start[-1])
        return Layer(first, row_start, place[source[entries]], weight[entries], bias[rows, None])

    ends = np.cumsum(np.bincount(level))
    hidden = [layer(int(first), order[first:end] - inputs) for first, end in pairwise(ends)]
    output = layer(0, np.arange(neurons, len(bias)))
    return Layers(path, inputs, len(level), hidden, output, place)


def scipy_layers(network: Layers, dtype: str) -> list[tuple[slice, Any, Array]]:
    from scipy.sparse import csr_array

    def prepare(layer: Layer) -> tuple[slice, Any, Array]:
        arrays = (layer.weight.astype(dtype), layer.source, layer.row_start)
        shape = (len(layer.bias), network.values)
        return layer.rows, csr_array(arrays, shape=shape), layer.bias.astype(dtype)

    return [prepare(layer) for layer in (*network.hidden, network.output)]


def with_scipy(network: Layers, dtype: str) -> Callable[[int], Evaluate]:
    *hidden, (_, last, last_bias) = scipy_layers(network, dtype)

    def for_batch(batch: int) -> Evaluate:
        values = np.zeros((network.values, batch), dtype)
        # NumPy's maximum is far slower against a scalar than against a row.
        zeros = np.zeros(batch, dtype)

        def evaluate(samples: Array) -> Array:
            values[: network.inputs] = samples.T
            for rows, matrix, bias in hidden:
                sums = matrix @ values
                sums += bias
                np.maximum(sums, zeros, out=values[rows])
            return np.ascontiguousarray((last @ values + last_bias).T, np.uint8)

        return evaluate

    return for_batch


def with_graphblas(network: Layers, dtype: str) -> Callable[[int], Evaluate]:
    import graphblas as gb

    gb.ss.config["nthreads"] = 1

    product = gb.semiring.plus_times[dtype]

    def prepare(layer: Layer) -> tuple[slice, Any, Array]:
        arrays = (layer.row_start, layer.source, layer.weight.astype(dtype))
        matrix = gb.Matrix.from_csr(*arrays, ncols=network.values)
        return layer.rows, matrix, layer.bias.astype(dtype)

    hidden = [prepare(layer) for layer in network.hidden]
    _, last, last_bias = prepare(network.output)

    # Assigning to some rows of a matrix costs a pass over all of it, so NumPy does that part, on
    # memory that the two hand back and forth. Adding to a full matrix selects the fastest kernel.
    def for_batch(batch: int) -> Evaluate:
        lent = gb.Matrix(dtype, network.values, batch)
        zeros = np.zeros(batch, dtype)
        spare = [np.zeros((network.values, batch), dtype)]

        def multiply(matrix: Any, bias: Array, values: Array) -> tuple[Array, Array]:
            lent.ss.pack_fullr(values, take_ownership=True)
            sums = gb.Matrix.ss.import_fullr(bias + zeros, take_ownership=True)
            sums(gb.binary.plus) << matrix.mxm(lent, product)
            return sums.ss.unpack("fullr")["values"], lent.ss.unpack("fullr")["values"]

        def evaluate(samples: Array) -> Array:
            values = spare.pop()
            values[: network.inputs] = samples.T
            for rows, matrix, bias in hidden:
                sums, values = multiply(matrix, bias, values)
                np.maximum(sums, zeros, out=values[rows])
            sums, values = multiply(last, last_bias, values)
            spare.append(values)
            return np.ascontiguousarray(sums.T, np.uint8)

        return evaluate

    return for_batch


def with_torch(network: Layers, dtype: str) -> Callable[[int], Evaluate]:
    import torch

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)

    def prepare(layer: Layer) -> tuple[slice, Any, Any]:
        arrays = map(torch.from_numpy, (layer.row_start, layer.source, layer.weight.astype(dtype)))
        matrix = torch.sparse_csr_tensor(*arrays, size=(len(layer.bias), network.values))
        return layer.rows, matrix, torch.from_numpy(layer.bias.astype(dtype))

    hidden = [prepare(layer) for layer in network.hidden]
    _, last, last_bias = prepare(network.output)

    def for_batch(batch: int) -> Evaluate:
        values = torch.from_numpy(np.zeros((network.values, batch), dtype))

        def evaluate(samples: Array) -> Array:
            values[: network.inputs] = torch.from_numpy(samples).T
            for rows, matrix, bias in hidden:
                torch.clamp_min(torch.addmm(bias, matrix, values), 0, out=values[rows])
            return np.ascontiguousarray(torch.addmm(last_bias, last, values).numpy().T, np.uint8)

        return evaluate

    return for_batch


def with_onnxruntime(network: Layers, dtype: str) -> Callable[[int], Evaluate]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        network.path.with_suffix(".onnx"), options, providers=["CPUExecutionProvider"]
    )

    def evaluate(samples: Array) -> Array:
        return np.asarray(session.run(None, {"input": samples.astype(dtype)})[0], np.uint8)

    return lambda _batch: evaluate


def with_module(network: Layers, dtype: str) -> Callable[[int], Evaluate]:
    import torch

    import relucc

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    module = relucc.load(network.path).to_torch(dtype=dtype)

    def evaluate(samples: Array) -> Array:
        return np.asarray(module(torch.from_numpy(samples.astype(dtype))).numpy(), np.uint8)

    return lambda _batch: evaluate


PEERS = {
    "scipy": with_scipy,
    "graphblas": with_graphblas,
    "torch": with_torch,
    "relucc": with_module,
    "onnxruntime": with_onnxruntime,
}


def best_rate(
    for_batch: Callable[[int], Evaluate], inputs: Array, outputs: Array, batch: int = 32
) -> tuple[float, int]:
    """Samples a second of CPU time, and the batch size, which grows until the rate has halved."""
    best = (0.0, 0)
    while batch <= len(inputs):
        evaluate = for_batch(batch)
        # The first run also pays for fresh memory.
        times: list[float] = []
        while len(times) < 2 or sum(times) < 0.1:
            start = time.process_time()
            result = evaluate(inputs[:batch])
            times.append(time.process_time() - start)
        if not np.array_equal(result, outputs[:batch]):
            sys.exit("the peer disagrees with relucc")
        if batch / min(times) < 0.5 * best[0]:
            break
        best = max(best, (batch / min(times), batch))
        batch *= 2
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("format", help="one that the network is exact in")
    parser.add_argument("network", type=Path, help="with its .onnx beside it")
    parser.add_argument("inputs", type=Path, help="a .npy batch")
    parser.add_argument("outputs", type=Path, help="what relucc gives for it")
    arguments = parser.parse_args()
    best = None
    if importlib.util.find_spec("torch" if arguments.peer == "relucc" else arguments.peer):
        for_batch = PEERS[arguments.peer](read_layers(arguments.network), arguments.format)
        best = best_rate(for_batch, np.load(arguments.inputs), np.load(arguments.outputs))
    print(json.dumps(best))


if __name__ == "__main__":
    main()
