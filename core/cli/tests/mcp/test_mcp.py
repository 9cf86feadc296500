"""The MCP server, under the official Python client."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

HERE = Path(__file__).parent
ROOT = HERE.parents[3]
JOB = (HERE / "django-job.json").read_text(encoding="utf-8")
BROWSER_ARGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def django(folder):
    script = ROOT / "core/tests/apps/servers/django_admin.py"
    words = [sys.executable, "-B", script, folder, "admin", json.loads(JOB)["password"]]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask(query):
            print(query, file=server.stdin, flush=True)
            return [value for (value,) in json.loads(server.stdout.readline())]

        yield server.stdout.readline().strip(), ask


async def do_job(mode, revision, home, origin, ask):
    answers = []

    async def answer(_context, _question):
        if answers.pop():
            return ElicitResult(action="accept", content={"approve": True})
        return ElicitResult(action="decline")

    server = StdioServerParameters(
        command=str(ROOT / "target/debug/surehand"),
        args=["mcp", *(f"--browser-arg={flag}" for flag in BROWSER_ARGS)],
        env={**os.environ, "SUREHAND_HOME": str(home)},
    )
    async with Client(server, mode=mode, elicitation_callback=answer) as client:
        assert client.protocol_version == revision
        for step in json.loads(JOB.replace("{origin}", origin))["steps"]:
            answers.extend([step["approve"]] if "approve" in step else [])
            result = await client.call_tool(step["tool"], step["input"])
            assert re.search(step["says"], result.content[0].text)
            assert result.is_error == step["says"].startswith(("^failed", "^not_done"))
            assert answers == [], "nobody was asked"
            if "users" in step:
                assert ask("SELECT username FROM auth_user ORDER BY id") == step["users"]
            if "grants" in step:
                assert ask("SELECT count(*) FROM auth_user_user_permissions") == [step["grants"]]


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_django_job(mode, revision, tmp_path):
    with django(tmp_path) as (origin, ask):
        asyncio.run(do_job(mode, revision, tmp_path / "home", origin, ask))
