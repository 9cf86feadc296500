"""The examples that reach beyond one process. `cargo xtask test cluster` runs this."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import which

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples/python"
BROWSER_ARGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
JOBS = 10


@pytest.fixture
def site():
    """Its addresses. All but the first two answer only once its event is set."""
    released = threading.Event()

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in ("/0", "/1", "/favicon.ico"):
                released.wait()
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(f"<title>Page {self.path[1:]}</title>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}/{nth}" for nth in range(JOBS)], released
        released.set()
        server.shutdown()


def test_the_ray_example_finishes_though_a_worker_is_killed(site):
    urls, released = site
    options = {"SUREHAND_BROWSER_ARGS": json.dumps(BROWSER_ARGS), "SUREHAND_TIMEOUT_MS": "120000"}
    env = {**os.environ, **options, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local"}
    words = [sys.executable, EXAMPLES / "ray_jobs.py", *urls]
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True) as example:
        # Ray prints its own notices there too.
        first = next(line for line in example.stdout if "Page " in line)
        killed = re.search(r"process (\d+)", first)[1]
        os.kill(int(killed), signal.SIGKILL)
        released.set()
        output = first + example.stdout.read()
    assert example.returncode == 0
    assert sorted(re.findall(r"Page (\d+)", output), key=int) == [str(nth) for nth in range(JOBS)]
    assert len(set(re.findall(r"process (\d+)", output))) >= 2


def test_the_fleet_example_reads_in_a_browser_that_it_attaches_to(site, tmp_path):
    urls, released = site
    released.set()
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    browser = os.environ.get("SUREHAND_BROWSER") or which("chromium") or which("google-chrome")
    words = [browser, *flags, *BROWSER_ARGS, f"--user-data-dir={tmp_path}"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as fleet:
        try:
            address = next(line.split()[-1] for line in fleet.stderr if line.startswith("DevTools listening"))
            words = [sys.executable, EXAMPLES / "remote_fleet.py", address, *urls[:3]]
            output = subprocess.check_output(words, env={**os.environ, "FLEET_KEY": "key"}, text=True)
        finally:
            fleet.terminate()
    assert output.count(" verified: ") == 3
