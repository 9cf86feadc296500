"""Who listens to which event."""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
import threading
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from . import _courier, _native, _wire
from ._shapes import SHAPES

Handler = Callable[[Any], object]

logger = logging.getLogger("surehand")


class _Subscription(NamedTuple):
    event: str
    handler: Handler
    once: bool


class Subscriptions:
    """Handlers run one at a time, in the order of the events. One that raises is logged, and the rest go on."""

    def __init__(self, listener: _native.Listener) -> None:
        self._listener = listener
        self._all: list[_Subscription] = []
        self._lock = threading.Lock()

    def add(self, event: str, handler: Handler, *, once: bool) -> None:
        if event not in SHAPES["events"]:
            raise ValueError(f"`event` must be one of {', '.join(map(repr, SHAPES['events']))}")
        if not callable(handler):
            raise TypeError(f"`handler` must be callable, not {type(handler).__name__}")
        with self._lock:
            self._all.append(_Subscription(event, handler, once))

    def remove(self, event: str, handler: Handler) -> None:
        with self._lock:
            self._all = [it for it in self._all if (it.event, it.handler) != (event, handler)]

    def deliver(self) -> None:
        """Runs the handlers in this thread, until the session ends."""
        while True:
            job = self._listener.next()
            job.wait()
            if (event := json.loads(job.answer())) is None:
                return
            for handler, data in self._due(event):
                try:
                    if inspect.isawaitable(result := handler(data)):
                        asyncio.run(_awaited(result))
                except Exception:
                    logger.exception("a handler of %s raised", event["event"])

    async def deliver_async(self) -> None:
        """Runs the handlers on this loop, until the session ends."""
        while True:
            job = self._listener.next()
            await _courier.run(job)
            if (event := json.loads(job.answer())) is None:
                return
            for handler, data in self._due(event):
                try:
                    if inspect.isawaitable(result := handler(data)):
                        await result
                except Exception:
                    logger.exception("a handler of %s raised", event["event"])

    def _due(self, event: dict[str, Any]) -> list[tuple[Handler, object]]:
        name = event["event"]
        with self._lock:
            due = [it.handler for it in self._all if it.event == name]
            self._all = [it for it in self._all if not (it.once and it.event == name)]
        return [(handler, _wire.decode(event["data"], SHAPES["events"][name])) for handler in due]


async def _awaited(result: Awaitable[object]) -> None:
    await result
