"""A whole agent, on OpenAI's Responses API.

python agent_loop.py MODEL "Find the opening hours on example.com"
"""

import base64
import sys
from typing import Any

import surehand
from openai import OpenAI

model, task = sys.argv[1:]
client = OpenAI()
items: list[Any] = [{"role": "user", "content": task}]

with surehand.Session() as session:
    tools: list[Any] = session.tools("openai_responses")
    for _ in range(30):
        reply = client.responses.create(model=model, input=items, tools=tools)
        items += reply.output
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            break
        for call in calls:
            result = session.call(call.name, call.arguments)
            output = [{"type": "input_text", "text": result.text}]
            if image := result.image:
                url = f"data:{image.mime_type};base64,{base64.b64encode(image.bytes).decode()}"
                output.append({"type": "input_image", "image_url": url})
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})

print(reply.output_text)
