"""OpenAI's computer and browser tools, held to the types of its SDK."""

import re
import typing
from collections.abc import Iterator
from types import SimpleNamespace

import pytest
import surehand
from desk import (
    ASK,
    DEAD,
    NAME,
    NEXT,
    OTHER,
    PAD,
    SAVE,
    SIZE,
    Desk,
    click,
    computer_call,
    function_result,
    open_desk,
    picture,
    site,
    verdicts,
    xy,
)
from openai.lib.browser import BROWSER_MEMBERS, BrowserToolset
from openai.types.responses import ComputerAction, ResponseComputerToolCall, ResponseInputItem, Tool
from pydantic import TypeAdapter
from scripted_model import Json, function_call, openai_message, openai_response, run_example, scripted_model


@pytest.fixture
def desk() -> Iterator[Desk]:
    with open_desk() as desk:
        yield desk


def keypress(*keys: str) -> Json:
    return {"type": "keypress", "keys": list(keys)}


def test_the_example_tells_the_model_of_a_dead_button_and_runs_nothing_after_it() -> None:
    turns = [computer_call(click(NAME), click(DEAD), click(SAVE)), openai_message("It is dead.")]
    with site() as (page, _), scripted_model(lambda seen: openai_response(turns[len(seen) - 1])) as (url, requests):
        assert run_example("computer_use.py", url, "any", page, "Save it").strip() == "It is dead."
    assert requests[0]["tools"] == [{"type": "computer"}]
    output, message = requests[1]["input"][-2:]
    assert (output["type"], output["call_id"]) == ("computer_call_output", "call")
    assert picture(output["output"]["image_url"]).getpixel(tuple(PAD)) == (0, 0, 255)
    text = message["content"][0]["text"]
    assert "Result: error\nchanged: at action 1" in text and "\nno_effect: at action 2" in text
    assert text.endswith("not_done: the rest, from action 3 on, was not run, as an earlier action was not ok")


def test_every_action_of_the_computer_tool(desk: Desk) -> None:
    path = [xy(at) for at in ([20, 220], [250, 220], [250, 380])]
    actions = [
        {"type": "screenshot"},
        {"type": "move", **xy(PAD), "keys": ["ALT"]},
        click(PAD, keys=["CTRL"]),
        click(PAD, button="right"),
        click(PAD, button="wheel"),
        {"type": "double_click", **xy(PAD)},
        {"type": "drag", "path": path, "keys": ["SHIFT"]},
        keypress("CTRL", "ARROWLEFT"),
        click(NAME),
        {"type": "type", "text": "Bob"},
        keypress("CMD", "A"),
        {"type": "type", "text": "Ada"},
        {"type": "scroll", "x": 500, "y": 300, "scroll_x": 30, "scroll_y": 120},
        {"type": "wait"},
    ]
    known = typing.get_args(typing.get_args(ComputerAction)[0])
    assert {it["type"] for it in actions} == {typing.get_args(it.model_fields["type"].annotation)[0] for it in known}
    computer = desk.session.computer("openai_computer")
    turn = computer.answer([ResponseComputerToolCall.model_validate(computer_call(*actions))])
    assert turn.ok, turn.verdicts[-1]
    assert turn.verdicts[-1].reason.startswith(f"at action {len(actions)}, ")
    assert [TypeAdapter(ResponseInputItem).validate_python(it).type for it in turn.replies] == [
        "computer_call_output",
        "message",
    ]
    assert desk.heard("mousemove")[0] == "mousemove alt 100,300" and desk.heard("click")[0] == "click ctrl 100,300"
    assert len(desk.heard("auxclick")) == 2 and desk.heard("dblclick") == ["dblclick 100,300"]
    assert "mousemove shift 250,220" in desk.heard("mousemove") and desk.heard("mouseup")[-1] == "mouseup shift 250,380"
    assert desk.heard("keydown")[-1] == "keydown ctrl ArrowLeft"
    assert desk.value_of("[document.activeElement.value, frames[0].scrollX, frames[0].scrollY]") == ["Ada", 30, 120]
    turn = computer.answer([computer_call(click(NEXT), click(PAD, button="back"), click(PAD, button="forward"))])
    assert turn.ok and [it.url.endswith("?next") for it in turn.verdicts] == [True, False, True]


