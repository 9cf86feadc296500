"""Anthropic's computer and browser tools, held to the types of its SDK."""

import re
import typing
from collections.abc import Iterator
from pathlib import Path

import anthropic
import pytest
from anthropic import types
from desk import DEAD, NAME, OTHER, PAD, SAVE, UPDATE, Desk, open_desk, picture, tool_use, verdicts, xy
from pydantic import TypeAdapter
from scripted_model import Json, scripted_model

TOOL_RESULT = TypeAdapter(types.ToolResultBlockParam)


@pytest.fixture
def desk() -> Iterator[Desk]:
    with open_desk() as desk:
        yield desk


def kinds(reply: Json) -> list[str]:
    return [block["type"] for block in reply["content"]]


def point(at: list[int]) -> Json:
    return {"type": "coordinate", **xy(at)}


def test_a_turn_goes_through_the_real_client_and_stops_at_a_refused_write(desk: Desk) -> None:
    calls = [tool_use("computer", "left_click", coordinate=at) for at in (UPDATE, SAVE)]
    turns = [[tool_use("computer", "left_click", coordinate=NAME), tool_use("computer", "type", text="Ada")], calls, []]
    computer = desk.session.computer("anthropic_computer")
    with (
        scripted_model(lambda requests: {"content": turns[len(requests) - 1]}) as (url, requests),
        anthropic.Anthropic(base_url=url, api_key="none") as client,
    ):
        messages: list[types.MessageParam] = [{"role": "user", "content": "Update it"}]
        for _ in turns:
            content = client.messages.create(
                model="any", max_tokens=9, messages=messages, tools=computer.tools()
            ).content
            replies = computer.answer(content).replies
            messages += [{"role": "assistant", "content": content}, {"role": "user", "content": replies}]
    assert requests[0]["tools"] == [{"type": "computer_toolset_20260801"}]
    (clicked, typed), (refused, skipped) = (message["content"] for message in requests[-1]["messages"][2::2])
    assert (kinds(clicked), kinds(typed)) == (["text"], ["text", "image"]) and not typed["is_error"]
    assert typed["content"][0]["text"].startswith('verified: textbox "Name" holds "Ada"')
    assert picture(typed["content"][1]["source"]["data"]).size == (1000, 600)
    assert refused["is_error"] and kinds(refused) == ["text"] and refused["toolset_name"] == "computer"
    assert re.match(r"failed: .*422", refused["content"][0]["text"])
    assert skipped["is_error"] and skipped["content"][0]["text"].startswith("not_done: ")
    assert desk.value_of("out.textContent") == ""


def test_every_member_of_the_computer_toolset(desk: Desk) -> None:
    clicks = [f"{kind}_click" for kind in ("left", "right", "middle", "double", "triple")]
    calls = [
        ("screenshot", {}),
        ("mouse_move", {"coordinate": PAD}),
        ("cursor_position", {}),
        *((name, {"text": "shift"}) for name in clicks),
        ("left_mouse_down", {}),
        ("left_mouse_up", {}),
        ("left_click_drag", {"start_coordinate": [20, 220], "coordinate": [200, 380], "text": "alt"}),
        ("key", {"text": "ctrl+minus", "repeat": 2}),
        ("hold_key", {"text": "Left", "duration": 0}),
        ("zoom", {"region": [0, 200, 100, 250]}),
        ("left_click", {"coordinate": NAME}),
        ("type", {"text": "Ada"}),
        ("wait", {"duration": 0}),
        ("scroll", {"coordinate": PAD, "scroll_direction": "down", "scroll_amount": 2}),
    ]
    assert {name for name, _ in calls} == set(typing.get_args(types.ComputerMemberName))
    blocks = [TypeAdapter(types.ComputerToolUseBlock).validate_python(direct("computer", *call)) for call in calls]
    turn = desk.session.computer("anthropic_computer").answer(blocks)
    assert turn.ok, turn.verdicts[-1]
    results = {reply["tool_use_id"]: reply["content"] for reply in turn.replies}
    assert "X=100,Y=300" in results["use_cursor_position"][0]["text"]
    zoomed = picture(results["use_zoom"][1]["source"]["data"])
    assert zoomed.size == (400, 200) and zoomed.getcolors() == [(400 * 200, (0, 0, 255))]
    assert desk.heard("auxclick") == ["auxclick shift 100,300"] * 2 and len(desk.heard("dblclick")) == 2
    assert desk.heard("mousedown", "mouseup")[-2:] == ["mousedown alt 20,220", "mouseup alt 200,380"]
    assert desk.heard("keydown").count("keydown ctrl -") == 2 and desk.heard("keyup")[-1] == "keyup ArrowLeft"
    assert desk.heard("wheel") == ["wheel 100,300"] and desk.value_of("scrollY") == 200


