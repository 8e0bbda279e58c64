"""What a test or a proof says of a model from outside, beyond its verdict."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    """How many inputs a model gets wrong. `float` gives the share itself."""

    wrong: int
    inputs: int
    exact: bool
    """Whether these are all the inputs. Otherwise they are uniform random ones, for an estimate."""

    def __float__(self) -> float:
        return self.wrong / self.inputs


@dataclass(frozen=True)
class Rounding:
    """Whether a model that is proved stays right in its own arithmetic. It is true if so."""

    dtype: str
    survives: bool
    """True if that is proved for any order of summation. False means only "not shown"."""
    margin: float
    """No output, or difference of two for argmax, is nearer than this to another answer."""

    def __bool__(self) -> bool:
        return self.survives
