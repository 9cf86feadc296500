"""JupyterLab, offline and with nothing in it. Usage: jupyter_lab.py FOLDER TOKEN

The variable JUPYTER_LAB names the program.
"""

import os
import sys
from pathlib import Path

from hosting import answer_requests, free_port, running


def main(folder: str, token: str) -> None:
    port = free_port()
    notebooks = Path(folder, "notebooks")
    notebooks.mkdir()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", f"--ServerApp.root_dir={notebooks}"),
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = {**os.environ, "HOME": folder, "JUPYTER_TOKEN": token}
    with running([os.environ["JUPYTER_LAB"], *options], environment, ready="Use Control-C"):
        answer_requests(f"http://127.0.0.1:{port}", f"token {token}")


if __name__ == "__main__":
    main(*sys.argv[1:])
