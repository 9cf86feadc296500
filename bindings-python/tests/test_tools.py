import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import PAGE, PATIENCE, ROOT


@pytest.mark.parametrize("arguments", [{"target": "Save"}, '{"target": "Save"}'])
def test_a_tool_call_takes_a_dict_or_json_text(session, arguments):
    result = session.call("click", arguments)
    assert result and str(result).startswith("changed: ")


@pytest.mark.parametrize(("name", "arguments"), [("klick", {}), ("click", '{"target": '), ("click", {"target": 7})])
def test_what_a_model_got_wrong_is_told_and_not_raised(session, name, arguments):
    result = session.call(name, arguments)
    assert not result and result.error.code == "invalid_request" and result.text.startswith("not_done: ")


def scripted_turn(items):
    """Goes to the page, reads it, clicks the ref that it was shown, looks, and repeats what it was told."""
    results = [item["output"] for item in items if item.get("type") == "function_call_output"]
    if len(results) == 4:
        assert results[3][1]["image_url"].startswith("data:image/")
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": results[2][0]["text"]}],
        }
    name, arguments = [
        lambda: ("goto", {"url": PAGE}),
        lambda: ("snapshot", {}),
        lambda: ("click", {"target": re.search(r'button "Save" \[(e\d+)\]', results[1][0]["text"])[1]}),
        lambda: ("screenshot", {}),
    ][len(results)]()
    return {"type": "function_call", "call_id": name, "name": name, "arguments": json.dumps(arguments)}


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        assert self.path == "/responses" and "click" in [tool["name"] for tool in request["tools"]]
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"output": [scripted_turn(request["input"])]}).encode())


def test_the_example_loop_runs_on_openais_own_client():
    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        env = {**os.environ, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "NO_PROXY": "127.0.0.1"}
        command = [sys.executable, ROOT / "examples/python/agent_loop.py", "any-model", "Save it"]
        output = subprocess.check_output(command, env=env, text=True, timeout=PATIENCE)
        server.shutdown()
    assert output.startswith("changed: ") and "Saved" in output
