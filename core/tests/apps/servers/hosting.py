"""What the scripts that start a server share."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Thread
from urllib.request import ProxyHandler, Request, build_opener


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[str], environment: Mapping[str, str], ready: str) -> Iterator[None]:
    """Runs a server, from the time that its log says `ready`."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
        try:
            log = []
            for line in server.stdout:
                log.append(line)
                if ready in line:
                    break
            else:
                sys.exit(f"{command[0]} ended:\n{''.join(log)}")
            Thread(target=server.stdout.read, daemon=True).start()
            yield
        finally:
            server.terminate()


def answer_requests(origin: str, authorization: str) -> None:
    """Prints the origin, then asks the app's API for each line of input: a path, and a JSON body if it is to post."""
    print(origin, flush=True)
    opener = build_opener(ProxyHandler({}))
    headers = {"Authorization": authorization, "Content-Type": "application/json"}
    for line in sys.stdin:
        path, _, body = line.strip().partition(" ")
        with opener.open(Request(origin + path, body.encode() or None, headers)) as answer:
            print(json.dumps(json.load(answer)), flush=True)
