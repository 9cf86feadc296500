"""Threads, signals, forks and exits."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import surehand
from support import BLOCKS, BROWSER_ARGS, PATIENCE, output_of, start_python


def test_one_thread_calls_while_another_waits(session):
    began = threading.Event()
    session.once("console", lambda _: began.set())
    with ThreadPoolExecutor() as pool:
        blocked = pool.submit(session.eval, BLOCKS)
        assert began.wait(PATIENCE)
        session.eval("release(7)")
        assert blocked.result().data.value == 7


def test_ctrl_c_cancels_the_call_and_the_session_lives_on(tmp_path):
    code = """
        import signal

        # A shell has its background jobs ignore the signal.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with session() as s:
            s.once("console", lambda _: print("blocked"))
            s.on("call", lambda call: call.error and print(call.error.code))
            try:
                s.eval(BLOCKS, timeout_ms=600_000)
            except KeyboardInterrupt:
                value = s.eval("6 * 7").data.value
        print(value)
    """
    with start_python(code, tmp_path) as program:
        assert program.stdout.readline() == "blocked\n"
        program.send_signal(signal.SIGINT)
        assert output_of(program) == "cancelled\n42\n"


def test_after_a_fork_a_new_session_works_and_the_inherited_one_raises(tmp_path):
    code = """
        import asyncio, os, sys

        async def click():
            async with session(surehand.AsyncSession) as s:
                await s.goto(PAGE)
                return (await s.click("Save")).verify.verdict

        asyncio.run(click())
        with session() as parent:
            parent.on("call", lambda _: None)
            parent.goto(PAGE)
            if os.fork() == 0:
                try:
                    parent.click("Save")
                except surehand.ClosedError as error:
                    print("forked" in str(error))
                with session() as child:
                    print(child.goto(PAGE).ok, asyncio.run(click()))
                sys.exit()
            print(os.wait()[1], parent.click("Save").verify.verdict)
    """
    with start_python(code, tmp_path) as program:
        assert output_of(program) == "True\nTrue changed\n0 changed\n"


@pytest.mark.parametrize(
    "code",
    [
        "s = session(); s.on('call', print); s.goto(PAGE)",
        "import asyncio; s = session(surehand.AsyncSession); s.on('call', print); asyncio.run(s.goto(PAGE))",
        "session().goto(PAGE)",
    ],
)
def test_a_session_that_nobody_closed_leaves_nothing(code, tmp_path):
    with start_python(code, tmp_path) as program:
        _, errors = program.communicate(timeout=PATIENCE)
    assert (program.returncode, errors, os.listdir(tmp_path)) == (0, "", [])


def test_the_command_gives_its_exit_code_and_cleans_up_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "surehand"]
    assert subprocess.check_output([*command, "--version"], text=True) == f"surehand {surehand.__version__}\n"
    assert subprocess.run([*command, "nonsense"], capture_output=True).returncode == 2

    command += ["exec", *(f"--browser-arg={flag}" for flag in BROWSER_ARGS)]
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as program:
        print('{"op":"tabs"}', file=program.stdin, flush=True)
        assert json.loads(program.stdout.readline())["ok"] and os.listdir(tmp_path)
        program.send_signal(signal.SIGINT)
        program.wait(PATIENCE)
    assert os.listdir(tmp_path) == []


def test_the_command_starts_its_daemon_also_beside_a_folder_of_its_name(tmp_path):
    (tmp_path / "surehand.py").write_text("raise SystemExit('the wrong one')")
    program = start_python(
        f"""
        import os, sys
        from surehand.__main__ import main
        os.chdir({str(tmp_path)!r})
        os.environ["SUREHAND_HOME"] = "home"
        for sys.argv[1:] in [["status"], ["stop"]]:
            assert main() == 0
        """,
        tmp_path,
    )
    assert "the session default is closed" in output_of(program)
