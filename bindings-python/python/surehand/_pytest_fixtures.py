"""The fixtures of the pytest plugin."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from ._pytest_watch import WATCHER, Watcher
from ._session import Session

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType


@pytest.fixture(scope="session")
def surehand_options(browser_type_launch_args: dict[str, Any]) -> dict[str, Any]:
    """The options of the session. Override it to add others, such as `trace`."""
    launch = browser_type_launch_args
    headless = launch.get("headless", True)
    # As Playwright does, so that a test's screenshots stay the same.
    own_args = ["--hide-scrollbars"] if headless else []
    return {
        "headless": headless,
        "browser": launch.get("executable_path"),
        "browser_args": [*own_args, *launch.get("args", [])],
    }


@pytest.fixture(scope="session")
def surehand_session(surehand_options: dict[str, Any]) -> Iterator[Session]:
    """The session in whose browser the tests run."""
    with Session(**surehand_options) as session:
        yield session


@pytest.fixture(scope="session")
def browser(
    request: pytest.FixtureRequest,
    browser_type: BrowserType,
    browser_type_launch_args: dict[str, Any],
    launch_browser: Callable[[], Browser],
) -> Iterator[Browser]:
    """Playwright's `browser`, which for Chromium is the session's."""
    if browser_type.name != "chromium":
        with contextlib.closing(launch_browser()) as other:
            yield other
        return
    session: Session = request.getfixturevalue("surehand_session")
    slow_mo = browser_type_launch_args.get("slow_mo")
    with contextlib.closing(browser_type.connect_over_cdp(session.endpoint().data.url, slow_mo=slow_mo)) as watched:
        request.config.stash[WATCHER] = watcher = Watcher(session, watched)
        # The test that has asked for it has begun already.
        watcher.begin_test()
        yield watched
        del request.config.stash[WATCHER]


@pytest.fixture
def expect_refusal(pytestconfig: pytest.Config) -> Callable[[], contextlib.AbstractContextManager[None]]:
    """In a `with expect_refusal():` block, a write that is refused or lost does not fail the test."""

    def block() -> contextlib.AbstractContextManager[None]:
        watcher = pytestconfig.stash.get(WATCHER, None)
        return watcher.expecting_refusal() if watcher else contextlib.nullcontext()

    return block
