"""Both sessions answer the shared scenario as `surehand exec` does."""

import asyncio
import dataclasses
import inspect
import json
import subprocess
import sys

import pytest
import surehand
from support import BROWSER_ARGS, ROOT

STEPS = json.loads((ROOT / "core/tests/scenario.json").read_text(encoding="utf-8"))["steps"]


def essence(value):
    """Without times, and without the empty fields that the wire leaves out."""
    if isinstance(value, dict):
        kept = {key: item for key, item in value.items() if key != "elapsed_ms" and item not in (None, False, "", [])}
        return {key: essence(item) for key, item in kept.items()}
    return [essence(item) for item in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def answers_of_exec():
    command = [sys.executable, "-m", "surehand", "exec", *(f"--browser-arg={flag}" for flag in BROWSER_ARGS)]
    requests = "".join(json.dumps(step["request"]) + "\n" for step in STEPS)
    return [json.loads(line) for line in subprocess.check_output(command, input=requests.encode()).splitlines()]


async def settled(result):
    return await result if inspect.isawaitable(result) else result


async def answer(session, op, expect=None, **arguments):
    arguments.update({f"expect_{kind}": wanted for kind, wanted in (expect or {}).items()})
    try:
        return await settled(getattr(session, op)(**arguments))
    except surehand.SurehandError as error:
        return error.outcome


@pytest.mark.parametrize("kind", [surehand.Session, surehand.AsyncSession])
def test_the_typed_methods_answer_as_exec_does(kind, answers_of_exec):
    async def main():
        session = kind(browser_args=BROWSER_ARGS)
        outcomes = [await answer(session, **step["request"]) for step in STEPS]
        await settled(session.close())
        return outcomes

    outcomes = asyncio.run(main())
    assert [outcome.verify.verdict for outcome in outcomes] == [step["verdict"] for step in STEPS]
    assert essence([dataclasses.asdict(outcome) for outcome in outcomes]) == essence(answers_of_exec)
