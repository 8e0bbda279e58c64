"""`llama.to_hooked`: the same two calls on an exported transformer."""

import numpy as np
import pytest
from named_cases import ADDER, SCRAMBLES, check_every_patch, random_circuit

import relucc
from relucc import InputError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def hooked(net, folder, **options):
    net.to_llama(folder / "model", **options)
    return relucc.llama.to_hooked(folder / "model")


@pytest.mark.parametrize(
    ("seed", "layout", "scramble"),
    [(0, "dag", "plain"), (1, "dag", "twice"), (5, "mlp", "scrambled")],
)
def test_patching_any_wire_equals_patching_the_circuit(seed, layout, scramble, tmp_path):
    circuit = random_circuit(seed, rounds=1)
    net = relucc.compile(circuit, patchable=True, layout=layout, dtype="float32")
    net = SCRAMBLES[scramble](net, seed)
    check_every_patch(hooked(net, tmp_path), net, circuit, seed)


def test_prompts_in_bit_tokens_and_bfloat16(tmp_path):
    net = relucc.compile(ADDER, patchable=True, dtype="bfloat16")
    model = hooked(net, tmp_path, tokens="bits", dtype="bfloat16")
    outputs, cache = model.run_with_cache(["11001010=", "00000000="], patch={"carry2": [0, 1]})
    assert (outputs.dtype, net.unpack(outputs)["sum"].tolist()) == (torch.bfloat16, [4, 4])
    assert (cache["a"].tolist(), cache["sum2"].tolist()) == ([3, 0], [1, 1])
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "model")
    assert model.tokens({"a": 3, "b": 5}).tolist() == tokenizer(["11001010="]).input_ids
    for prompt in ("1100101=", "11001010", "1100101?=", ""):
        with pytest.raises(InputError, match="a prompt is 8 values and then ="):
            model(prompt)
    with pytest.raises(relucc.SampleError):
        model(np.full((1, 8), 2))


def test_signed_values_and_an_optimised_network(tmp_path):
    text = "input x : bits<3> signed\ninput n : num<-1,1,1>\ny = not x\nm = neg n\n"
    net = relucc.compile(relucc.parse(text + "output y signed\noutput m\n"), dtype="float32")
    model = hooked(net, tmp_path)
    outputs, cache = model.run_with_cache("-3 0.5 =")
    assert (net.unpack(outputs), cache["y"].item()) == ({"y": 2, "m": -0.5}, 2)
    inputs, expected, _ = net.dataset()
    assert model(inputs).tolist() == expected.tolist()
    with pytest.raises(InputError, match="patchable=True"):
        model.run_with_patch(inputs, {"y": 0})


def test_a_chain_of_thought_gives_one_step(tmp_path):
    text = "state a : bits<3> = 0\none = const bits<3> 1\nb = add a one\nnext a = b\noutput a\n"
    model = hooked(relucc.compile(relucc.parse(text), patchable=True), tmp_path)
    assert model.run_with_patch(["1 =", "1 ="], {"one": [1, 3]}).tolist() == [[0, 1, 0], [0, 0, 1]]


def test_a_direction_of_the_stream_is_scored(tmp_path):
    net = relucc.compile(ADDER, patchable=True)
    model = hooked(net, tmp_path)
    inputs, _, wires = net.dataset()
    layer = next(each for each in model._key["wires"] if each["name"] == "carry2")["directions"][0][
        "layer"
    ]
    stream = model.model(model.tokens(inputs), output_hidden_states=True).hidden_states[layer + 1]
    follows = (stream[:, -1].numpy() == wires["carry2"][:, None]).all(0).astype(float)
    at = f"blocks.{layer}.hook_resid_post"
    assert relucc.score(model, "carry2", direction=np.diag(follows), at=at).recall == 1
    assert relucc.score(model, "carry2", direction=1 - follows, at=at).recall == 0


def test_refusals(tmp_path):
    relucc.llama.from_turing("1RB1LB_1LA1RZ", tmp_path / "beaver", context=64)
    with pytest.raises(InputError, match="Turing machine reads earlier steps"):
        relucc.llama.to_hooked(tmp_path / "beaver")
    with pytest.raises(InputError, match="GGUF file cannot be hooked"):
        relucc.llama.to_hooked(tmp_path / "model.gguf")
