"""A few of the hardest tasks. `cargo xtask test miniwob` runs them all."""

import pytest

from .episode import play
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
    assert episode.is_solved and all(outcome.ok for _, outcome in episode.calls), str(episode)


def test_a_policy_cannot_name_a_selector():
    assert as_target("css=#subbtn") == {"text": "css=#subbtn"}
    with pytest.raises(TypeError):
        as_target({"css": "#subbtn"})
