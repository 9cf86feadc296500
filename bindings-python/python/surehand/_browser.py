"""One browser process, for many sessions."""

from __future__ import annotations

import inspect
from typing import Any, TypeVar

from . import _native
from ._async_session import AsyncSession
from ._session import Session

Kind = TypeVar("Kind", Session, AsyncSession)


class Browser:
    """One browser process in which sessions run side by side, each with its own cookies, storage, tabs and policy.

    It takes the options of a `Session`, which are those of each of its sessions too. Use it in a `with` block, or
    `close` it. Without the block, the process starts with the first session that needs it.
    """

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._holder = Session.__new__(Session)
        self._holder._open(_in_full(options), _native.Engine.browser)

    def __enter__(self) -> Browser:
        self._holder.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def session(self, **options: Any) -> Session:
        """A new session, with any options of its own. It can only tighten the browser's policy."""
        return self._new(Session, options)

    def async_session(self, **options: Any) -> AsyncSession:
        """The same, awaited."""
        return self._new(AsyncSession, options)

    def close(self) -> None:
        """Ends the process, and with it every session's tabs."""
        self._holder.close()

    def _new(self, kind: type[Kind], options: dict[str, Any]) -> Kind:
        session = kind.__new__(kind)
        session._open(_in_full({**self._options, **options}), self._open_engine)
        return session

    def _open_engine(self, config: str) -> _native.Engine:
        return self._holder._engine.session(config)


def _in_full(options: dict[str, Any]) -> dict[str, Any]:
    """With a session's defaults. An unknown option is a `TypeError`, as it is there."""
    bound = inspect.signature(Session).bind(**options)
    bound.apply_defaults()
    return dict(bound.arguments)
