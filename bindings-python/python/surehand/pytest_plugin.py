"""Fails a pytest-playwright test in which a step lost a write or raised a script error.

Turn it on in pytest's configuration, with `addopts = -p surehand.pytest_plugin`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from ._session import Session
from .types import Fault

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType

MARKER = "surehand_refusal"
SESSION = pytest.StashKey[Session]()
EXPECTED = pytest.StashKey[list[Fault]]()


# Of two plugins' fixtures with one name, the later wins.
@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}: the app is meant to refuse a write in this test")
    config.pluginmanager.register(Fixtures(), "surehand-fixtures")


class Fixtures:
    @pytest.fixture(scope="session")
    def surehand_options(self, browser_type_launch_args: dict[str, Any]) -> dict[str, Any]:
        """The options of the session. Override it to add others, such as `trace`."""
        launch = browser_type_launch_args
        return {
            "headless": launch.get("headless", True),
            "browser": launch.get("executable_path"),
            "browser_args": launch.get("args"),
        }

    @pytest.fixture(scope="session")
    def surehand_session(self, pytestconfig: pytest.Config, surehand_options: dict[str, Any]) -> Iterator[Session]:
        """The session in whose browser the tests run."""
        with Session(**surehand_options) as session:
            pytestconfig.stash[SESSION] = session
            yield session
            del pytestconfig.stash[SESSION]

    @pytest.fixture(scope="session")
    def browser(
        self,
        request: pytest.FixtureRequest,
        browser_type: BrowserType,
        browser_type_launch_args: dict[str, Any],
        launch_browser: Callable[[], Browser],
    ) -> Iterator[Browser]:
        """Playwright's `browser`, which for Chromium is the session's."""
        if browser_type.name == "chromium":
            url = request.getfixturevalue("surehand_session").endpoint().data.url
            browser = browser_type.connect_over_cdp(url, slow_mo=browser_type_launch_args.get("slow_mo"))
        else:
            browser = launch_browser()
        yield browser
        browser.close()

    @pytest.fixture
    def expect_refusal(self, request: pytest.FixtureRequest) -> Callable[[], contextlib.AbstractContextManager[None]]:
        """In a `with expect_refusal():` block, a write that is refused or lost does not fail the test."""

        @contextlib.contextmanager
        def block() -> Iterator[None]:
            session = request.config.stash.get(SESSION, None)
            with _faults_of(session) as faults:
                yield
            request.node.stash.setdefault(EXPECTED, []).extend(it for it in faults if it.kind == "lost_write")

        return block


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    uses_browser = "browser" in getattr(item, "fixturenames", ())
    with _faults_of(item.config.stash.get(SESSION, None) if uses_browser else None) as faults:
        yield
    for expected in item.stash.get(EXPECTED, []):
        with contextlib.suppress(ValueError):
            faults.remove(expected)
    if item.get_closest_marker(MARKER):
        faults = [fault for fault in faults if fault.kind != "lost_write"]
    if faults:
        steps = "\n\n".join(fault.text for fault in faults)
        hint = f"If the app is meant to refuse it, use the fixture `expect_refusal` or the marker `{MARKER}`."
        pytest.fail(f"The test passed, but surehand saw a step go wrong.\n\n{steps}\n\n{hint}", pytrace=False)


@contextlib.contextmanager
def _faults_of(session: Session | None) -> Iterator[list[Fault]]:
    """The list is filled as the block ends."""
    faults: list[Fault] = []
    if session is None:
        yield faults
        return
    with session.watch(strict=False) as watch:
        yield faults
    faults.extend(watch.outcome.data.faults)
