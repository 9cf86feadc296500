"""The computer and browser tools of Anthropic and OpenAI, which `session.computer` gives."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native, _wire
from .types import Verify

__all__ = ["AsyncComputer", "Computer", "ComputerTool", "Turn"]

ComputerTool = Literal[
    "anthropic_browser",
    "anthropic_computer",
    "anthropic_computer_20251124",
    "anthropic_computer_20250124",
    "anthropic_computer_20241022",
    "openai_browser",
    "openai_computer",
    "openai_computer_preview",
]


@dataclass(frozen=True)
class Turn:
    """What came of a model's turn."""

    replies: list[Any] = field(repr=False)
    """What to send to the model, in the provider's form. It is empty if the model made no call of this tool."""
    ok: bool
    """Whether every action was carried out, and is ok."""
    verdicts: list[Verify]
    """One for each action that was tried."""


class Computer:
    """A provider's tool, for one conversation."""

    def __init__(self, native: _native.Computer, run: Callable[[_native.Job], str]) -> None:
        self._native, self._run = native, run

    def tools(self) -> list[Any]:
        """The entries for the request's `tools`."""
        return list(json.loads(self._run(self._native.tools())))

    def answer(self, output: Sequence[object], *, acknowledged: Sequence[str] = ()) -> Turn:
        """Runs this tool's calls in order, up to the first that is not ok, and answers them all.

        Args:
            output: The `content` of Anthropic's message, or the `output` of OpenAI's response.
            acknowledged: The ids of OpenAI's safety checks that a person has agreed to. If another is pending,
                nothing is run and `DeniedError` is raised.
        """
        return _read_turn(self._run(self._native.answer(_write_output(output, acknowledged))))


class AsyncComputer:
    """A provider's tool, for one conversation under asyncio."""

    def __init__(self, native: _native.Computer, run: Callable[[_native.Job], Awaitable[str]]) -> None:
        self._native, self._run = native, run

    async def tools(self) -> list[Any]:
        """The entries for the request's `tools`."""
        return list(json.loads(await self._run(self._native.tools())))

    async def answer(self, output: Sequence[object], *, acknowledged: Sequence[str] = ()) -> Turn:
        """The same as `Computer.answer`. Cancelling its task cancels it."""
        return _read_turn(await self._run(self._native.answer(_write_output(output, acknowledged))))


def _write_output(output: Sequence[object], acknowledged: Sequence[str]) -> str:
    if isinstance(output, (str, bytes)) or not isinstance(output, Sequence):
        raise TypeError(f"answer(): `output` must be a list, not {type(output).__name__}")
    ids = _wire.check("answer", "acknowledged", {"list": "text"}, acknowledged)
    text = json.dumps({"output": list(output), "acknowledged": ids}, default=_as_sent, ensure_ascii=False)
    # A model may write half of a surrogate pair.
    return text.encode(errors="replace").decode()


def _as_sent(item: Any) -> object:
    """The objects of both providers' SDKs have `to_dict`, which uses the API's own names."""
    if isinstance(item, Mapping):
        return dict(item)
    if not hasattr(item, "to_dict"):
        raise TypeError(f"answer(): `output` holds a {type(item).__name__}, which is not JSON")
    return item.to_dict(mode="json")


def _read_turn(text: str) -> Turn:
    turn = json.loads(text)
    return Turn(turn["replies"], turn["ok"], _wire.decode(turn["verdicts"], {"list": "Verify"}))
