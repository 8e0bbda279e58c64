"""Products that Yosys and ABC have synthesised must come back as arithmetic, and be proved."""

import json
import shutil
import subprocess

import pytest

from command_line import compile_file, relucc

pytestmark = pytest.mark.skipif(
    not (shutil.which("yosys") and shutil.which("berkeley-abc")), reason="needs Yosys and ABC"
)

# The product of two mantissas, normalised and rounded to the nearest.
MANTISSA = """
    wire [31:0] p = {1'b1, a[14:0]} * {1'b1, b[14:0]};
    wire [31:0] n = p[31] ? p : p << 1;
    assign y = n[30:16] + (n[15] & (n[16] | (|n[14:0])));
"""


@pytest.mark.parametrize(
    ("body", "script", "most_neurons"),
    [
        ("assign y = a * b;", "dc2", 102),
        ("assign y = a * b;", "dc2; dc2", 100),
        ("assign y = a * b + c;", "dc2", 105),
        ("assign y = a * a;", "dc2", 150),
        ("assign y = $signed(a) * $signed(b);", "dc2", 168),
        ("assign y = (a * b) >> 16;", "strash", 143),
        (MANTISSA, "dc2", 266),
    ],
    ids=["product", "twice", "added", "square", "signed", "high", "mantissa"],
)
def test_a_synthesised_product_is_recovered(tmp_path, body, script, most_neurons):
    (tmp_path / "top.v").write_text(
        f"module top(input [15:0] a, b, input [31:0] c, output [31:0] y); {body} endmodule"
    )
    for command in (
        ["yosys", "-qp", "read_verilog top.v; synth; aigmap; write_aiger top.aig"],
        ["berkeley-abc", "-q", f"read top.aig; strash; {script}; write top.aig"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    network = compile_file(tmp_path, tmp_path / "top.aig", "--dtype", "float32")
    assert json.loads(relucc("stats", network, "--json"))["neurons"] <= most_neurons
    relucc("verify", network, tmp_path / "top.aig", "--prove")
