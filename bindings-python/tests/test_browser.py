import asyncio

import pytest
import surehand
from support import BROWSER_ARGS, PAGE


def test_sessions_share_a_process_and_nothing_else():
    async def tabs_of(browser):
        async with browser.async_session() as session:
            return [tab.url for tab in (await session.tabs()).data.tabs]

    with surehand.Browser(browser_args=BROWSER_ARGS) as browser:
        free, guarded = browser.session(), browser.session(read_only=True)
        free.goto(PAGE)
        with pytest.raises(surehand.ReadOnlyError):
            guarded.fill("Name", "Ada")
        assert asyncio.run(tabs_of(browser)) == ["about:blank"]
        free.fill("Name", "Ada")
    with pytest.raises(surehand.CrashedError):
        free.snapshot()
