"""The Dask module, on a cluster of processes on loopback."""

import os
import signal

import numpy as np
import pytest

import relucc
import relucc.dask
from relucc import InputError, SampleError, bits
from samples import random_bits

dask_array = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def losing_a_worker(client):
    """Kills a worker just after it finishes a task, with others still to do."""

    class Killer(distributed.SchedulerPlugin):
        name = "killer"
        finished = 0
        finished_when_killed = None

        def transition(self, key, start, finish, *arguments, worker=None, **options):
            if finish == "memory" and worker and ("run_block" in str(key) or "shard" in str(key)):
                self.finished += 1
                if self.finished >= 5 and self.finished_when_killed is None:
                    os.kill(processes[worker], signal.SIGKILL)
                    self.finished_when_killed = self.finished

    client.wait_for_workers(2)
    processes = client.run(os.getpid)
    killer = Killer()
    client.cluster.scheduler.add_plugin(killer)
    yield
    client.cluster.scheduler.remove_plugin(killer.name)
    assert killer.finished_when_killed < killer.finished - 20


def test_a_counterexample_is_the_first_whichever_shard_finishes_first(client):
    net = relucc.compile(relucc.circuit(lambda x: x & 0, x=bits(16)))
    source = relucc.circuit(lambda x: ((x == 40_000) | (x > 60_000)).to(bits(16)), x=bits(16))
    result = relucc.dask.verify(net, source, client=client, shards=7)
    assert not result
    assert (result.counterexample.inputs, result.inputs_tried) == ({"x": 40_000}, 40_001)


def test_a_bad_sample_is_named_by_its_row_in_the_whole_array(client, adder_net):
    inputs = random_bits(adder_net, 100)
    inputs[73, 0] = 5
    outputs = relucc.dask.evaluate(adder_net, dask_array.from_array(inputs, chunks=(10, 4)))
    with pytest.raises(SampleError, match="row 73, port 'a'"):
        client.compute(outputs).result()


def test_blocks_may_be_of_unknown_size(adder, adder_net):
    inputs = random_bits(adder_net, 100)
    inputs[73] = 5
    lazy = dask_array.from_array(inputs, chunks=(10, 16))
    outputs = relucc.dask.evaluate(adder_net, lazy[lazy[:, 0] == 1]).compute(scheduler="sync")
    assert np.array_equal(outputs, adder(inputs[inputs[:, 0] == 1]))
    with pytest.raises(InputError, match="place is unknown, row .*port 'a'"):
        relucc.dask.evaluate(adder_net, lazy[lazy[:, 0] > 0]).compute(scheduler="sync")


@pytest.mark.usefixtures("losing_a_worker")
def test_evaluation_is_whole_when_a_worker_is_lost(client, adder, adder_net):
    inputs = random_bits(adder_net, 6001)
    outputs = relucc.dask.evaluate(adder_net, dask_array.from_array(inputs, chunks=(100, 16)))
    assert (outputs.shape, outputs.dtype) == ((6001, 9), np.uint8)
    assert np.array_equal(client.compute(outputs).result(), adder(inputs))


@pytest.mark.usefixtures("losing_a_worker")
def test_verification_is_whole_when_a_worker_is_lost(client, adder, adder_net):
    result = relucc.dask.verify(adder_net, adder, client=client, shards=61)
    assert result == relucc.Verification(exhaustive=True, inputs_tried=2**16, counterexample=None)


def test_what_cannot_be_shared_out_is_refused(adder, adder_net):
    wide = relucc.circuit(lambda x: ~x, x=bits(64))
    with pytest.raises(InputError, match="relucc.prove"):
        relucc.dask.verify(relucc.compile(wide), wide)
    with pytest.raises(InputError, match="no cluster"):
        relucc.dask.verify(adder_net, adder)
    with pytest.raises(InputError, match=r"\[samples, 16\]"):
        relucc.dask.evaluate(adder_net, dask_array.zeros((4, 3)))
