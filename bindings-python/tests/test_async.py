import asyncio

import pytest
import surehand
from support import BLOCKS, BROWSER_ARGS, PAGE


def new_session():
    return surehand.AsyncSession(browser_args=BROWSER_ARGS)


def next_event(session, event):
    future = asyncio.get_running_loop().create_future()
    session.once(event, future.set_result)
    return future


def test_the_loop_runs_on_during_a_call():
    async def main():
        async with new_session() as session:
            began = next_event(session, "console")
            blocked = asyncio.create_task(session.eval(BLOCKS))
            await began
            await session.eval("release(7)")
            return (await blocked).data.value

    assert asyncio.run(main()) == 7


def test_cancelling_a_task_cancels_its_call():
    async def main():
        async with new_session() as session:
            await session.goto(PAGE)
            pressed = next_event(session, "console")
            click = asyncio.create_task(session.click("Start", expect_text="Never", timeout_ms=600_000))
            await pressed
            answered = next_event(session, "call")
            click.cancel()
            with pytest.raises(asyncio.CancelledError):
                await click
            call = await answered
            assert (call.op, call.error.code, call.verify.verdict) == ("click", "cancelled", "unsettled")
            assert await session.click("Save")

    asyncio.run(main())


def test_a_session_and_its_handlers_outlive_a_loop():
    session, heard = new_session(), []
    session.on("call", lambda call: heard.append(call.op))

    async def listen_until(call):
        answered = next_event(session, "call")
        await call
        await answered

    asyncio.run(listen_until(session.goto(PAGE)))
    asyncio.run(listen_until(session.click("Save")))
    asyncio.run(session.close())
    assert heard == ["goto", "click"]


def test_the_sync_session_works_where_a_loop_is_running(session):
    async def cell():
        return session.click("Save")

    assert asyncio.run(cell()).verify.verdict == "changed"


def test_a_loop_that_cannot_watch_a_pipe_gets_its_answers():
    class Deaf(asyncio.SelectorEventLoop):
        def add_reader(self, *_):
            raise NotImplementedError

    async def ask():
        async with new_session() as session:
            return await asyncio.gather(*(session.eval(f"{number}") for number in range(20)))

    loop = Deaf()
    assert [outcome.data.value for outcome in loop.run_until_complete(ask())] == list(range(20))
    loop.close()
