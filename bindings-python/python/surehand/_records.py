"""What the returned records can do besides holding their fields."""

from __future__ import annotations

import base64
import builtins
import dataclasses
import json
import os
import reprlib
from pathlib import Path
from typing import Any, ClassVar

from . import _native

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 400
_brief.maxlist = _brief.maxdict = 20


class Record:
    """Its repr leaves out the fields that say nothing, and cuts long ones."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __repr__(self) -> str:
        def says_something(field: dataclasses.Field[Any]) -> bool:
            make = field.default_factory
            return bool(getattr(self, field.name) != (field.default if make is dataclasses.MISSING else make()))

        fields = filter(says_something, dataclasses.fields(self))
        shown = ", ".join(f"{field.name}={_shown(getattr(self, field.name))}" for field in fields)
        return f"{type(self).__name__}({shown})"


def _shown(value: object) -> str:
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    return repr(value) if isinstance(value, Record) else _brief.repr(value)


class VerifyMethods(Record):
    def __str__(self) -> str:
        """The compact form, for a person or a model."""
        return str(json.loads(_native.compact(json.dumps(dataclasses.asdict(self)))))


class ImageMethods(Record):
    mime_type: str
    bytes: builtins.bytes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file."""
        Path(path).write_bytes(self.bytes)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {self.mime_type: base64.b64encode(self.bytes).decode()}


class ToolResultMethods(Record):
    ok: bool
    text: str

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text
