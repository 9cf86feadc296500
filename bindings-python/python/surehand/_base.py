"""What `Session` and `AsyncSession` share."""

from __future__ import annotations

import json
import logging
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _native, _wire
from ._approvals import Approver, Ask
from ._events import Subscriptions
from ._shapes import SHAPES
from .types import ToolFormat

T = TypeVar("T")

logger = logging.getLogger("surehand")


class Base(ABC):
    def _open(self, options: dict[str, Any], open_engine: Callable[[str], _native.Engine] = _native.Engine) -> None:
        config = _wire.write_arguments(type(self).__name__, SHAPES["config"], options)
        self._engine = _or_raise(lambda: open_engine(config))
        # A shared browser must live as long as its sessions.
        self._open_engine = open_engine
        self._subscriptions: Subscriptions | None = None
        self._approver: Approver | None = None
        # A session that nobody closed still leaves no browser or profile behind.
        weakref.finalize(self, _close, self._engine)

    def tools(self, format: ToolFormat) -> list[Any]:
        """The operations as tool definitions for `openai`, `openai_responses` or `anthropic`."""
        _wire.check("tools", "format", "ToolFormat", format)
        return list(json.loads(_or_raise(lambda: self._engine.tools(format))))

    def on_approval(self, ask: Ask) -> None:
        """Has a person asked through `ask`, and not by a dialog on the desktop. Never let a model answer.

        It runs as an event handler does, and may be async. Only `True` and `"always"` approve, and only in time.
        """
        if not callable(ask):
            raise TypeError(f"`ask` must be callable, not {type(ask).__name__}")
        if not self._approver:
            self._approver = Approver(self._engine, ask)
            self._on("approval", self._approver)
            _or_raise(self._engine.take_approvals)
        self._approver.ask = ask

    def off(self, event: str, handler: Callable[[Any], object]) -> None:
        """Gives a handler of `on` or `once` no event that happens from now on."""
        if self._subscriptions:
            self._subscriptions.remove(event, handler)

    def _on(self, event: str, handler: Callable[[Any], object], *, once: bool = False) -> None:
        self._subscriptions = self._subscriptions or Subscriptions(_or_raise(self._engine.listen))
        self._subscriptions.add(event, handler, once=once)
        self._deliver_events()

    def _once(self, event: str, handler: Callable[[Any], object]) -> None:
        self._on(event, handler, once=True)

    @abstractmethod
    def _deliver_events(self) -> None: ...

    def _request_job(self, name: str, arguments: dict[str, Any]) -> tuple[_native.Job, _wire.Kind]:
        """Also gives the kind of its data."""
        operation = SHAPES["operations"][name]
        return self._engine.request(name, _wire.write_arguments(name, operation["arguments"], arguments)), operation[
            "data"
        ]

    def _call_job(self, name: str, arguments: Mapping[str, object] | str | None) -> _native.Job:
        # What a model got wrong is the engine's to tell it, so nothing here looks inside.
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, default=dict)
        return self._engine.call(_wire.check("call", "name", "text", name), text.encode(errors="replace").decode())

    def _open_computer(self, tool: str) -> _native.Computer:
        return _or_raise(lambda: self._engine.computer(_wire.check("computer", "tool", "text", tool)))

    def _answer(self, job: _native.Job, data: _wire.Kind = "any") -> str:
        for level, line in self._engine.take_logs():
            logger.log(level, "%s", line)
        return _or_raise(job.answer, data)


def _close(engine: _native.Engine) -> None:
    engine.close().wait()


def _or_raise(work: Callable[[], T], data: _wire.Kind = "any") -> T:
    try:
        return work()
    except _native.Refusal as refusal:
        raise _wire.read_failure(refusal.args[0], data) from None
