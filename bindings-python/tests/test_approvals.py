import asyncio

import pytest
import surehand
from support import BROWSER_ARGS

PAGE = "data:text/html,<button onclick=\"this.after('Gone')\">Delete</button>"


def test_only_true_approves_and_what_is_raised_denies(caplog):
    asked = []
    with surehand.Session(browser_args=BROWSER_ARGS, approvals="ask") as session:
        session.goto(PAGE)
        for ask in (lambda _: False, lambda _: "no", lambda _: 1 / 0):
            session.on_approval(ask)
            with pytest.raises(surehand.DeniedError, match="it was not given"):
                session.click("Delete")
        assert "Gone" not in session.text().data.text
        session.on_approval(lambda request: asked.append(request.action) or True)
        assert session.click("Delete", expect_text="Gone").verify.risk.approved

    assert len(asked) == 1 and asked[0].startswith('click button "Delete"')
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_an_async_callback_can_look_at_the_page_before_it_answers():
    async def main():
        async with surehand.AsyncSession(browser_args=BROWSER_ARGS, approvals="ask") as session:

            async def ask(request):
                return request.risk.kind == "delete" and "Gone" not in (await session.text()).data.text

            session.on_approval(ask)
            await session.goto(PAGE)
            return [(await session.click("Delete", strict=False)).verify.verdict, await attempt(session)]

    async def attempt(session):
        with pytest.raises(surehand.DeniedError) as denial:
            await session.click("Delete")
        return denial.value.verify.verdict

    assert asyncio.run(main()) == ["changed", "not_done"]


def test_always_lasts(tmp_path):
    page = "<button onclick=\"this.after('Gone')\">Delete</button>"
    with surehand.Session(browser_args=BROWSER_ARGS, approvals="ask", home=tmp_path) as session:
        session.mock_requests("http://shop.test/", body=page, headers={"content-type": "text/html"})
        session.goto("http://shop.test/")
        for ask in (lambda _: "always", lambda _: False):
            session.on_approval(ask)
            assert session.click("Delete").verify.risk.approved
