"""Runs Icarus Verilog with a test bench of its own, apart from the one that relucc writes."""

import subprocess

import numpy as np


def simulate(folder, files, instance, inputs, outputs, rows, *, clock="", edge="posedge", start=""):
    """The output bits for `rows`, of shape [runs, steps, columns], with -1 for x.

    `inputs` and `outputs` are (name, width) pairs. `start` runs in each copy before its first row.
    """
    runs, steps, width = rows.shape
    pins = [f".{clock}(clock)"] if clock else []
    names = {}
    for side, ports in (("reg", inputs), ("wire", outputs)):
        names[side] = "{" + ", ".join(f"\\{name}! " for name, _ in reversed(ports)) + "}"
        pins += [f".{name}(\\{name}! )" for name, _ in ports]
    declared = [f"reg [{size - 1}:0] \\{name}! ;" for name, size in inputs]
    declared += [f"wire [{size - 1}:0] \\{name}! ;" for name, size in outputs]
    (folder / "rows.txt").write_text(
        "".join("".join(map(str, row[::-1])) + "\n" for row in rows.reshape(-1, width))
    )
    (folder / "bench.v").write_text(
        f"""module copy #(parameter N = 0);
          {" ".join(declared)}
          reg clock = {int(edge == "negedge")}; integer k;
          {instance} unit({", ".join(pins)});
          initial begin
            #1 begin {start} end
            for (k = N * {steps}; k < (N + 1) * {steps}; k = k + 1) begin
              #1 {names["reg"]} = bench.rows[k];
              #1 $display("row %0d %b", k, {names["wire"]});
              clock = !clock; #1 clock = !clock;
            end
          end
        endmodule
        module bench;
          reg [{width - 1}:0] rows[0:{runs * steps - 1}];
          initial $readmemb("rows.txt", rows);
          genvar n;
          for (n = 0; n < {runs}; n = n + 1) begin : copies copy #(n) one(); end
        endmodule"""
    )
    options = {"cwd": folder, "capture_output": True, "text": True, "check": True, "timeout": 120}
    flags = ["-g2005", "-gstrict-expr-width", "-sbench", "-osim"]
    subprocess.run(["iverilog", *flags, *files, "bench.v"], **options)
    printed = subprocess.run(["vvp", "-n", "sim"], **options).stdout
    found = [line.split()[1:] for line in printed.splitlines() if line.startswith("row ")]
    bits = [word[::-1] for _, word in sorted(found, key=lambda row: int(row[0]))]
    return np.array([["01".find(bit) for bit in word] for word in bits]).reshape(runs, steps, -1)


def random_rows(inputs, runs, steps, seed):
    """Random words, of which many are all zeros, all ones, small or a lone sign."""
    random = np.random.default_rng(seed)
    words = []
    for _, width in inputs:
        word = random.integers(0, 2, (runs, steps, width))
        style = random.integers(0, 10, (runs, steps)) if width > 1 else np.full((runs, steps), 9)
        word[style == 0] = 0
        word[style == 1] = 1
        word[style == 2] = np.arange(width) == width - 1
        word[style == 3, 2:] = 0
        words.append(word)
    return np.concatenate(words, axis=2)
