"""Replacing gates, from Python."""

import pytest

import relucc
from relucc import InputError, bit, bits, gates, num


@relucc.circuit(a=bits(4), b=bits(4))
def difference(a, b):
    return {"y": (a - b).named("d") & 7}


@relucc.circuit(p=bits(4), q=bits(4))
def subtract(p, q):
    return p - q


def test_a_gate_is_found_by_its_wire_or_its_output():
    assert difference(a=1, b=12) == {"y": 5}
    assert difference.replace("d", subtract, operands=[1, 0])(a=1, b=12) == {"y": (12 - 1) & 7}
    assert difference.replace("y", subtract)(a=1, b=12) == {"y": (1 - 12 - 7) % 16}


def test_a_relu_network_replaces_every_xor_even_in_subcircuits():
    @relucc.circuit(a=num(0, 1), b=num(0, 1))
    def by_hand(a, b):
        return gates.relu(a - b).named("up") + gates.relu(b - a)

    pair = relucc.circuit(lambda a, b: a ^ b, a=bit, b=bit)
    parity = relucc.circuit(lambda a, b, c: pair(a, b) ^ c, a=bit, b=bit, c=bit)
    changed = parity.replace_all("xor", by_hand)
    assert " xor " not in str(changed)
    assert relucc.verify(relucc.compile(changed), parity)


def test_a_replacement_that_does_not_fit_is_refused():
    narrow = relucc.circuit(lambda p, q: p, p=bits(2), q=bits(2))
    for call, message in [
        (lambda: difference.replace("nothing", subtract), "no wire or output"),
        (lambda: difference.replace_all("xor", subtract), "no 'xor' gate"),
        (lambda: difference.replace("d", narrow), "bits<2>"),
        (lambda: difference.replace("d", subtract, operands=[0, -1]), "operands must be a list"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
