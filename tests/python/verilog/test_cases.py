"""The designs of tests/cases/verilog, each of which a front end once misread or refused."""

import json
import re
import warnings

import pytest

import relucc
from command_line import ROOT
from command_line import relucc as command

CASES = ROOT / "tests" / "cases" / "verilog"
OPTIONS = CASES / "options"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def read_case(name, case):
    flag, value = case["options"] or ("", "")
    options = {"steps": int(value)} if flag == "--steps" else {}
    options |= {"parameters": dict([value.split("=")])} if flag == "--param" else {}
    (source,) = (CASES / "designs").glob(f"{name}.*v")
    return relucc.read(source, **options)


# Debian's Yosys, which has no slang, reads these. It may refuse the others.
READ_BY_BOTH = {"full_if_chain", "negative_array", "param_hex", "reset_after_edge", "signed_index"}


@pytest.mark.parametrize("name", sorted(path.stem for path in (CASES / "answers").iterdir()))
def test_a_case_gives_the_answers_of_icarus(name, front_end):
    case = json.loads((CASES / "answers" / f"{name}.json").read_text())
    try:
        net = relucc.compile(read_case(name, case))
    except relucc.InputError as error:
        if front_end == "slang" or name in READ_BY_BOTH:
            raise
        assert re.search(r"better reader|can depend on an x", str(error))
        return
    for row in case["rows"]:
        assert net(row["inputs"]).items() >= row["outputs"].items(), row


def test_an_include_folder_and_a_macro_are_options(front_end, tmp_path):
    net = tmp_path / "net.safetensors"
    source = OPTIONS / "include_dir" / "rtl" / "t.v"
    assert "t.v:2: " in command("compile", source, "-o", net, status=2)
    command("compile", source, "-I", OPTIONS / "include_dir" / "inc", "-o", net)
    assert json.loads(command("run", net, "a=1", "--json")) == {"y": 14}
    with pytest.raises(relucc.InputError, match="needs_define.v:2: .*`N"):
        relucc.read(OPTIONS / "needs_define.v")
    assert relucc.read(OPTIONS / "needs_define.v", defines={"N": 4})(a=7) == {"y": 1}


def test_an_inner_index_never_reaches_another_row(slang):
    circuit = relucc.read(OPTIONS / "inner_index.v", steps=2)
    assert [circuit({"j@0": j, "j@1": 0})["y@1"] for j in range(4)] == [0, 0, 0, 0]


def test_the_classic_front_end_refuses_an_inner_index_that_can_leave_its_row(classic, tmp_path):
    with pytest.raises(relucc.InputError, match="an inner index out of range"):
        relucc.read(OPTIONS / "inner_index.v", steps=2)
    guarded = (OPTIONS / "inner_index.v").read_text().replace("m[0][j] <=", "if (j < 3) m[1][j] <=")
    (tmp_path / "guarded.v").write_text(guarded)
    circuit = relucc.read(tmp_path / "guarded.v", steps=2)
    assert [circuit({"j@0": j, "j@1": 0})["y@1"] for j in range(4)] == [1, 0, 0, 0]


def test_messages_give_the_cause(front_end):
    with pytest.raises(relucc.InputError, match="'L' is a localparam of module 'm'"):
        relucc.read(OPTIONS / "localparam_override.v", parameters={"L": 7})
    with pytest.raises(relucc.InputError, match="real_operand.v:2: real numbers are not synth"):
        relucc.read(OPTIONS / "real_operand.v")


def test_the_first_case_wins_in_spite_of_parallel_case(front_end):
    circuit = relucc.read(OPTIONS / "parallel_case.v")
    assert [circuit(a=a)["y"] for a in range(4)] == [0, 0, 1, 0]


def test_a_signed_port_takes_and_prints_negative_numbers(front_end, tmp_path):
    net = tmp_path / "net.safetensors"
    command("compile", OPTIONS / "signed_port.v", "-o", net)
    assert json.loads(command("run", net, "a=-3", "--json", "--signed")) == {"y": -4}
    assert json.loads(command("run", net, "a=0", "--json")) == {"y": 255}


def test_fixed_inputs_count_in_the_check_for_x(front_end):
    source = OPTIONS / "x_before_reset.v"
    with pytest.raises(relucc.InputError, match="output 'y@1' can depend on an x"):
        relucc.read(source, steps=3)
    with pytest.raises(relucc.InputError, match="output 'y@1' can depend on an x"):
        relucc.read(source, steps=3, fix={"rst@1": 1})
    circuit = relucc.read(source, steps=3, fix={"rst@0": 1})
    assert circuit({"rst@1": 0, "rst@2": 0}) == {"y@0": 0, "y@1": 0, "y@2": 1}


def test_x_may_be_read_as_zero(front_end):
    with pytest.raises(relucc.InputError, match='unknown="zero"'):
        relucc.read(OPTIONS / "x_dont_care.v", steps=2)
    circuit = relucc.read(OPTIONS / "x_dont_care.v", steps=2, unknown="zero")
    rest = {"d@0": 9, "en@1": 0, "d@1": 0}
    assert [circuit({"en@0": en, **rest})["q@1"] for en in (0, 1)] == [0, 9]


def test_a_full_case_in_a_loop_is_read_for_many_steps(front_end):
    steps, box = 1500, [7, 12, 1, 10, 14, 3, 8, 5, 0, 15, 6, 9, 2, 11, 4, 13]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        circuit = relucc.read(OPTIONS / "x_check_slow.v", steps=steps)
    keys = [(step * step * 37 + 11) % 256 for step in range(steps)]
    outputs = circuit({f"k@{step}": key for step, key in enumerate(keys)})
    h = 0
    for step, key in enumerate(keys):
        assert outputs[f"h@{step}"] == h
        h = (h & 15) << 4 | (h >> 4) ^ box[(h ^ key) & 15] ^ key >> 4
