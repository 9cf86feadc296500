"""The base of every error that the engine reports."""

from __future__ import annotations

from typing import Any, ClassVar

from ._outcome import Outcome
from .types import ErrorCode, Verify


class SurehandError(Exception):
    """A call that did not end well."""

    code: ClassVar[ErrorCode]
    """The kind of fault."""
    outcome: Outcome[Any]
    """The whole answer. Its `data` is None unless the call got far enough to have some."""

    def __init__(self, outcome: Outcome[Any]) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    @property
    def verify(self) -> Verify:
        """What really happened. With the verdict `unsettled`, input was sent and may have worked."""
        return self.outcome.verify

    @property
    def hint(self) -> str | None:
        """What to do next."""
        return self.outcome.error.hint if self.outcome.error else None

    @property
    def retry_after_ms(self) -> int | None:
        """How long to wait before trying again."""
        return self.outcome.error.retry_after_ms if self.outcome.error else None

    def __str__(self) -> str:
        return f"{self.verify}\n  hint: {self.hint}" if self.hint else str(self.verify)
