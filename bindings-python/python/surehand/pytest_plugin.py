"""Fails a pytest-playwright test in which a step lost a write or raised a script error.

Turn it on in pytest's configuration, with `addopts = -p surehand.pytest_plugin`.
"""

from __future__ import annotations

from collections.abc import Generator

import pytest

from . import _pytest_fixtures
from ._pytest_watch import WATCHER

MARKER = "surehand_refusal"
HINT = (
    f"If the app is meant to refuse it, use the fixture `expect_refusal` or the marker `{MARKER}`. "
    "If the test left the page too soon, wait for the response first."
)


# Of two plugins' fixtures with one name, the later wins.
@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{MARKER}: the app is meant to refuse a write in this test")
    config.pluginmanager.register(_pytest_fixtures)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if watcher := item.config.stash.get(WATCHER, None):
        watcher.begin_test()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    watcher = item.config.stash.get(WATCHER, None)
    faults = watcher.end_test() if watcher else []
    if item.get_closest_marker(MARKER):
        faults = [fault for fault in faults if fault.kind != "lost_write"]
    if faults:
        steps = "\n\n".join(fault.text for fault in faults)
        pytest.fail(f"The test passed, but surehand saw a step go wrong.\n\n{steps}\n\n{HINT}", pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    if watcher := item.config.stash.get(WATCHER, None):
        watcher.end_test()
