"""maturin's build backend, which also says on the terminal how far Cargo has come: pip shows that only with `-v`."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import maturin  # type: ignore[import-untyped]

BAR = re.compile(r"Building.* \[[=> ]*\] +(\d+)/(\d+)")
STDERR = 2

os.environ.setdefault("MATURIN_NO_MISSING_BUILD_BACKEND_WARNING", "1")


def __getattr__(hook: str) -> Any:
    """Every other hook is maturin's own."""
    return getattr(maturin, hook)


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    # Has Cargo write its progress bar into a pipe too, unless the user has turned it off.
    os.environ.setdefault("CARGO_TERM_PROGRESS_WHEN", "always")
    os.environ.setdefault("CARGO_TERM_PROGRESS_WIDTH", "100")
    with stderr_relayed():
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


@contextmanager
def stderr_relayed() -> Iterator[None]:
    original = os.dup(STDERR)
    reader, writer = os.pipe()
    os.dup2(writer, STDERR)
    os.close(writer)
    relay = threading.Thread(target=relay_with_progress, args=(reader, original))
    relay.start()
    try:
        yield
    finally:
        os.dup2(original, STDERR)
        relay.join()


def relay_with_progress(cargo_output: int, log: int) -> None:
    """Passes on all that Cargo says but its bar, which becomes whole lines: pip's spinner would spoil anything less."""
    reported, unfinished = 0, b""
    while chunk := os.read(cargo_output, 65536):
        # The bar ends in a bare carriage return, which a reader of lines would hold back until more came.
        *lines, unfinished = re.split(rb"\r\n|[\r\n]", unfinished + chunk)
        for line in lines:
            bar = BAR.search(line.decode(errors="replace"))
            if bar is None:
                os.write(log, line + b"\n")
                continue
            done, total = map(int, bar.groups())
            if done > reported and (done - reported >= total / 10 or total - done <= 3):
                # pip has left its own line open.
                start = "\r" if reported else "\n"
                tell_terminal(f"{start}surehand: compiled {done} of {total} parts (the last few take longest)\n")
                reported = done
    os.write(log, unfinished)


def tell_terminal(news: str) -> None:
    # With no terminal, there is nobody to tell.
    with suppress(OSError), open(os.open("CONOUT$" if os.name == "nt" else "/dev/tty", os.O_WRONLY), "w") as terminal:
        terminal.write(news)
