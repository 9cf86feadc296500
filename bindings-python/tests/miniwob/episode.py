"""Starts a task, lets its policy play, and scores it. Only this file runs scripts in the page."""

from __future__ import annotations

import re
import traceback
from dataclasses import dataclass, field

from surehand import Outcome

from .page import Page
from .policies import POLICIES

# The scoreboard's clock and the canvas that marks each click would make a dead click look like a change.
START = """seed => {
    document.head.insertAdjacentHTML('beforeend', '<style>#reward-display, #click-canvas { display: none }</style>');
    Math.seedrandom(seed);
    core.EPISODE_MAX_TIME = 900000;
    core.startEpisodeReal();
    return core.getUtterance();
}"""
SCORE = "WOB_RAW_REWARD_GLOBAL"
MOST_CALLS = 100


@dataclass
class Episode:
    task: str
    seed: int
    sentence: str
    calls: list[tuple[str, Outcome]] = field(default_factory=list)
    # The numbers of the clicks on a control that gives no feedback at all. An ok verdict there would be a guess.
    silent: set[int] = field(default_factory=set)
    reward: float = 0
    crash: str = ""

    @property
    def is_solved(self):
        return self.reward == 1 and not self.crash

    @property
    def false_alarms(self):
        """The calls whose verdict was wrong, though the task was solved."""
        wrong = [
            (name, outcome)
            for number, (name, outcome) in enumerate(self.calls)
            if (outcome.verify.verdict != "no_effect" if number in self.silent else not is_right(name, outcome))
        ]
        return wrong if self.is_solved else []

    def __str__(self):
        calls = [f"  {name}: {outcome.verify}" for name, outcome in self.calls if name != "snapshot"]
        return "\n".join(
            [f"{self.task}, seed {self.seed}: {self.sentence}", *calls, f"{self.crash}reward {self.reward}"]
        )


def is_right(name, outcome):
    """`select` rightly takes no option where several fit, and a policy then picks one itself."""
    return outcome.ok or (name == "select" and re.search(r"\b\d+ options\b", outcome.verify.reason) is not None)


def play(session, tasks_url, task, seed):
    session.goto(f"{tasks_url}/{task}.html")
    episode = Episode(task, seed, session.eval(START, arg=str(seed)).data.value)

    def call(name, *, is_silent=False, **arguments):
        if len(episode.calls) >= MOST_CALLS:
            raise RuntimeError(f"the policy did not end within {MOST_CALLS} calls")
        outcome = getattr(session, name)(**arguments, strict=False)
        if is_silent:
            episode.silent.add(len(episode.calls))
        episode.calls.append((name, outcome))
        return outcome

    try:
        POLICIES[task](Page(call, episode.sentence))
    except Exception:
        episode.crash = traceback.format_exc(limit=-2)
    episode.reward = session.eval(SCORE).data.value
    return episode