def test_a_drag_that_leaves_the_page_lets_go_of_everything(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer")
    drag = {"type": "drag", "path": [xy(PAD), xy([9000, 0]), xy(PAD)], "keys": ["SHIFT"]}
    assert verdicts(computer.answer([computer_call(drag)])) == ["failed"]
    assert computer.answer([computer_call(click([10, 210]))]).ok and desk.heard("click")[-1] == "click 10,210"


def test_a_mistake_in_a_list_runs_none_of_it(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer")
    for call in [
        computer_call(click(SAVE), {"type": "fly"}),
        computer_call(click(SAVE), {"type": "drag", "path": []}),
        computer_call(click(SAVE), status="incomplete"),
        computer_call(),
    ]:
        turn = computer.answer([call])
        assert verdicts(turn) == ["not_done"] and picture(turn.replies[0]["output"]["image_url"]).size == (1000, 600)
    assert desk.value_of("out.textContent") == ""


def test_a_safety_check_stops_the_turn_until_the_host_acknowledges_it(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer_preview")
    [tool] = computer.tools()
    assert TypeAdapter(Tool).validate_python(tool).display_width == 1000
    checks = [{"id": "one", "code": "malicious_instructions", "message": "Look first"}, {"id": "two"}]
    call = computer_call(actions=None, action=click(SAVE), pending_safety_checks=checks)
    for acknowledged in ([], ["two"]):
        with pytest.raises(surehand.DeniedError, match="Look first"):
            computer.answer([computer_call(click(SAVE)), call], acknowledged=acknowledged)
    assert desk.value_of("out.textContent") == ""
    turn = computer.answer([call], acknowledged=["one", "two"])
    assert turn.ok and turn.replies[0]["acknowledged_safety_checks"] == checks


def test_keys_answer_only_a_dialog_that_the_model_was_told_of(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer")
    for key, result in [("ESC", "Stayed"), ("ENTER", "Went on")]:
        turn = computer.answer([computer_call(click(ASK), keypress("ENTER"))])
        text = turn.replies[1]["content"][0]["text"]
        assert verdicts(turn) == ["unsettled"] and "Enter accepts" in text and "No screenshot" in text
        assert picture(turn.replies[0]["output"]["image_url"]).getcolors() == [(64 * 64, (0, 0, 0))]
        assert computer.answer([computer_call(keypress(key))]).ok and desk.value_of("out.textContent") == result
    desk.session.click("Ask", strict=False)
    assert verdicts(computer.answer([computer_call(keypress("ENTER"))])) == ["not_done"]


def test_no_click_falls_through_an_open_list(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer")
    turn = computer.answer([computer_call(click(SIZE), click(PAD))])
    assert verdicts(turn) == ["changed", "not_done"] and "type its whole label" in turn.replies[1]["content"][0]["text"]
    assert desk.heard("mousedown") == []
    assert verdicts(computer.answer([computer_call({"type": "type", "text": "Large"})])) == ["verified"]
    assert computer.answer([computer_call(click(SIZE), keypress("ESC"), click(PAD))]).ok
    assert desk.value_of("document.querySelector('select').value") == "Large" and len(desk.heard("click")) == 1


def test_a_new_tab_comes_to_the_front(desk: Desk) -> None:
    computer = desk.session.computer("openai_computer")
    turn = computer.answer([computer_call(click(OTHER), click(SAVE))])
    assert not turn.ok and verdicts(turn) == ["changed"]
    assert desk.value_of("[location.search, out.textContent]") == ["?other", ""]
    assert computer.answer([computer_call(keypress("CTRL", "TAB"))]).ok and desk.value_of("location.search") == ""


def essence(schema: Json) -> Json:
    """Without descriptions and bounds."""
    kept = {key: schema[key] for key in ("type", "additionalProperties") if key in schema}
    kept["items"] = "items" in schema and essence(schema["items"])
    kept["properties"] = {name: essence(it) for name, it in schema.get("properties", {}).items()}
    return {
        **kept,
        "required": set(schema.get("required", [])),
        "words": {it for it in schema.get("enum", []) if isinstance(it, str)},
    }


def test_the_browser_functions_are_those_of_the_sdk() -> None:
    driver = SimpleNamespace(**dict.fromkeys([*BROWSER_MEMBERS, "state"], lambda *_: None))
    members = [name for name in BROWSER_MEMBERS if not name.endswith("_file")]
    theirs = BrowserToolset(driver, members=members, confirm=lambda _: False, url_policy=lambda *_: False).tools
    with open_desk(tools=["eval", "console"]) as desk:
        ours = desk.session.computer("openai_browser").tools()
    assert {it["name"]: essence(it["parameters"]) for it in ours} == {
        it["name"]: essence(it["parameters"]) for it in theirs
    }


def test_every_browser_function() -> None:
    with open_desk(tools=["eval", "console"], approvals="flag") as desk:
        browser, used = desk.session.computer("openai_browser"), set()

        def use(name: str, ok: bool = True, **arguments: object) -> Json:
            used.add(name)
            [reply] = browser.answer([function_call(f"browser_{name}", **{"tab_id": None, **arguments})]).replies
            TypeAdapter(ResponseInputItem).validate_python(reply)
            assert function_result(reply)["ok"] == ok, function_result(reply)
            return {**function_result(reply), "pictures": len(reply["output"]) - 1}

        refs = dict(re.findall(r'"(\w+)"[^\n]*? \[(e\d+)\]', use("read_page", filter="all")["result"]))
        assert "Large" in use("read_page_scoped", root=refs["Size"], depth=2, filter="all")["result"]
        assert refs["Save"] in use("find", query="Save")["result"] and "Dead" in use("get_page_text")["result"]
        assert use("click", target=refs["Save"])["pictures"] == 1
        use("wait_for", text="Saved", timeout_ms=1000)
        dead = use("click_at", ok=False, **xy(DEAD), button="left", click_count=1, keys=[])
        assert dead["error"].startswith("no_effect: ") and dead["pictures"] == 1
        assert use("hover", ok=False, target=refs["Dead"])["error"].startswith("no_effect: ")
        use("hover_at", ok=False, **xy(PAD))
        use("drag_path", path=[xy(PAD), xy([200, 380])], keys=["Alt"])
        use("key", keys=["Shift", "a"])
        use("hold_keys", keys=["b"], duration_ms=1)
        assert desk.heard("mouseup") == ["mouseup alt 200,380"] and desk.heard("keydown")[-2:] == [
            "keydown shift A",
            "keydown b",
        ]
        use("type", text="A", target=refs["Name"])
        use("type", text="da", target=None)
        use("select_option", target=refs["Size"], values=["Large"])
        use("set_checked", target=refs["Gift"], checked=True)
        source = "console.log('ran'), [...document.querySelectorAll('input, select')].map(it => it.checked || it.value)"
        assert '["Ada","","Large",true,""]' in use("run_script", source=source, timeout_ms=5000)["result"]
        assert "ran" in use("read_diagnostics", source="console", limit=5)["result"]
        assert "not a tool" in use("read_diagnostics", ok=False, source="network", limit=5)["error"]
        assert use("screenshot")["pictures"] == use("zoom", region=[0, 0, 50, 50])["pictures"] == 1
        use("scroll", direction="down", amount=250)
        assert desk.value_of("scrollY") == 250
        use("scroll_to", target=refs["Save"])
        use("new_tab", url=desk.url)
        assert use("navigate", url=f"{desk.url}/?next")["state"]["tabs"][1]["url"].endswith("?next")
        use("switch_tab", tab_id="t1")
        use("close_tab", tab_id="t2")
        assert use("list_tabs")["state"] == {
            "tabs": [{"id": "t1", "title": "Desk", "url": f"{desk.url}/", "active": True}]
        }
        for name in ("upload_file", "download_file"):
            assert "no grants" in use(name, ok=False, grant_id="a")["error"]
        assert used == set(BROWSER_MEMBERS)
