"""The `surehand` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler only sets a flag, which nothing would look at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["surehand", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
