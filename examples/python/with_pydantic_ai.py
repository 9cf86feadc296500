"""The tools in an agent of Pydantic AI.

python with_pydantic_ai.py PROVIDER:MODEL "Find the opening hours on example.com"
"""

import asyncio
import sys
from typing import Any

import surehand
from pydantic_ai import Agent, BinaryContent, Tool, ToolFailed


def as_tool(session: surehand.AsyncSession, tool: dict[str, Any]) -> Tool[Any]:
    async def call(**arguments: object) -> object:
        result = await session.call(tool["name"], arguments)
        if not result.ok:
            # `ModelRetry` would ask the model to repeat an action that may have worked.
            raise ToolFailed(result.text)
        if not result.image:
            return result.text
        return [result.text, BinaryContent(result.image.bytes, media_type=result.image.mime_type)]

    # Actions on a page must keep their order.
    return Tool.from_schema(call, tool["name"], tool["description"], tool["input_schema"], sequential=True)


async def main(model: str, task: str) -> None:
    async with surehand.AsyncSession() as session:
        agent = Agent(model, tools=[as_tool(session, tool) for tool in session.tools("anthropic")])
        print((await agent.run(task)).output)


asyncio.run(main(*sys.argv[1:]))
