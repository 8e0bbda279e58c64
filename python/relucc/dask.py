"""Evaluation and exhaustive verification on a Dask cluster.

Networks and circuits travel inside the task graph and are never scattered, so the scheduler can
make them again when the workers that held them are lost.
"""

import collections
import itertools
import pickle
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._circuit import Circuit, Parameters, PathLike, Source, as_circuit
from ._errors import InputError, SampleError
from ._imported.models import load
from ._layers import import_optional
from ._network import Network
from ._values.ports import Array, count_columns
from ._verify import Verification, as_counterexample, warn_beyond_float64

if TYPE_CHECKING:
    import dask.array
    import distributed

__all__ = ["evaluate", "verify"]

_PACKAGES = "'dask[array,distributed]'"
_MOST_INPUTS_IN_A_SHARD = 1 << 24


def _run_block(
    block: Array, network: Network, options: dict[str, Any], block_info: Any = None
) -> Array:
    try:
        # Dask gives each core a task of its own.
        return network.run(block, threads=1, **options)
    except SampleError as error:
        first_row = block_info[0]["array-location"][0][0]
        if np.isnan(first_row):  # as for an array made from a data frame
            raise InputError(f"in a block whose place is unknown, {error}") from None
        raise SampleError(int(first_row) + error.row, error.cause) from None


def evaluate(
    network: Network | PathLike, inputs: Any, *, real: bool = False, round: bool = False
) -> "dask.array.Array":
    """The lazy outputs for a Dask array of [samples, columns], with a task for each block of rows.

    `real` and `round` are as in `Network.run`.
    """
    array = import_optional("dask.array", _PACKAGES).asarray(inputs)
    network = load(network)
    if network.stats.state:
        raise InputError(
            "the rows of a cell are steps, which cannot be shared out; `net.bare` is one step"
        )
    columns = count_columns(network.inputs)
    if array.ndim != 2 or array.shape[1] != columns:
        raise InputError(
            f"expected an array of shape [samples, {columns}], not {list(array.shape)}"
        )
    if array.numblocks[1] > 1:
        array = array.rechunk({1: -1})
    options: dict[str, Any] = {"real": real, "round": round}
    empty = network.run(np.empty((0, columns), array.dtype), **options)
    delayed = import_optional("dask", _PACKAGES).delayed
    shared = delayed(pickle.loads, pure=True)(pickle.dumps(network))
    chunks = array.chunks[0], (empty.shape[1],)
    return array.map_blocks(_run_block, shared, options, chunks=chunks, meta=empty)


def _test_shard(pair: tuple[Network, Circuit], first: int, count: int) -> "_core.TestResult":
    return _core.test_range(pair[0]._handle, pair[1]._handle, first, count)


def _in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    """The futures' results, with only so many submitted at a time, however many there are."""
    pending = collections.deque(itertools.islice(futures, ahead))
    while pending:
        yield pending.popleft().result()
        pending.extend(itertools.islice(futures, 1))


def verify(
    network: Network | PathLike,
    source: Source,
    *,
    client: "distributed.Client | None" = None,
    shards: int | None = None,
    steps: int | None = None,
    top: str | None = None,
    parameters: Parameters | None = None,
) -> Verification:
    """Tests the network against the source on every input, shared out in `shards` ranges.

    It stops at the first counterexample in the order of enumeration, whichever worker is fastest.
    The `client` is by default the current one.
    """
    network = load(network)
    circuit = as_circuit(source, steps=steps, top=top, parameters=parameters)
    total = _core.count_inputs(network._handle)
    if total is None:
        raise InputError("there are 2^63 inputs or more, too many to try; use relucc.prove")
    if shards is not None and (not isinstance(shards, int) or shards < 1):
        raise InputError(f"shards must be a whole number from 1 up, not {shards!r}")
    if client is None:
        try:
            client = import_optional("distributed", _PACKAGES).get_client()
        except ValueError:
            raise InputError("there is no cluster; start a distributed.Client first") from None
    ahead = 8 * max(1, sum(client.nthreads().values()))
    count = min(total, shards or max(ahead, total // _MOST_INPUTS_IN_A_SHARD))
    bounds = (total * shard // count for shard in range(count + 1))
    # Without the classes of a traced function's result, which workers may be unable to import.
    pair = client.submit(pickle.loads, pickle.dumps((network, Circuit(circuit._handle))))
    futures = (
        client.submit(_test_shard, pair, first, end - first)
        for first, end in itertools.pairwise(bounds)
    )
    tried = 0
    for _, in_shard, beyond_float64, found in _in_order(futures, ahead):
        tried += in_shard
        if beyond_float64:
            warn_beyond_float64()
        if found is not None:
            return Verification(True, tried, as_counterexample(network, found))
    return Verification(True, tried, None)
