import contextlib
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
# Only a test that fails waits this long.
PATIENCE = 60
BROWSER_ARGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PAGE = (
    "data:text/html,<title>Shop</title><label>Name <input></label><button>Dead</button>"
    "<button onclick=\"this.after('Saved')\">Save</button>"
    "<button onclick=\"console.log('pressed'); this.after('Working')\">Start</button>"
)
DJANGO_PASSWORD = "tide & lantern/47"
# It says when it has begun, and ends when `release()` is run.
BLOCKS = "new Promise(resolve => { window.release = resolve; console.log('blocked'); })"


def start_python(code, temp):
    """A program of its own, in which `session()` makes a session."""
    prelude = (
        "import surehand\n"
        f"PAGE, BLOCKS = {PAGE!r}, {BLOCKS!r}\n"
        f"def session(kind=surehand.Session): return kind(browser_args={BROWSER_ARGS!r})\n"
    )
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    env = {**os.environ, "TMPDIR": str(temp)}
    return subprocess.Popen([sys.executable, "-u", "-c", prelude + dedent(code)], text=True, env=env, **pipes)


def output_of(program):
    output, errors = program.communicate(timeout=PATIENCE)
    assert program.returncode == 0, errors
    return output


@contextlib.contextmanager
def django_admin(folder):
    """Gives the address of Django's admin, which has the user `admin`."""
    venv = ROOT / "target/test-tools/venv"
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    words = [python, "-B", ROOT / "core/tests/apps/servers/django_admin.py", folder, "admin", DJANGO_PASSWORD]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as django:
        yield django.stdout.readline().strip() + "/admin/"
