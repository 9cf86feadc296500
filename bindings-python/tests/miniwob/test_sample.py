"""A few of the hardest tasks. `cargo xtask test miniwob` runs them all."""

from types import SimpleNamespace

import pytest

from .episode import Call, play
from .page import as_target
from .server import serve_tasks

SAMPLE = ["book-flight", "choose-date", "click-color", "drag-items", "email-inbox", "social-media", "use-slider"]


@pytest.fixture(scope="module")
def tasks_url():
    with serve_tasks() as url:
        yield url


@pytest.mark.parametrize("task", SAMPLE)
def test_a_task_is_solved_with_no_false_alarm(shared_session, tasks_url, task):
    episode = play(shared_session, tasks_url, task, seed=1)
    assert episode.is_solved and all(call.outcome.ok for call in episode.calls), str(episode)


def test_a_policy_cannot_name_a_selector():
    assert as_target("css=#subbtn") == {"text": "css=#subbtn"}
    with pytest.raises(TypeError):
        as_target({"css": "#subbtn"})


@pytest.mark.parametrize(
    ("code", "several_may_fit", "is_right"),
    [("ambiguous", True, True), ("ambiguous", False, False), ("not_found", True, False)],
)
def test_only_a_foreseen_ambiguity_is_excused(code, several_may_fit, is_right):
    refusal = SimpleNamespace(ok=False, error=SimpleNamespace(code=code))
    assert Call("select", refusal, is_silent=False, several_may_fit=several_may_fit).is_right == is_right