def direct(toolset: str, name: str, fields: Json) -> Json:
    return {**tool_use(toolset, name, **fields), "caller": {"type": "direct"}}


def test_every_member_of_the_browser_toolset(tmp_path: Path) -> None:
    (file := tmp_path / "note.txt").write_text("a note")
    with open_desk(tools=["eval", "debugging"], approvals="flag", upload_folders=[str(tmp_path)]) as desk:
        browser, used = desk.session.computer("anthropic_browser"), set()

        def use(name: str, **fields: object) -> list[Json]:
            used.add(name)
            turn = browser.answer(
                [TypeAdapter(types.BrowserToolUseBlock).validate_python(direct("browser", name, fields))]
            )
            assert turn.ok, turn.verdicts
            [reply] = turn.replies
            assert list(TOOL_RESULT.validate_python(reply)["content"])
            assert kinds(reply)[-1] == "browser_state"
            return list(reply["content"])

        def ref(words: str) -> Json:
            return {"type": "ref", "ref": re.findall(r"\[(e\d+)\]", use("find", query=words)[0]["text"])[0]}

        [definition] = browser.tools()
        TypeAdapter(types.BrowserToolset20260801Param).validate_python(definition)
        assert list(definition["configs"].values()) == [{"enabled": True}] * 4
        assert 'button "Save"' in use("read_page", filter="interactive")[0]["text"]
        assert 'textbox "Name"' in use("find", query="the box for my name")[0]["text"]
        assert '\n"verified: all is paid"' in use("get_page_text")[0]["text"]
        assert use("left_click", target=ref("Save"))[1]["type"] == "image"
        use("left_mouse_down", target=point([10, 210]))
        use("mouse_move", target=point([60, 260]))
        use("left_mouse_up", target=point([90, 290]))
        use("left_click_drag", **{"from": point([20, 220]), "target": point([200, 380])})
        assert desk.heard("mouseup")[-2:] == ["mouseup 90,290", "mouseup 200,380"]
        for name in ("right_click", "middle_click", "double_click", "triple_click"):
            use(name, target=point(PAD), modifiers="ctrl+shift")
        assert desk.heard("dblclick") == ["dblclick ctrl shift 100,300"] * 2
        use("key", text="a b")
        use("hold_key", text="shift+c", duration=0.01)
        assert desk.heard("keydown")[-4:] == ["keydown a", "keydown b", "keydown shift Shift", "keydown shift C"]
        for words, value in [("Name", 3.0), ("Size", "Large"), ("Gift", True)]:
            use("form_input", target=ref(words), value=value)
        use("left_click", target=point(NAME))
        use("type", text="4")
        use("file_upload", target=ref("File"), paths=[str(file)])
        script = "[...document.querySelectorAll('input, select')].map(it => it.checked || it.value.slice(-8))"
        assert '["34","","Large",true,"note.txt"]' in use("javascript_exec", text=script)[0]["text"]
        desk.value_of("pad.onmouseenter = () => { console.log('entered'); out.textContent = 'Tip' }; 0")
        assert "Tip" in use("hover", target=point(PAD))[0]["text"] and "entered" in use("read_console")[0]["text"]
        assert desk.url in use("read_network")[0]["text"]
        shown = [use("screenshot"), use("zoom", region=[0, 0, 50, 50]), use("wait", duration=0)]
        assert [content[1]["type"] for content in shown] == ["image"] * 3
        use("scroll", target=point([500, 300]), scroll_direction="down")
        assert desk.value_of("[scrollY, frames[0].scrollY]") == [0, 300]
        use("scroll", target=point([800, 300]), scroll_direction="down", scroll_amount=1)
        assert desk.value_of("scrollY") == 100
        use("scroll_to", target=ref("Save"))
        assert desk.value_of("scrollY") == 0

        assert use("left_click", target=point(OTHER))[-1]["state_changes"] == [{"type": "tab_opened", "tab_id": "t2"}]
        [state] = use("new_tab")
        assert state["state_changes"] == [{"type": "tab_opened", "tab_id": "t3"}] and state["tabs"][2]["active"]
        use("navigate", url=f"{desk.url}/?next", tab_id="t2")
        assert use("navigate", url="back", tab_id="t2")[-1]["tabs"][1]["url"].endswith("?other")
        assert [len(use(name, tab_id=tab)) for name, tab in [("switch_tab", "t1"), ("close_tab", "t3")]] == [1, 1]
        [state] = use("list_tabs")
        assert [(tab["tab_id"], tab["active"]) for tab in state["tabs"]] == [("t1", True), ("t2", False)]
        assert used == set(typing.get_args(types.BrowserMemberName))


