import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import surehand
from support import BROWSER_ARGS, PAGE


class Model(BaseHTTPRequestHandler):
    """Agrees with anything, and navigates by the server's script."""

    def do_POST(self):
        asked = self.rfile.read(int(self.headers["content-length"])).decode()
        message = {"role": "assistant", "content": json.dumps({"plan": ["Save"], "agrees": True})}
        if "You are the navigator." in asked:
            name, arguments = next(self.server.script)
            call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            message = {"role": "assistant", "tool_calls": [call]}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())


def test_a_run_is_done_only_with_evidence_on_the_page(tmp_path):
    claim = ("finish", {"evidence": [{"text": "Saved"}]})
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.script = iter([claim] * 3 + [("click", {"target": "Save"}), claim])
        Thread(target=server.serve_forever, daemon=True).start()
        model = {"llm_model": "scripted", "llm_base_url": f"http://127.0.0.1:{server.server_port}/v1"}
        with surehand.Session(browser_args=BROWSER_ARGS, home=tmp_path, **model) as session:
            session.goto(PAGE)
            with pytest.raises(surehand.SurehandError, match="Saved"):
                session.run("Save the form")
            run = session.run("Save the form")
        server.shutdown()
    assert (run.verify.verdict, run.data.ending) == ("verified", "done")
    assert [step.op for step in run.data.steps] == ["observe", "click"]
