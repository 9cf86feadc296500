"""The real browser-use package does a job through the endpoint, with a scripted model."""

import asyncio
import os
import re
import tempfile

for name in ["ANONYMIZED_TELEMETRY", "BROWSER_USE_CLOUD_SYNC", "BROWSER_USE_VERSION_CHECK"]:
    os.environ[name] = "false"
os.environ["BROWSER_USE_CONFIG_DIR"] = tempfile.mkdtemp()

import surehand
from browser_use import Agent, BrowserSession
from browser_use.llm.views import ChatInvokeCompletion
from support import BROWSER_ARGS, DJANGO_PASSWORD, django_admin


class ScriptedModel:
    """Takes the next step of a script. A step names its element by words of its line in the page's state."""

    model = name = model_name = "scripted"
    provider = "test"
    _verified_api_keys = True

    def __init__(self, script):
        self.script = iter(script)

    async def ainvoke(self, messages, output_format=None, **_):
        action, fields = next(self.script)
        if words := fields.pop("element", None):
            state = "\n".join(message.text for message in messages[1:])
            fields["index"] = int(re.findall(rf"\[(\d+)\]<[^\n]*{re.escape(words)}", state)[-1])
        output = {"evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": [{action: fields}]}
        return ChatInvokeCompletion(completion=output_format.model_validate(output), usage=None)


def test_the_report_shows_the_step_that_failed(tmp_path):
    async def job(admin):
        script = [
            ("navigate", {"url": admin}),
            ("input", {"element": "name=username", "text": "admin"}),
            ("input", {"element": "type=password", "text": "not the one"}),
            ("click", {"element": "type=submit"}),
            ("input", {"element": "type=password", "text": DJANGO_PASSWORD}),
            ("click", {"element": "type=submit"}),
            ("done", {"text": "Signed in", "success": True}),
        ]
        async with surehand.AsyncSession(browser_args=BROWSER_ARGS, trace=True) as session:
            browser = BrowserSession(cdp_url=(await session.endpoint()).data.url)
            model = ScriptedModel(script)
            history = await Agent("Sign in", model, browser_session=browser, use_vision=False, use_judge=False).run()
            assert history.is_successful() and not history.has_errors()
            return (await session.report(format="markdown")).data.text

    with django_admin(tmp_path) as admin:
        report = asyncio.run(job(admin))
    steps = re.findall(r"### \d+\. (.*)\n\n\*\*(\w+)\*\*: (.*)", report)
    assert [step.split()[0] for step, *_ in steps] == ["goto", "fill", "fill", "click", "fill", "click"]
    [(step, verdict, reason)] = [step for step in steps if step[1] not in ("verified", "changed", "observed")]
    assert (step, verdict) == ('click button "Log in"', "failed") and "enter the correct username" in reason
    assert "Site administration" in steps[-1][2]
    assert "lantern" not in report and "not the one" not in report
