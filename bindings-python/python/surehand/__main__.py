"""The `surehand` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler only sets a flag, which nothing would look at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Not `-m`, which would look for the package in the working folder first.
    itself = [sys.executable, "-c", "import sys; sys.path.pop(0); from surehand.__main__ import main; sys.exit(main())"]
    return _native.run_command(itself, sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
