import json
import os
import subprocess
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import surehand
from support import BROWSER_ARGS, PATIENCE, ROOT

FIXTURES = ROOT / "core/tests/procedures"


class Team(SimpleHTTPRequestHandler):
    def translate_path(self, _):
        return str(FIXTURES / "team.html")

    def do_POST(self):
        self.server.writes.append(self.path)
        self.send_response(204)
        self.end_headers()


def test_an_exported_program_does_what_its_procedure_does(tmp_path):
    session = surehand.Session(home=tmp_path)
    for name in ["hire", "hire-all"]:
        session.procedure_save(name, yaml=(FIXTURES / f"{name}.yaml").read_text())
    program = tmp_path / "hire_all.py"
    program.write_text(session.procedure_export("hire-all", "python").data.text)
    session.close()

    with ThreadingHTTPServer(("127.0.0.1", 0), Team) as server:
        server.writes = []
        Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        inputs = json.dumps({"site": site, "names": ["e12"]})
        env = {**os.environ, "SUREHAND_BROWSER_ARGS": json.dumps(BROWSER_ARGS)}
        outputs = subprocess.check_output([sys.executable, program, inputs], env=env, timeout=PATIENCE)
        server.shutdown()
    assert json.loads(outputs)["tag"] == f"h1 on {site}/?note=a%2Fb%20%241%20%22c%22%0A"
    assert server.writes == ["/api/add?who=e12&job=Cook", "/api/add?who=Boss&job=Clerk"]
