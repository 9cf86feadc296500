"""Between Python's values and the engine's JSON, by the table in `_shapes`."""

from __future__ import annotations

import base64
import dataclasses
import json
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Union

from . import errors, types
from ._outcome import Outcome
from ._records import Record
from ._shapes import SHAPES

Kind = Union[str, dict[str, Any]]
"""A word in lower case, the name of a type, `{"list": kind}` or `{"map": kind}`."""

_LARGEST_COUNT = 2**53
_ERRORS = {error.code: error for error in errors.SurehandError.__subclasses__()}

# What each form of value is called, and the types that can be one.
_FORMS: dict[str, tuple[str, Any]] = {
    "any": ("JSON", object),
    "bool": ("a bool", bool),
    "count": ("an int", numbers.Integral),
    "number": ("a number", numbers.Real),
    "text": ("a str", str),
    "path": ("a str or a path", (str, os.PathLike)),
    "bytes": ("bytes", (bytes, bytearray)),
    "words": ("a str", str),
    "list": ("a list", Sequence),
    "map": ("a dict", Mapping),
    "fields": ("a dict", (Mapping, Record)),
}


def write_arguments(method: str, shape: dict[str, Any], given: Mapping[str, object]) -> str:
    """The arguments that `shape` names, out of a method's locals."""
    try:
        fields = _encode_fields({name: given[name] for name in shape["fields"]}, shape, "")
        return json.dumps(fields, default=_exact if method == "api" else None)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{method}(): {error}") from None
    except RecursionError:
        raise ValueError(f"{method}(): an argument is nested too deeply, or holds itself") from None


def check(method: str, name: str, kind: Kind, value: object) -> Any:
    """One required argument, as JSON would hold it."""
    return json.loads(write_arguments(method, {"fields": {name: kind}, "required": [name]}, {name: value}))[name]


def read_outcome(text: str, data: Kind) -> Outcome[Any]:
    answer = json.loads(text, parse_float=_unrounded if data == "ApiAnswer" else float)
    error = decode(answer.get("error"), "ErrorInfo")
    return Outcome(answer["ok"], decode(answer["data"], data), decode(answer["verify"], "Verify"), error)


def read_failure(text: str, data: Kind) -> errors.SurehandError:
    outcome = read_outcome(text, data)
    return _ERRORS[outcome.error.code if outcome.error else "not_ok"](outcome)


def decode(value: Any, kind: Kind) -> Any:
    if value is None:
        return None
    form, shape = _resolve(kind)
    if form == "fields":
        fields = {name: decode(item, shape["fields"][name]) for name, item in value.items()}
        return getattr(types, str(kind))(**fields)
    if form == "list":
        return [decode(item, shape["list"]) for item in value]
    if form == "map":
        return {key: decode(item, shape["map"]) for key, item in value.items()}
    return base64.b64decode(value) if form == "bytes" else value


def _exact(value: object) -> dict[str, str]:
    if isinstance(value, Decimal) and value.is_finite():
        return {"$exact_number": str(value)}
    raise TypeError(f"a {type(value).__name__} is not JSON")


def _unrounded(digits: str) -> float | Decimal:
    return float(digits) if Decimal(repr(float(digits))) == Decimal(digits) else Decimal(digits)


def _resolve(kind: Kind) -> tuple[str, dict[str, Any]]:
    shape = SHAPES["types"].get(kind, {kind: None}) if isinstance(kind, str) else kind
    return next(iter(shape)), shape


def _fits(value: object, form: str) -> bool:
    if isinstance(value, bool) and form in ("count", "number"):
        return False
    if isinstance(value, (str, bytes)) and form == "list":
        return False
    return isinstance(value, _FORMS[form][1])


def _encode(value: Any, kind: Kind, place: str) -> Any:
    """No message quotes a value, which may be a password."""
    form, shape = _resolve(kind)
    choices = [_resolve(choice) for choice in shape["union"]] if form == "union" else [(form, shape)]
    for form, shape in choices:
        if _fits(value, form):
            return _convert(value, form, shape, place)
    wanted = " or ".join(_FORMS[form][0] for form, _ in choices)
    raise TypeError(f"`{place}` must be {wanted}, not {type(value).__name__}")


def _convert(value: Any, form: str, shape: dict[str, Any], place: str) -> Any:
    if form == "fields":
        return _encode_fields(dataclasses.asdict(value) if isinstance(value, Record) else value, shape, f"{place}.")
    if form == "list":
        return [_encode(item, shape["list"], f"{place}[{index}]") for index, item in enumerate(value)]
    if form == "map":
        return {
            _encode(key, "text", f"a key of {place}"): _encode(item, shape["map"], f"{place}[{key!r}]")
            for key, item in value.items()
        }
    if form == "words" and value not in shape["words"]:
        raise ValueError(f"`{place}` must be one of {', '.join(map(repr, shape['words']))}")
    if form == "count":
        if not 0 <= value < _LARGEST_COUNT:
            raise ValueError(f"`{place}` must be from 0 to 2**53")
        return int(value)
    if form == "number":
        if not math.isfinite(value):
            raise ValueError(f"`{place}` must be finite")
        return float(value)
    if form == "bytes":
        return base64.b64encode(value).decode()
    return _as_json(os.fspath(value) if form == "path" else value, place)


def _as_json(value: object, place: str) -> object:
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False, default=_exact).encode()
    except UnicodeEncodeError:
        raise ValueError(f"`{place}` holds half of a surrogate pair") from None
    except (TypeError, ValueError) as error:
        raise type(error)(f"`{place}` must be JSON: {error}") from None
    return value


def _encode_fields(given: Mapping[str, object], shape: dict[str, Any], prefix: str) -> dict[str, object]:
    fields, required = shape["fields"], shape["required"]
    for name in given:
        if name not in fields:
            raise TypeError(f"`{prefix}{name}` is not known; there are {', '.join(fields)}")
    names = (name for name in fields if name in required or given.get(name) is not None)
    return {name: _encode(given.get(name), fields[name], prefix + name) for name in names}
