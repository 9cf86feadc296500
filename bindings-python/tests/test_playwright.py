"""Playwright for Python in a session's browser, and the pytest plugin."""

import asyncio
import subprocess
import sys
from textwrap import dedent

import pytest
import surehand
from playwright.async_api import async_playwright
from playwright.sync_api import sync_playwright
from support import BROWSER_ARGS, DJANGO_PASSWORD, PAGE, PATIENCE, django_admin


@pytest.fixture
def watched():
    with surehand.Session(browser_args=BROWSER_ARGS) as session, sync_playwright() as playwright:
        yield session, playwright.chromium.connect_over_cdp(session.endpoint().data.url).new_page()


def test_a_block_has_the_verdict_of_its_input(watched):
    session, page = watched
    page.goto(PAGE)
    with session.watch(expect_text="Saved") as step:
        page.get_by_role("button", name="Save").click()
        with pytest.raises(RuntimeError, match="no verdict until"):
            print(step.verify)
    assert step.verify.verdict == "verified"

    with pytest.raises(surehand.NotOkError, match="no_effect"), session.watch() as step:
        page.get_by_role("button", name="Dead").click()
    assert not step.ok
    with pytest.raises(KeyError), session.watch():
        raise KeyError("the block's own")


def test_an_async_block_does_too():
    async def main():
        async with surehand.AsyncSession(browser_args=BROWSER_ARGS) as session, async_playwright() as playwright:
            page = await (await playwright.chromium.connect_over_cdp((await session.endpoint()).data.url)).new_page()
            await page.goto(PAGE)
            async with session.watch() as step:
                await page.get_by_role("button", name="Save").click()
            return step.verify.verdict

    assert asyncio.run(main()) == "changed"


def test_a_job_in_django_has_its_refused_steps_flagged_and_no_good_one(watched, tmp_path):
    session, page = watched
    with django_admin(tmp_path) as admin, session.watch(strict=False) as job:
        page.goto(admin)
        page.get_by_label("Username").fill("admin")
        for password in ["not the one", DJANGO_PASSWORD]:
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Log in").click()
        page.locator("#content .model-user .addlink").click()
        page.get_by_label("Username").fill("clerk")
        for password in ["qwerty123", "maple=orbit 58!"]:
            page.get_by_label("Password:", exact=True).fill(password)
            page.get_by_label("Password confirmation").fill(password)
            page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_role("link", name="Delete").click()
        page.get_by_role("button", name="Yes").click()
        page.get_by_text("was deleted").wait_for()
    steps = job.outcome.data.steps
    flagged = [step.verify.reason for step in steps if not step.ok]
    assert (len(steps), len(flagged)) == (16, 2), flagged
    assert "enter the correct username" in flagged[0] and "too common" in flagged[1]


def test_one_line_of_config_fails_the_tests_that_lost_a_write_or_threw(tmp_path):
    (tmp_path / "pytest.ini").write_text(
        "[pytest]\naddopts = -p surehand.pytest_plugin -W error::pytest.PytestWarning\n"
    )
    (tmp_path / "test_shop.py").write_text(
        dedent(f'''
            import pytest
            from playwright.sync_api import expect

            SHOP = """<button onclick="this.after('Save done'); fetch('/200', {{ method: 'POST' }})">Save</button><p>
                <button onclick="this.after('Send done'); fetch('/500', {{ method: 'POST' }})">Send</button><p>
                <button onclick="this.after('Break done'); missing()">Break</button><p>
                <button onclick="this.after('Wait done');
                    setTimeout(fetch, 300, '/200', {{ method: 'POST' }})">Wait</button>"""

            @pytest.fixture(scope="session")
            def browser_type_launch_args():
                return {{"args": {BROWSER_ARGS!r}}}

            @pytest.fixture
            def press(page, site):
                def press(name):
                    page.goto(site)
                    page.get_by_role("button", name=name).click()
                    expect(page.get_by_text(name + " done")).to_be_visible()
                return press

            @pytest.fixture(scope="session")
            def site():
                import http.server, threading
                class Shop(http.server.BaseHTTPRequestHandler):
                    def do_GET(self, status=200, body=SHOP):
                        self.send_response(status)
                        self.send_header("content-type", "text/html")
                        self.end_headers()
                        self.wfile.write(body.encode())
                    def do_POST(self):
                        self.do_GET(int(self.path[1:]), "")
                server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Shop)
                threading.Thread(target=server.serve_forever, daemon=True).start()
                return f"http://127.0.0.1:{{server.server_port}}"

            def test_no_browser():
                assert True

            def test_good(press):
                press("Save")

            def test_lost_write(press):
                press("Send")

            @pytest.mark.surehand_refusal
            def test_script_error(press):
                press("Break")

            @pytest.mark.surehand_refusal
            def test_marked_refusal(press):
                press("Send")

            @pytest.fixture
            def sent(press):
                press("Send")

            def test_lost_in_a_fixture(sent):
                pass

            def test_routed_write(page, press):
                page.route("**/*", lambda route: route.continue_())
                press("Wait")

            def test_wrapped_refusal(press, expect_refusal):
                with expect_refusal():
                    press("Send")
        ''')
    )
    words = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    output = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=False).stdout
    assert "3 failed, 5 passed" in output, output
    assert 'click button "Send": failed: POST /500 got HTTP 500' in output
    assert "ReferenceError: missing is not defined" in output
