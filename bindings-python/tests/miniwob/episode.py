"""Starts a task, lets its policy play, and scores it. Only this file runs scripts in the page."""

from __future__ import annotations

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
    // Some tasks give the sentence's meaning along with it, which no policy may see.
    const said = core.getUtterance();
    return said.utterance ?? said;
}"""
SCORE = "WOB_RAW_REWARD_GLOBAL"
MOST_CALLS = 100


@dataclass(frozen=True)
class Call:
    name: str
    outcome: Outcome
    # A click on a control that gives no feedback at all. An ok verdict there would be a guess.
    is_silent: bool
    # A `select` for which the policy foresaw that several options may fit. It rightly takes none of them.
    several_may_fit: bool

    @property
    def is_right(self):
        if self.is_silent:
            return self.outcome.verify.verdict == "no_effect"
        error = self.outcome.error
        return self.outcome.ok or (self.several_may_fit and error is not None and error.code == "ambiguous")


@dataclass
class Episode:
    task: str
    seed: int
    sentence: str
    calls: list[Call] = field(default_factory=list)
    reward: float = 0
    crash: str = ""

    @property
    def is_solved(self):
        return self.reward == 1 and not self.crash

    @property
    def false_alarms(self):
        """The calls whose verdict was wrong, though the task was solved."""
        return [call for call in self.calls if self.is_solved and not call.is_right]

    def __str__(self):
        calls = [f"  {call.name}: {call.outcome.verify}" for call in self.calls if call.name != "snapshot"]
        return "\n".join(
            [f"{self.task}, seed {self.seed}: {self.sentence}", *calls, f"{self.crash}reward {self.reward}"]
        )


def play(session, tasks_url, task, seed):
    session.goto(f"{tasks_url}/{task}.html")
    episode = Episode(task, seed, session.eval(START, arg=str(seed)).data.value)

    def call(name, *, is_silent=False, several_may_fit=False, **arguments):
        if len(episode.calls) >= MOST_CALLS:
            raise RuntimeError(f"the policy did not end within {MOST_CALLS} calls")
        outcome = getattr(session, name)(**arguments, strict=False)
        episode.calls.append(Call(name, outcome, is_silent, several_may_fit))
        return outcome

    try:
        POLICIES[task](Page(call, episode.sentence))
    except Exception:
        episode.crash = traceback.format_exc(limit=-2)
    episode.reward = session.eval(SCORE).data.value
    return episode
