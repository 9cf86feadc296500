"""Hands a person's answer to the engine."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from typing import Literal

from . import _native
from .types import ApprovalRequest

Consent = bool | Literal["always"]
Ask = Callable[[ApprovalRequest], Consent | Awaitable[Consent]]


class Approver:
    """A handler of `approval` events. Only `True` and `"always"` approve, and what `ask` raises denies."""

    def __init__(self, engine: _native.Engine, ask: Ask) -> None:
        self._engine = engine
        self.ask = ask

    def __call__(self, request: ApprovalRequest) -> Awaitable[None] | None:
        if not self._engine.is_asking(request.id):
            return None
        try:
            answer = self.ask(request)
        except BaseException:
            self._answer(request, False)
            raise
        if inspect.isawaitable(answer):
            return self._pass_on(request, answer)
        self._answer(request, answer)
        return None

    def _answer(self, request: ApprovalRequest, answer: object) -> None:
        lasts = isinstance(answer, str) and answer == "always"
        self._engine.answer_approval(request.id, lasts or answer is True, lasts)

    async def _pass_on(self, request: ApprovalRequest, pending: Awaitable[Consent]) -> None:
        answer: Consent = False
        try:
            answer = await pending
        finally:
            self._answer(request, answer)
