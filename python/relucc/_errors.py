"""The package's exceptions. The extension raises them by name."""


class Error(Exception):
    """The base of every exception that relucc raises."""


class InputError(Error, ValueError):
    """A bad file, value or option, or a request that cannot be met exactly."""


class SampleError(InputError):
    """A batch holds a value that its port does not take. `row` is the first such, from 0."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row = row
        self.cause = cause

    def __str__(self) -> str:
        return f"row {self.row}, {self.cause}"


class TraceError(InputError):
    """A traced function did something with a wire that a circuit cannot do."""


class BudgetError(Error, TimeoutError):
    """The work did not finish within the time that it was given."""


class InternalError(Error, RuntimeError):
    """A bug in relucc."""


class ExactnessWarning(UserWarning):
    """A network is to run in a number format that its certificate does not cover."""
