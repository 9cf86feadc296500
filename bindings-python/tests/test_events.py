import asyncio
import logging
import sys
import threading

import surehand
from support import BROWSER_ARGS, PAGE, PATIENCE


def test_plain_and_async_handlers_hear_events_in_order_and_one_that_raises_is_logged(caplog):
    heard = []

    async def later(entry):
        await asyncio.sleep(0)
        heard.append(f"async {entry.text}")

    with surehand.Session(browser_args=BROWSER_ARGS) as session:
        session.on("console", lambda entry: 1 / 0)
        session.on("console", later)
        session.once("console", lambda entry: heard.append(f"once {entry.text}"))
        session.on("console", heard.append)
        session.off("console", heard.append)
        session.eval("console.log('a'), console.log('b')")

    assert heard == ["async a", "once a", "async b"]
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError] * 2


def test_an_async_handler_can_call_and_close_its_session():
    async def main():
        session, closed = surehand.AsyncSession(browser_args=BROWSER_ARGS), asyncio.get_running_loop().create_future()

        async def finish(_):
            value = (await session.eval("6 * 7")).data.value
            await session.close()
            closed.set_result(value)

        session.once("call", finish)
        await session.goto(PAGE)
        return await closed

    assert asyncio.run(main()) == 42


def test_the_engines_logs_go_to_logging(caplog):
    with caplog.at_level(logging.DEBUG, "surehand"), surehand.Session(browser_args=BROWSER_ARGS) as session:
        session.tabs()

    lines = [f"{record.name} {record.levelname} {record.getMessage()}" for record in caplog.records]
    for start in ("INFO the browser has started", "DEBUG tabs was answered", "INFO the browser has closed"):
        assert any(line.startswith(f"surehand {start}") for line in lines), lines


def test_a_handler_hears_what_happened_while_it_was_subscribed_however_late_it_runs():
    heard, may_go_on = [], threading.Event()

    def hold_up_and_exit(_):
        may_go_on.wait(PATIENCE)
        sys.exit()

    with surehand.Session(browser_args=BROWSER_ARGS) as session:
        session.once("call", hold_up_and_exit)
        session.on("navigation", lambda _: None)
        session.on("dialog", lambda event: heard.append(event.dialog.message))
        session.goto("data:text/html,<script>alert('Note'); for (let n = 0; n < 11000; n++) console.log(n)</script>")
        session.once("navigation", lambda event: heard.append(event.url))
        session.on("call", record := lambda call: heard.append(call.op))
        session.goto("about:blank")
        session.off("call", record)
        session.tabs()
        may_go_on.set()

    assert heard == ["Note", "about:blank", "goto"]


def test_an_async_handler_can_wait_for_another_event():
    async def main():
        async with surehand.AsyncSession(browser_args=BROWSER_ARGS) as session:
            logged, done = asyncio.Event(), asyncio.Event()

            async def wait_for_the_log(_):
                await logged.wait()
                done.set()

            session.once("call", wait_for_the_log)
            session.once("console", lambda _: logged.set())
            await session.tabs()
            await session.eval("console.log(1)")
            await done.wait()

    asyncio.run(asyncio.wait_for(main(), PATIENCE))
