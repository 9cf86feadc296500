"""A whole agent, on OpenAI's API or any server that follows it.

python agent_loop.py MODEL "Find the opening hours on example.com"
"""

import sys
from typing import Any

import surehand
from openai import OpenAI

model, task = sys.argv[1:]
client = OpenAI()
messages: list[Any] = [{"role": "user", "content": task}]

with surehand.Session() as session:
    # A tool's message cannot hold a picture in this API.
    tools = [tool for tool in session.tools("openai") if tool["function"]["name"] != "screenshot"]
    for _ in range(30):
        reply = client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            break
        for call in reply.tool_calls:
            assert call.type == "function"
            result = session.call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result.text})

print(reply.content)
