"""What holds for every provider's computer tool: the policy, the scale of pictures, and the host's own errors."""

import asyncio
import json
import threading
import typing
from http.server import BaseHTTPRequestHandler

import pytest
import surehand
from desk import (
    DELETE,
    NAME,
    PAD,
    PASSWORD,
    SAVE,
    UPDATE,
    click,
    computer_call,
    open_desk,
    picture,
    site,
    tool_use,
    verdicts,
)
from scripted_model import Json, function_call, serving
from support import BROWSER_ARGS, PATIENCE
from surehand.computer import ComputerTool


def click_at(tool: str, at: list[int]) -> Json:
    x, y = at
    return {
        "anthropic_computer": tool_use("computer", "left_click", coordinate=at),
        "anthropic_browser": tool_use("browser", "left_click", target={"type": "coordinate", "x": x, "y": y}),
        "openai_computer": computer_call(click(at)),
        "openai_browser": function_call("browser_click_at", x=x, y=y, button="left", click_count=1, keys=[]),
    }[tool]


TOOLS: list[ComputerTool] = ["anthropic_computer", "anthropic_browser", "openai_computer", "openai_browser"]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_risky_click_waits_for_a_person(tool: ComputerTool) -> None:
    with open_desk() as desk:
        computer, answers = desk.session.computer(tool), [False, True]
        desk.session.on_approval(lambda _: answers.pop(0))
        turn = computer.answer([click_at(tool, DELETE)])
        assert verdicts(turn) == ["not_done"] and "denied" in json.dumps(turn.replies) and desk.writes == []
        assert computer.answer([click_at(tool, DELETE)]).ok and desk.writes == ["/account"]


@pytest.mark.parametrize("keys", [["CTRL", "A"], ["cmd", "a"]])
def test_selecting_all_of_an_empty_field_does_not_stop_the_typing(keys: list[str]) -> None:
    with open_desk() as desk:
        actions = computer_call(click(NAME), {"type": "keypress", "keys": keys}, {"type": "type", "text": "Ada"})
        assert verdicts(desk.session.computer("openai_computer").answer([actions]))[1:] == ["observed", "verified"]


def test_a_list_that_the_host_has_closed_takes_no_typing() -> None:
    with open_desk() as desk:
        computer = desk.session.computer("openai_computer")
        computer.answer([computer_call(click([250, 120]))])
        desk.session.press("Escape", strict=False)
        desk.session.click("Name")
        assert computer.answer([computer_call({"type": "type", "text": "Large"})]).ok
        assert desk.session.eval("[...document.querySelectorAll('input, select')].map((it) => it.value)").data.value[
            :3
        ] == ["Large", "", "Small"]


def test_read_only_mode_lets_no_write_leave_and_no_text_in() -> None:
    with open_desk(read_only=True) as desk:
        for tool in TOOLS:
            turn = desk.session.computer(tool).answer([click_at(tool, UPDATE)])
            assert verdicts(turn) == ["failed"] and turn.verdicts[0].failed_requests[0].blocked
        typing_in = computer_call(click(NAME), {"type": "type", "text": "Ada"})
        turn = desk.session.computer("openai_computer").answer([typing_in])
        assert verdicts(turn) == ["changed", "not_done"] and "read_only" in json.dumps(turn.replies)
        assert desk.writes == []


def test_a_domain_list_holds() -> None:
    with open_desk(allow_domains=["127.0.0.1"]) as desk:
        elsewhere = desk.url.replace("127.0.0.1", "localhost")
        turn = desk.session.computer("anthropic_browser").answer([tool_use("browser", "navigate", url=elsewhere)])
        assert verdicts(turn) == ["not_done"] and "denied" in turn.replies[0]["content"][0]["text"]


