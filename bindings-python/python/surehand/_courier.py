"""Carries the engine's answers to event loops.

The engine never calls Python: it posts a ticket. A loop that can watch a pipe hears of that at once. For any other, one
thread waits without the GIL and wakes the right loop.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import sys
import threading
import weakref

from . import _native


class _Courier:
    def __init__(self) -> None:
        self._mailbox = _native.Mailbox()
        self._tickets = itertools.count()
        self._waiting: dict[int, asyncio.Future[None]] = {}

    def start(self, job: _native.Job) -> asyncio.Future[None]:
        ticket = next(self._tickets)
        future = self._waiting[ticket] = asyncio.get_running_loop().create_future()
        job.post_to(self._mailbox, ticket)
        return future

    def listen_in(self, loop: asyncio.AbstractEventLoop) -> None:
        if sys.platform == "win32":
            raise NotImplementedError
        bell = self._mailbox.bell()
        loop.add_reader(bell, self._answer_bell, bell)

    def _answer_bell(self, bell: int) -> None:
        for _ in os.read(bell, 4096):
            _settle(self._waiting.pop(self._mailbox.take()))

    def carry_for_ever(self) -> None:
        while True:
            future = self._waiting.pop(self._mailbox.take())
            # A loop that has closed has nobody left to tell.
            with contextlib.suppress(RuntimeError):
                future.get_loop().call_soon_threadsafe(_settle, future)


def _settle(future: asyncio.Future[None]) -> None:
    if not future.cancelled():
        future.set_result(None)


class _Couriers:
    def __init__(self) -> None:
        # A courier holds the loop while it has answers to bring, so it is the loop that keeps the courier alive.
        self._of_loops: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, weakref.ref[_Courier]]
        self._of_loops = weakref.WeakKeyDictionary()
        self._shared: _Courier | None = None
        self._lock = threading.Lock()

    def of(self, loop: asyncio.AbstractEventLoop) -> _Courier:
        with self._lock:
            known = self._of_loops.get(loop)
            if known and (courier := known()):
                return courier
            try:
                (courier := _Courier()).listen_in(loop)
            except NotImplementedError:
                courier = self._shared = self._shared or _with_thread(_Courier())
            self._of_loops[loop] = weakref.ref(courier)
            return courier


def _with_thread(courier: _Courier) -> _Courier:
    threading.Thread(target=courier.carry_for_ever, name="surehand-courier", daemon=True).start()
    return courier


def _begin_anew() -> None:
    global _couriers
    _couriers = _Couriers()


_couriers = _Couriers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_begin_anew)


async def run(job: _native.Job) -> None:
    """Waits until the job has its answer. Cancelling this cancels the job."""
    try:
        await _couriers.of(asyncio.get_running_loop()).start(job)
    except asyncio.CancelledError:
        job.cancel()
        raise
