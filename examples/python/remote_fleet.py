"""Reads many pages at once, each in a browser of a remote fleet.

FLEET_KEY=... python remote_fleet.py wss://browsers.example URL...
"""

import asyncio
import os
import sys

import surehand

AT_ONCE = 8


async def main(fleet: str, urls: list[str]) -> None:
    places = asyncio.Semaphore(AT_ONCE)
    headers = {"Authorization": f"Bearer {os.environ['FLEET_KEY']}"}

    async def read(url: str) -> None:
        async with places, surehand.AsyncSession(attach=fleet, attach_headers=headers, strict=False) as session:
            print(url, (await session.goto(url)).verify)

    await asyncio.gather(*map(read, urls))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2:]))
