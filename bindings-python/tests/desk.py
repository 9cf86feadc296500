"""A page whose controls have fixed places, and the calls that a model would make on it."""

import base64
import contextlib
import io
import json
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

import surehand
from PIL import Image
from scripted_model import Json, serving
from support import BROWSER_ARGS, ROOT

SAVE, DEAD, UPDATE, DELETE, ASK, OTHER, NEXT = ([50 + 100 * column, 20] for column in range(7))
NAME, PASSWORD, SIZE, PAD = [50, 120], [150, 120], [250, 120], [100, 300]


class Desk:
    def __init__(self, session: surehand.Session, url: str, writes: list[str]) -> None:
        self.session, self.url, self.writes = session, url, writes

    def value_of(self, script: str) -> Any:
        return self.session.eval(script).data.value

    def heard(self, *kinds: str) -> list[str]:
        return [line for line in self.value_of("heard") if line.split()[0] in kinds]


@contextlib.contextmanager
def site() -> Iterator[tuple[str, list[str]]]:
    """Gives its address, and the paths that have been written to."""
    writes: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.answer(200, (ROOT / "core/tests/computer.html").read_bytes())

        def do_POST(self) -> None:
            writes.append(self.path)
            self.answer(422 if self.path == "/refused" else 200, b"")

        do_DELETE = do_POST

        def answer(self, status: int, body: bytes) -> None:
            self.send_response(status)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(body)

    with serving(Handler) as url:
        yield url, writes


@contextlib.contextmanager
def open_desk(**options: Any) -> Iterator[Desk]:
    options = {"browser_args": BROWSER_ARGS, "viewport": {"width": 1000, "height": 600}, **options}
    with site() as (url, writes), surehand.Session(**options) as session:
        session.goto(url)
        yield Desk(session, url, writes)


def xy(at: list[int]) -> Json:
    return {"x": at[0], "y": at[1]}


def tool_use(toolset: str, name: str, **fields: object) -> Json:
    return {"type": "tool_use", "id": f"use_{name}", "toolset_name": toolset, "name": name, "input": fields}


def computer_call(*actions: Json, **fields: object) -> Json:
    fixed = {"type": "computer_call", "id": "cu", "call_id": "call", "status": "completed", "pending_safety_checks": []}
    return {**fixed, "actions": list(actions), **fields}


def click(at: list[int], **fields: object) -> Json:
    return {"type": "click", "button": "left", **xy(at), **fields}


def verdicts(turn: surehand.computer.Turn) -> list[str]:
    return [verify.verdict for verify in turn.verdicts]


def picture(data: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(data.removeprefix("data:image/png;base64,")))).convert("RGB")


def function_result(reply: Json) -> Json:
    return dict(json.loads(reply["output"][0]["text"]))
