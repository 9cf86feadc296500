"""Carries the engine's answers to event loops.

The engine never calls Python. It posts a ticket, and one thread, which waits without the GIL, wakes the right loop.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import threading

from . import _native


class _Courier:
    def __init__(self) -> None:
        self._mailbox = _native.Mailbox()
        self._tickets = itertools.count()
        self._waiting: dict[int, asyncio.Future[None]] = {}
        self._thread = threading.Thread(target=self._carry, name="surehand-courier", daemon=True)
        self._lock = threading.Lock()

    def start(self, job: _native.Job) -> asyncio.Future[None]:
        future = asyncio.get_running_loop().create_future()
        with self._lock:
            if self._thread.ident is None:
                self._thread.start()
            ticket = next(self._tickets)
        self._waiting[ticket] = future
        job.post_to(self._mailbox, ticket)
        return future

    def _carry(self) -> None:
        while True:
            _wake(self._waiting.pop(self._mailbox.take()))


def _wake(future: asyncio.Future[None]) -> None:
    def settle() -> None:
        if not future.cancelled():
            future.set_result(None)

    # A loop that has closed has nobody left to tell.
    with contextlib.suppress(RuntimeError):
        future.get_loop().call_soon_threadsafe(settle)


def _begin_anew() -> None:
    global _courier
    _courier = _Courier()


_courier = _Courier()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_begin_anew)


async def run(job: _native.Job) -> None:
    """Waits until the job has its answer. Cancelling this cancels the job."""
    try:
        await _courier.start(job)
    except asyncio.CancelledError:
        job.cancel()
        raise
