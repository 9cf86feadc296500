"""A server on loopback in the place of a provider's API."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from uuid import uuid4

from support import PATIENCE, ROOT

Json = dict[str, Any]
NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "OTEL_SDK_DISABLED": "true"}


@contextlib.contextmanager
def serving(handler: type[BaseHTTPRequestHandler]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def scripted_model(turn: Callable[[list[Json]], Json]) -> Iterator[tuple[str, list[Json]]]:
    """Gives its address and the requests that it gets. `turn` makes each answer from the requests so far."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            body = json.dumps(turn(requests)).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    with serving(Handler) as url:
        yield url, requests


def openai_response(*output: Json) -> Json:
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2, **details}
    fixed = {"id": uuid4().hex, "object": "response", "created_at": 1, "model": "scripted", "status": "completed"}
    return {**fixed, "output": output, "usage": usage, "tools": [], "tool_choice": "auto", "parallel_tool_calls": False}


def openai_message(text: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": content}


def function_call(name: str, call_id: str = "call", **arguments: object) -> Json:
    fixed = {"type": "function_call", "id": f"fc_{call_id}", "status": "completed"}
    return {**fixed, "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def run_example(name: str, url: str, *words: str) -> str:
    """What it prints, with the server at `url` as OpenAI's API."""
    env = {**os.environ, **NO_TELEMETRY, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, ROOT / "examples/python" / name, *words]
    return subprocess.check_output(command, env=env, text=True, timeout=PATIENCE)
