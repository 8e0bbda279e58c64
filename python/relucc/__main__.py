"""The `relucc` command."""

import os
import signal
import sys

from . import _core
from ._yosys import expose_yosys


def main() -> int:
    # As in the native program, these end the process rather than raise an exception.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    expose_yosys()
    return _core.main([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