def test_a_password_is_masked_in_the_verdict_and_the_list_of_tabs() -> None:
    with open_desk() as desk:
        desk.value_of("oninput = ({ target }) => { document.title = out.textContent = target.value }; 0")
        calls = [click_at("anthropic_browser", PASSWORD), tool_use("browser", "type", text="tide-lantern-47")]
        turn = desk.session.computer("anthropic_browser").answer(calls)
        assert turn.ok and desk.session.tabs().data.tabs[0].title != "Desk"
        assert "lantern" not in json.dumps(turn.replies)


def test_news_waits_for_a_result_that_takes_text() -> None:
    may_go_on, is_done = threading.Event(), threading.Event()

    class Gate(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/done":
                is_done.set()
            may_go_on.wait(PATIENCE)
            self.send_response(204)
            self.end_headers()

    with open_desk(allow_domains=["127.0.0.1"]) as desk, serving(Gate) as gate:
        script = """([gate, blocked]) => {
            const get = (url) => fetch(url, { mode: 'no-cors' });
            get(gate).then(() => get(blocked)).catch(() => get(`${gate}/done`));
        }"""
        desk.session.eval(script, arg=[gate, desk.url.replace("127.0.0.1", "localhost")])
        may_go_on.set()
        assert is_done.wait(PATIENCE)
        calls = [tool_use("browser", "list_tabs"), tool_use("browser", "screenshot")]
        tabs, shot = desk.session.computer("anthropic_browser").answer(calls).replies
        assert [block["type"] for block in tabs["content"]] == ["browser_state"]
        assert "failed request: GET http://localhost" in shot["content"][0]["text"]


@pytest.mark.parametrize(("width", "height", "density"), [(1000, 600, 2), (2560, 1440, 1), (2000, 1200, 2)])
def test_a_point_is_a_pixel_of_the_last_screenshot(width: int, height: int, density: int) -> None:
    with open_desk(viewport={"width": width, "height": height}, device_scale_factor=density) as desk:
        for tool in ("anthropic_computer", "openai_computer"):
            computer = desk.session.computer(tool)
            looks = [tool_use("computer", "screenshot"), computer_call({"type": "screenshot"})]
            reply = computer.answer(looks).replies[0]
            shown = picture(
                reply["output"]["image_url"] if "output" in reply else reply["content"][1]["source"]["data"]
            )
            assert 1000 <= shown.width <= 1568 and shown.width * shown.height <= 1_150_000
            at = [round(side * shown.width / width) for side in PAD]
            assert shown.getpixel(tuple(at)) == (0, 0, 255) and computer.answer([click_at(tool, at)]).ok
            landed = [int(side) for side in desk.heard("click")[-1].split()[1].split(",")]
            assert landed == pytest.approx(PAD, abs=2)


def test_the_hosts_mistakes_are_raised() -> None:
    with open_desk() as desk:
        assert all(desk.session.computer(tool).tools() for tool in typing.get_args(ComputerTool))
        with pytest.raises(surehand.InvalidRequestError, match="openai_computer"):
            desk.session.computer("other")
        computer = desk.session.computer("openai_computer")
        for output in ("text", computer_call(), [object()]):
            with pytest.raises(TypeError):
                computer.answer(output)
    with pytest.raises(surehand.ClosedError):
        computer.answer([computer_call(click(SAVE))])


def test_a_cancelled_turn_leaves_no_key_down() -> None:
    async def job(url: str) -> None:
        async with surehand.AsyncSession(browser_args=BROWSER_ARGS) as session:
            await session.goto(url)
            await session.eval("addEventListener('keydown', () => console.log('down'))")
            computer, is_down = session.computer("anthropic_computer"), asyncio.Event()
            session.once("console", lambda _: is_down.set())
            holding = asyncio.create_task(
                computer.answer([tool_use("computer", "hold_key", text="shift", duration=30)])
            )
            await is_down.wait()
            holding.cancel()
            with pytest.raises(asyncio.CancelledError):
                await holding
            assert await computer.tools() and (await computer.answer([click_at("anthropic_computer", PAD)])).ok
            assert (await session.eval("heard.at(-1)")).data.value == "click 100,300"

    with site() as (url, _):
        asyncio.run(job(url))
