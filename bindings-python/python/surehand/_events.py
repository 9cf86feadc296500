"""Who listens to which event."""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, NamedTuple

from . import _courier, _native, _wire
from ._shapes import SHAPES

Handler = Callable[[Any], object]

GRACE_SECONDS = 5
"""How long `close` waits for the handlers."""

logger = logging.getLogger("surehand")


class _Subscription(NamedTuple):
    event: str
    handler: Handler
    once: bool


class Subscriptions:
    """A handler is given just the events that happened while it was subscribed. One that raises is logged."""

    def __init__(self, listener: _native.Listener) -> None:
        self._listener = listener
        self._all: list[_Subscription] = []
        self._due: deque[tuple[Handler, object]] = deque()
        self._has_ended = False
        self._lock = threading.RLock()
        self.tasks: set[asyncio.Task[None]] = set()

    def add(self, event: str, handler: Handler, *, once: bool) -> None:
        if event not in SHAPES["events"]:
            raise ValueError(f"`event` must be one of {', '.join(map(repr, SHAPES['events']))}")
        if not callable(handler):
            raise TypeError(f"`handler` must be callable, not {type(handler).__name__}")
        with self._lock:
            self._collect()
            self._listener.want(event)
            self._all.append(_Subscription(event, handler, once))

    def remove(self, event: str, handler: Handler) -> None:
        with self._lock:
            self._collect()
            self._all = [it for it in self._all if (it.event, it.handler) != (event, handler)]

    def deliver(self) -> None:
        """Runs the handlers in this thread, one at a time, until the session ends."""
        seen = 0
        while not self._has_ended or self._due:
            job = self._listener.news(0 if self._has_ended else seen)
            job.wait()
            seen = int(job.answer())
            for awaitable in self._call_handlers():
                asyncio.run(_logged(awaitable))

    async def deliver_async(self) -> None:
        """Runs the handlers on this loop until the session ends, each async one as a task."""
        seen = 0
        while not self._has_ended or self._due:
            job = self._listener.news(0 if self._has_ended else seen)
            await _courier.run(job)
            seen = int(job.answer())
            for awaitable in self._call_handlers():
                task = asyncio.ensure_future(_logged(awaitable))
                self.tasks.add(task)
                task.add_done_callback(self.tasks.discard)

    def _call_handlers(self) -> Iterator[Awaitable[object]]:
        self._collect()
        while self._due:
            handler, data = self._due.popleft()
            try:
                result = handler(data)
            except KeyboardInterrupt:
                raise
            except BaseException:
                logger.exception("an event handler raised")
            else:
                if inspect.isawaitable(result):
                    yield result

    def _collect(self) -> None:
        """Settles whom each event that has come is for."""
        with self._lock:
            news = json.loads(self._listener.take())
            for event in news["events"]:
                name = event["event"]
                data = _wire.decode(event["data"], SHAPES["events"][name])
                handlers = [it.handler for it in self._all if it.event == name]
                if name == "missed" and not handlers:
                    logger.warning("the event handlers fell behind, and %d events were dropped", data.count)
                self._due.extend((handler, data) for handler in handlers)
                self._all = [it for it in self._all if not (it.once and it.event == name)]
            self._has_ended = news["ended"]


async def _logged(result: Awaitable[object]) -> None:
    try:
        await result
    except (asyncio.CancelledError, KeyboardInterrupt):
        raise
    except BaseException:
        logger.exception("an event handler raised")
