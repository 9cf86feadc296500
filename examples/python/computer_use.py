"""An agent that works by coordinates, on OpenAI's computer tool.

python computer_use.py MODEL example.com "Find the opening hours"
"""

import sys
from typing import Any

import surehand
from openai import OpenAI

model, url, task = sys.argv[1:]
client = OpenAI()
items: list[Any] = [{"role": "user", "content": task}]

with surehand.Session() as session:
    session.goto(url)
    computer = session.computer("openai_computer")
    tools = computer.tools()
    for _ in range(30):
        response = client.responses.create(model=model, input=items, tools=tools)
        turn = computer.answer(response.output)
        if not turn.replies:
            break
        items += [*response.output, *turn.replies]

print(response.output_text)
