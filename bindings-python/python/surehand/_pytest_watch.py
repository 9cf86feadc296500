"""The watch around one test, from its first fixture to its last line."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

import pytest

from ._session import Session
from .types import Fault

if TYPE_CHECKING:
    from playwright.sync_api import Browser

POLL_SECONDS = 0.02


class Watcher:
    def __init__(self, session: Session, browser: Browser) -> None:
        self._session, self._browser = session, browser
        self._is_in_test = False
        self._expected: list[Fault] = []

    def begin_test(self) -> None:
        self._session.watch_start()
        self._is_in_test, self._expected = True, []

    def end_test(self) -> list[Fault]:
        """The faults that the test did not expect. A second call gives none."""
        if not self._is_in_test:
            return []
        self._is_in_test = False
        faults = self._end_watch()
        for expected in self._expected:
            with contextlib.suppress(ValueError):
                faults.remove(expected)
        return faults

    @contextlib.contextmanager
    def expecting_refusal(self) -> Iterator[None]:
        self._session.watch_start()
        try:
            yield
        finally:
            self._expected.extend(fault for fault in self._end_watch() if fault.kind == "lost_write")

    def _end_watch(self) -> list[Fault]:
        """Playwright's sync API runs `route` handlers only during its own calls, so it is called meanwhile."""
        with ThreadPoolExecutor(1) as pool:
            ending = pool.submit(self._session.watch_end, strict=False)
            while not wait([ending], POLL_SECONDS).done:
                for context in self._browser.contexts[:1]:
                    context.cookies()
        return list(ending.result().data.faults)


WATCHER = pytest.StashKey[Watcher]()
