"""The time of a call in Python, which `cargo xtask bench bindings` sets beside that in Rust."""

import asyncio
import inspect
import statistics
import time
from collections.abc import Callable
from typing import Union

from surehand import AsyncSession, Session

CALLS = 2000
PAGE = "data:text/html,<button>Save</button>"


async def median_ms(call: Callable[[], object]) -> float:
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        if inspect.isawaitable(answer := call()):
            await answer
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


async def report(name: str, session: Union[Session, AsyncSession]) -> None:
    status, describe = await median_ms(session.status), await median_ms(lambda: session.describe("Save"))
    print(f"{name}: status {status:.3f} ms, describe {describe:.3f} ms")


async def main() -> None:
    with Session() as session:
        session.goto(PAGE)
        await report("Python", session)
    async with AsyncSession() as async_session:
        await async_session.goto(PAGE)
        await report("Python, async", async_session)


asyncio.run(main())
