"""The examples for agent frameworks run on the real packages, with a scripted model."""

import json
import re

import pytest
from scripted_model import Json, function_call, openai_message, openai_response, run_example, scripted_model
from support import PAGE


def results_in(request: Json) -> list[str]:
    outputs = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
    return [output if isinstance(output, str) else json.dumps(output) for output in outputs]


def turn(requests: list[Json]) -> Json:
    """Clicks the ref that it was shown, presses a dead button twice, makes a mistake, and looks."""
    results = results_in(requests[-1])
    call_id = f"call_{len(results)}"
    steps = [
        lambda: function_call("goto", call_id, url=PAGE),
        lambda: function_call("snapshot", call_id),
        lambda: function_call("click", call_id, target=re.findall(r'button "Save" \[(e\d+)\]', results[1])[0]),
        lambda: function_call("click", call_id, target="Dead"),
        lambda: function_call("click", call_id, target="Dead"),
        lambda: function_call("click", call_id, target=7),
        lambda: function_call("screenshot", call_id),
        lambda: openai_message("It is saved."),
    ]
    return openai_response(steps[len(results)]())


@pytest.mark.parametrize(
    ("example", "model"),
    [
        ("with_openai_agents.py", "scripted"),
        ("with_pydantic_ai.py", "openai-responses:scripted"),
        ("with_langchain.py", "scripted"),
    ],
)
def test_the_model_gets_each_verdict_and_the_picture(example: str, model: str) -> None:
    with scripted_model(turn) as (url, requests):
        assert run_example(example, url, model, "Save it").strip() == "It is saved."
    tools = {tool["name"]: tool for tool in requests[0]["tools"]}
    assert tools["click"]["parameters"]["required"] == ["target"] and "eval" not in tools
    assert not any(tool.get("strict") for tool in tools.values())
    *_, saved, dead, dead_again, mistake, picture = results_in(requests[-1])
    assert saved.startswith("changed: ") and "Saved" in saved
    assert "no_effect: " in dead and "no_effect: " in dead_again and "not_done: " in mistake
    assert "input_image" in picture and "data:image/png;base64," in picture
