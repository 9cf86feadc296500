"""The `with` block around input that another program sends."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, TypedDict

from ._failure import SurehandError
from ._outcome import Outcome
from .types import DialogAnswer, ExpectedRequest, ExpectedValue, Target, Verify, WatchedSteps

if TYPE_CHECKING:
    from types import TracebackType


class WatchOptions(TypedDict, total=False):
    """Those of `watch_start`."""

    expect_text: str
    expect_texts: Sequence[str]
    expect_pattern: str
    expect_value: ExpectedValue
    expect_gone: Target
    expect_url: str
    expect_visible: Target
    expect_request: ExpectedRequest
    expect_download: str
    dialog: DialogAnswer
    timeout_ms: int
    strict: bool


class _Watched:
    _outcome: Outcome[WatchedSteps] | None = None

    @property
    def outcome(self) -> Outcome[WatchedSteps]:
        """The answer of `watch_end`. Its `data` lists each step."""
        if self._outcome is None:
            raise RuntimeError("a watch has no verdict until its `with` block has ended")
        return self._outcome

    @property
    def ok(self) -> bool:
        """Whether the verdict is ok."""
        return self.outcome.ok

    @property
    def verify(self) -> Verify:
        """What really happened. `str` gives its compact form."""
        return self.outcome.verify


class _Ending(contextlib.AbstractContextManager):  # type: ignore[type-arg]
    """Keeps the answer of a `watch_end` that raises. An exception from the block itself goes first."""

    def __init__(self, watch: _Watched, has_block_failed: bool) -> None:
        self._watch, self._has_block_failed = watch, has_block_failed

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> bool:
        if not isinstance(error, SurehandError):
            return False
        self._watch._outcome = error.outcome
        return self._has_block_failed


class Watch(_Watched):
    """What `Session.watch` gives. As its block ends, it raises like any call that did not work."""

    def __init__(self, start: Callable[[], object], end: Callable[[], Outcome[WatchedSteps]]) -> None:
        self._start, self._end = start, end

    def __enter__(self) -> Watch:
        self._start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with _Ending(self, failure is not None):
            self._outcome = self._end()


class AsyncWatch(_Watched):
    """What `AsyncSession.watch` gives. As its block ends, it raises like any call that did not work."""

    def __init__(
        self, start: Callable[[], Awaitable[object]], end: Callable[[], Awaitable[Outcome[WatchedSteps]]]
    ) -> None:
        self._start, self._end = start, end

    async def __aenter__(self) -> AsyncWatch:
        await self._start()
        return self

    async def __aexit__(self, failure: object, *_: object) -> None:
        with _Ending(self, failure is not None):
            self._outcome = await self._end()