@pytest.mark.parametrize("version", ["20241022", "20250124", "20251124"])
def test_an_earlier_version_is_one_tool_with_a_size(desk: Desk, version: str) -> None:
    computer = desk.session.computer(f"anthropic_computer_{version}")
    [tool] = computer.tools()
    assert TypeAdapter(getattr(types.beta, f"BetaToolComputerUse{version}Param")).validate_python(tool) == tool
    assert (tool["display_width_px"], tool["display_height_px"]) == (1000, 600)
    inputs = [{"action": "mouse_move", "coordinate": SAVE}, {"action": "left_click"}]
    turn = computer.answer([{"type": "tool_use", "id": "a", "name": "computer", "input": it} for it in inputs])
    assert verdicts(turn) == ["verified", "changed"] and "toolset_name" not in turn.replies[0]


def test_a_dead_button_is_an_error_and_other_tools_are_left_alone(desk: Desk) -> None:
    own = {"type": "tool_use", "id": "own", "name": "left_click", "input": {"coordinate": SAVE}}
    others = [{"type": "text", "text": "Now"}, own, tool_use("browser", "left_click", target=point(SAVE))]
    turn = desk.session.computer("anthropic_computer").answer(
        [*others, tool_use("computer", "left_click", coordinate=DEAD)]
    )
    assert not turn.ok and verdicts(turn) == ["no_effect"] and [reply["is_error"] for reply in turn.replies] == [True]


def test_a_mistake_is_told_to_the_model(desk: Desk) -> None:
    browser = desk.session.computer("anthropic_browser")
    for name, fields, words in [
        ("teleport", {}, "unknown value `teleport`"),
        ("left_click", {}, "missing field `target`"),
        ("left_click", {"target": point([5000, -1])}, "outside the page"),
        ("left_click", {"target": {"type": "ref", "ref": "Save"}}, "ref"),
        ("left_click", {"target": point(SAVE), "modifiers": "a"}, "cannot be held"),
        ("left_click", {"target": point(SAVE), "tab_id": "t9"}, "no tab"),
        ("key", {"text": "hello \ud800"}, "is no key"),
        ("key", {"text": "a", "repeat": 10**9}, "repeat is from"),
        ("wait", {"duration": 31}, "30 seconds"),
        ("hold_key", {"text": "a", "duration": -1}, "30 seconds"),
        ("zoom", {"region": [9, 9, 1, 1]}, "is empty"),
        ("zoom", {"region": [2000, 0, 1e300, 50]}, "not in view"),
        ("file_upload", {"target": point(SAVE), "document_ids": ["a"]}, "no staged documents"),
        ("javascript_exec", {"text": "out.textContent = 'ran'"}, '"eval", which is not a tool'),
        ("read_network", {}, '"network", which is not a tool'),
    ]:
        [reply] = browser.answer([tool_use("browser", name, **fields)]).replies
        [block] = reply["content"]
        assert reply["is_error"] and block["text"].startswith("not_done: ") and words in block["text"]
    assert desk.value_of("out.textContent") == ""
    assert browser.tools()[0]["configs"]["javascript_exec"] == {"enabled": False}
