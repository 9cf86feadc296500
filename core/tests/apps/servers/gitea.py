"""Gitea, offline and with one user. Usage: gitea.py FOLDER USERNAME PASSWORD

The variable GITEA names the program.
"""

import os
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

from hosting import answer_requests, free_port, running

SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


def main(folder: str, username: str, password: str) -> None:
    port = free_port()
    settings = Path(folder, "app.ini")
    settings.write_text(SETTINGS.format(port=port))
    gitea = [os.environ["GITEA"], "--work-path", folder, "--config", str(settings)]
    user = ["--username", username, "--password", password, "--email", f"{username}@example.com"]
    for task in (["migrate"], ["admin", "user", "create", *user]):
        subprocess.run([*gitea, *task], check=True, stdout=subprocess.DEVNULL)
    with running([*gitea, "web"], os.environ, ready="Starting new Web server"):
        answer_requests(f"http://127.0.0.1:{port}", "Basic " + b64encode(f"{username}:{password}".encode()).decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
