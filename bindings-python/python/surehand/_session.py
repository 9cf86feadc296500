"""The session whose calls block."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _native, _wire
from ._events import GRACE_SECONDS
from ._methods import Methods
from ._outcome import Outcome
from ._watch import Watch, WatchOptions
from .computer import Computer, ComputerTool
from .types import ToolResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

Self = TypeVar("Self", bound="Session")


class Session(Methods):
    """A browser, by default with a throwaway profile. Use it in a `with` block, or `close` it.

    A call returns once the page has settled, and raises a `SurehandError` unless it worked. It waits without the GIL,
    and Ctrl-C cancels it. Any thread may call. Event handlers run in a thread of their own.
    """

    _delivery: threading.Thread | None = None

    def __enter__(self: Self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self: Self) -> Self:
        """Starts the browser now, and not with the first call that needs it."""
        self._run(self._engine.launch())
        return self

    def call(self, name: str, arguments: Mapping[str, object] | str | None = None) -> ToolResult:
        """Runs a model's tool call. What the model got wrong is told in the result's text, so that it can try again.

        Args:
            name: The tool's name.
            arguments: Its arguments, as a dict or as JSON text.
        """
        return cast(ToolResult, _wire.decode(json.loads(self._run(self._call_job(name, arguments))), "ToolResult"))

    def computer(self, tool: ComputerTool) -> Computer:
        """A computer or browser tool of Anthropic or OpenAI, under the same policy as `call`."""
        return Computer(self._open_computer(tool), self._run)

    def watch(self, **options: Unpack[WatchOptions]) -> Watch:
        """Gets a verdict on the input that another program sends in a `with` block.

        It takes the options of `watch_start`.
        """
        timeout_ms, strict = options.get("timeout_ms"), options.get("strict")
        return Watch(lambda: self.watch_start(**options), lambda: self.watch_end(timeout_ms=timeout_ms, strict=strict))

    def close(self) -> None:
        """Ends the browser, removes its profile, and gives the event handlers 5 s to end. It may be called again."""
        self._run(self._engine.close())
        if self._delivery and self._delivery is not threading.current_thread():
            self._delivery.join(GRACE_SECONDS)

    def _request(self, name: str, arguments: dict[str, Any]) -> Outcome[Any]:
        job, data = self._request_job(name, arguments)
        return _wire.read_outcome(self._run(job, data), data)

    def _run(self, job: _native.Job, data: _wire.Kind = "any") -> str:
        job.wait()
        return self._answer(job, data)

    def _deliver_events(self) -> None:
        if self._subscriptions and not self._delivery:
            self._delivery = threading.Thread(target=self._subscriptions.deliver, name="surehand-events", daemon=True)
            self._delivery.start()
