"""The session for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _courier, _native, _wire
from ._events import GRACE_SECONDS
from ._methods import AsyncMethods
from ._outcome import Outcome
from ._watch import AsyncWatch, WatchOptions
from .computer import AsyncComputer, ComputerTool
from .types import ToolResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

Self = TypeVar("Self", bound="AsyncSession")


class AsyncSession(AsyncMethods):
    """A browser with a throwaway profile. Use it in an `async with` block, or `close` it.

    A call returns once the page has settled, and raises a `SurehandError` unless it worked. Cancelling its task cancels
    it. Event handlers run on the event loop.
    """

    _delivery: asyncio.Task[None] | None = None

    async def __aenter__(self: Self) -> Self:
        return await self.start()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def start(self: Self) -> Self:
        """Starts the browser now, and not with the first call that needs it."""
        await self._run(self._engine.launch())
        return self

    async def call(self, name: str, arguments: Mapping[str, object] | str | None = None) -> ToolResult:
        """Runs a model's tool call. What the model got wrong is told in the result's text, so that it can try again.

        Args:
            name: The tool's name.
            arguments: Its arguments, as a dict or as JSON text.
        """
        answer = await self._run(self._call_job(name, arguments))
        return cast(ToolResult, _wire.decode(json.loads(answer), "ToolResult"))

    def computer(self, tool: ComputerTool) -> AsyncComputer:
        """A computer or browser tool of Anthropic or OpenAI, under the same policy as `call`."""
        return AsyncComputer(self._open_computer(tool), self._run)

    def watch(self, **options: Unpack[WatchOptions]) -> AsyncWatch:
        """Gets a verdict on the input that another program sends in an `async with` block.

        It takes the options of `watch_start`.
        """
        timeout_ms, strict = options.get("timeout_ms"), options.get("strict")
        return AsyncWatch(
            lambda: self.watch_start(**options), lambda: self.watch_end(timeout_ms=timeout_ms, strict=strict)
        )

    async def close(self) -> None:
        """Ends the browser, removes its profile, and gives the event handlers 5 s to end. It may be called again."""
        await self._run(self._engine.close())
        if self._delivery and self._subscriptions:
            await asyncio.wait([self._delivery])
            if handlers := [
                it for it in self._subscriptions.tasks if _is_ours(it) and it is not asyncio.current_task()
            ]:
                await asyncio.wait(handlers, timeout=GRACE_SECONDS)

    async def _request(self, name: str, arguments: dict[str, Any]) -> Outcome[Any]:
        job, data = self._request_job(name, arguments)
        return _wire.read_outcome(await self._run(job, data), data)

    async def _run(self, job: _native.Job, data: _wire.Kind = "any") -> str:
        self._deliver_events()
        await _courier.run(job)
        return self._answer(job, data)

    def _deliver_events(self) -> None:
        """A handler may be added before any loop runs, and a session may outlive a loop. So each call sees to this."""
        with contextlib.suppress(RuntimeError):
            loop = asyncio.get_running_loop()
            if self._subscriptions and not (self._delivery and _is_ours(self._delivery) and not self._delivery.done()):
                self._delivery = loop.create_task(self._subscriptions.deliver_async())


def _is_ours(task: asyncio.Task[None]) -> bool:
    return task.get_loop() is asyncio.get_running_loop()
