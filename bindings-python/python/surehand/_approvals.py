"""Hands a person's answer to the engine."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable

from . import _native
from .types import ApprovalRequest

Ask = Callable[[ApprovalRequest], bool | Awaitable[bool]]


class Approver:
    """A handler of `approval` events. Only `True` approves, and what `ask` raises denies."""

    def __init__(self, engine: _native.Engine, ask: Ask) -> None:
        self._engine = engine
        self.ask = ask

    def __call__(self, request: ApprovalRequest) -> Awaitable[None] | None:
        if not self._engine.is_asking(request.id):
            return None
        try:
            answer = self.ask(request)
        except BaseException:
            self._engine.answer_approval(request.id, False)
            raise
        if inspect.isawaitable(answer):
            return self._pass_on(request, answer)
        self._engine.answer_approval(request.id, answer is True)
        return None

    async def _pass_on(self, request: ApprovalRequest, pending: Awaitable[bool]) -> None:
        answer = False
        try:
            answer = await pending
        finally:
            self._engine.answer_approval(request.id, answer is True)
