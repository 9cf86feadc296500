"""The tools in an agent of the OpenAI Agents SDK.

python with_openai_agents.py MODEL "Find the opening hours on example.com"
"""

import asyncio
import base64
import sys
from typing import Any

import surehand
from agents import Agent, FunctionTool, ModelSettings, Runner, Tool, ToolOutputImage, ToolOutputText


def as_tool(session: surehand.AsyncSession, tool: dict[str, Any]) -> Tool:
    async def call(_context: object, arguments: str) -> object:
        result = await session.call(tool["name"], arguments)
        if not result.image:
            return result.text
        url = f"data:{result.image.mime_type};base64,{base64.b64encode(result.image.bytes).decode()}"
        return [ToolOutputText(text=result.text), ToolOutputImage(image_url=url)]

    return FunctionTool(tool["name"], tool["description"], tool["parameters"], call, strict_json_schema=False)


async def main(model: str, task: str) -> None:
    async with surehand.AsyncSession() as session:
        tools = [as_tool(session, tool) for tool in session.tools("openai_responses")]
        # Actions on a page must keep their order.
        agent = Agent("Browser", model=model, tools=tools, model_settings=ModelSettings(parallel_tool_calls=False))
        print((await Runner.run(agent, task, max_turns=30)).final_output)


asyncio.run(main(*sys.argv[1:]))
