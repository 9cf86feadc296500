"""What a call returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from ._records import Record
from .types import ErrorInfo, Image, Verify

Data = TypeVar("Data")


@dataclass(frozen=True, repr=False)
class Outcome(Record, Generic[Data]):
    """The answer to a call. It is true if it is ok."""

    ok: bool
    """Whether the verdict is `verified`, `changed` or `observed`."""
    data: Data
    """What the operation returns; None if it returns nothing."""
    verify: Verify
    """What really happened. `str` gives its compact form."""
    error: ErrorInfo | None = None
    """Why the call could not be carried out, or was cut short."""

    def __bool__(self) -> bool:
        return self.ok

    def _repr_mimebundle_(self, **_: object) -> dict[str, str] | None:
        """A notebook shows a screenshot as the picture."""
        return self.data._repr_mimebundle_() if isinstance(self.data, Image) else None
