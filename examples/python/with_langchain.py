"""The tools in an agent of LangChain.

python with_langchain.py MODEL "Find the opening hours on example.com"
"""

import base64
import sys
from typing import Any

import surehand
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI


def as_tool(session: surehand.Session, tool: dict[str, Any]) -> StructuredTool:
    def call(**arguments: object) -> object:
        result = session.call(tool["name"], arguments)
        if not result.ok:
            raise ToolException(result.text)
        if not result.image:
            return result.text
        data, mime_type = base64.b64encode(result.image.bytes).decode(), result.image.mime_type
        return [{"type": "text", "text": result.text}, {"type": "image", "base64": data, "mime_type": mime_type}]

    name, description, schema = tool["name"], tool["description"], tool["parameters"]
    return StructuredTool(name=name, description=description, args_schema=schema, func=call, handle_tool_error=True)


name, task = sys.argv[1:]
# Actions on a page must keep their order.
model = ChatOpenAI(model=name, use_responses_api=True, model_kwargs={"parallel_tool_calls": False})

with surehand.Session() as session:
    agent = create_agent(model, [as_tool(session, tool) for tool in session.tools("openai_responses")])
    state = agent.invoke({"messages": [{"role": "user", "content": task}]}, {"recursion_limit": 60})

print(state["messages"][-1].text)
