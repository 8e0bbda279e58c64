"""The corpus's processors and hash core, unrolled, beside Icarus Verilog."""

import numpy as np
import pytest
from bench import random_rows, simulate

import relucc
from command_line import corpus_file

STEPS = 100
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def step_ports(ports):
    return [(port.name[:-2], port.type.columns) for port in ports if port.name.endswith("@0")]


def compare(circuit, folder, files, instance, drive, **bench):
    """Returns how often an output that Icarus knows changed from one step to the next."""
    inputs, outputs = step_ports(circuit.inputs), step_ports(circuit.outputs)
    rows = random_rows(inputs, 3, STEPS, seed=1)
    ends = np.cumsum([width for _, width in inputs])
    drive(
        {name: rows[..., end - size : end] for (name, size), end in zip(inputs, ends, strict=True)}
    )
    expected = simulate(folder, files, instance, inputs, outputs, rows, **bench)
    net = relucc.compile(circuit, optimize="none")
    computed = net.run(rows.reshape(len(rows), -1).astype(np.uint8)).reshape(expected.shape)
    known = expected >= 0
    assert np.array_equal(computed[known], expected[known])
    return np.sum(known[:, 1:] & known[:, :-1] & (expected[:, 1:] != expected[:, :-1]))


def test_the_sha256_core(slang, tmp_path):
    def drive(ports):
        ports["reset_n"][:] = 1
        ports["reset_n"][:, 0] = 0

    files = sorted(corpus_file("cores/sha256").glob("*.v"))
    circuit = relucc.read(files, steps=STEPS)
    assert compare(circuit, tmp_path, files, "sha256_core", drive, clock="clk") > 500


def test_picorv32(slang, tmp_path):
    def drive(ports):
        ports["resetn"][:] = 1
        ports["resetn"][:, :2] = 0
        # Each word fetched is `addi`, `lui` or `sb`, with x0 as its base and a random number.
        words = ports["mem_rdata"]
        codes = np.random.default_rng(2).choice([0x013, 0x037, 0x023], words.shape[:2])
        words[..., :7] = (codes[..., None] >> np.arange(7)) & 1
        words[..., 12:20] = 0

    files = [corpus_file("cores/picorv32/picorv32.v")]
    with pytest.raises(relucc.InputError, match="picorv32.v:.* can depend on an x"):
        relucc.read(files, steps=STEPS, top="picorv32")
    circuit = relucc.read(files, steps=STEPS, top="picorv32", unknown="zero")
    assert compare(circuit, tmp_path, files, "picorv32", drive, clock="clk") > 500


def test_serv_starts_to_send_its_greeting(slang):
    files = sorted(corpus_file("cores/serv").glob("*.v"))
    parameters = {"memsize": 256, "memfile": '"hello_uart.hex"'}
    resets = {f"wb_rst@{step}": int(step < 2) for step in range(120)}
    circuit = relucc.read(
        files,
        steps=120,
        top="servant",
        parameters=parameters,
        unknown="zero",
        fix=resets,
        simulate=True,
    )
    # Verilator gives the first change of `q` at step 111.
    assert list(relucc.compile(circuit, optimize="none")({}).values()) == [0] * 111 + [1] * 9
