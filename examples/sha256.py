"""SHA-256 (FIPS 180-4) as an ordinary Python function, traced into a ReLU network.

Usage: python examples/sha256.py [MESSAGE]
"""

import hashlib
import sys
from fractions import Fraction

import relucc
from relucc import Wire, bits

WORD = bits(32)
PRIMES = [n for n in range(2, 312) if all(n % divisor for divisor in range(2, n))]


def root_digits(number: int, degree: int) -> int:
    """The first 32 binary places of a root."""
    root = Fraction(0)
    for place in range(4, -33, -1):
        if (root + Fraction(2) ** place) ** degree <= number:
            root += Fraction(2) ** place
    return int(root % 1 * 2**32)


INITIAL_STATE = [root_digits(prime, 2) for prime in PRIMES[:8]]
ROUND_CONSTANTS = [root_digits(prime, 3) for prime in PRIMES]


def schedule(block: list[Wire]) -> list[Wire]:
    words = list(block)
    while len(words) < 64:
        x, y = words[-15], words[-2]
        low = x.rotate_right(7) ^ x.rotate_right(18) ^ (x >> 3)
        high = y.rotate_right(17) ^ y.rotate_right(19) ^ (y >> 10)
        words.append((words[-16] + low + words[-7] + high).named(f"w{len(words)}"))
    return words


@relucc.circuit(state=[WORD] * 8, block=[WORD] * 16)
def compress(state: list[Wire], block: list[Wire]) -> list[Wire]:
    a, b, c, d, e, f, g, h = state
    for number, word in enumerate(schedule(block)):
        with relucc.scope(f"round{number}"):
            choice = g ^ (e & (f ^ g))
            majority = (a & b) ^ (c & (a ^ b))
            mixed_e = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25)
            mixed_a = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22)
            t = h + mixed_e + choice + (word + ROUND_CONSTANTS[number])
            h, g, f, e = g, f, e, (d + t).named("e")
            d, c, b, a = c, b, a, (t + mixed_a + majority).named("a")
    return [old + new for old, new in zip(state, [a, b, c, d, e, f, g, h], strict=True)]


def sha256(length: int) -> relucc.Circuit:
    """The circuit from any message of that many bytes to its digest, as one big-endian number."""
    padding = b"\x80" + bytes((55 - length) % 64) + (8 * length).to_bytes(8, "big")

    @relucc.circuit(message=[bits(8)] * length)
    def digest(message: list[Wire]) -> dict[str, Wire]:
        padded = message + [relucc.constant(byte, bits(8)) for byte in padding]
        words = [relucc.concat(padded[at : at + 4][::-1]) for at in range(0, len(padded), 4)]
        state = [relucc.constant(value, WORD) for value in INITIAL_STATE]
        for at in range(0, len(words), 16):
            state = compress(state, words[at : at + 16])
        return {"digest": relucc.concat(state[::-1])}

    return digest


def main() -> int:
    message = (sys.argv[1] if len(sys.argv) > 1 else "abc").encode()
    net = relucc.compile(sha256(len(message)))
    digest = net({f"message_{at}": byte for at, byte in enumerate(message)})["digest"]
    expected = hashlib.sha256(message).hexdigest()
    print(f"{net.stats.neurons} neurons, depth {net.stats.depth}")
    print(f"network: {digest:064x}\nhashlib: {expected}")
    return 0 if digest == int(expected, 16) else 1


if __name__ == "__main__":
    sys.exit(main())
