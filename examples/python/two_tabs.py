"""Work in two tabs at once, with asyncio."""

import asyncio

import surehand

PAGE = """data:text/html,<button onclick="setTimeout(() => this.after('Report ready'), 500)">Build</button>"""


async def build_report(session: surehand.AsyncSession) -> surehand.Verify:
    tab = (await session.new_tab(url=PAGE)).data.id
    return (await session.click("Build", tab=tab, expect_text="Report ready")).verify


async def main() -> None:
    async with surehand.AsyncSession() as session:
        session.on("tab_opened", lambda event: print("opened", event.tab))
        for verify in await asyncio.gather(build_report(session), build_report(session)):
            print(verify)


asyncio.run(main())
