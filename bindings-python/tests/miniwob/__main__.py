"""The full run: `python -m miniwob [TASK ...]`, with every task if none is named."""

import sys

import surehand
from support import BROWSER_ARGS

from .episode import play
from .policies import POLICIES
from .server import serve_tasks

SEEDS = range(1, 6)


def run_task(tasks_url, task):
    # A session masks each password that it has typed, also where another task's sentence gives the same one.
    with surehand.Session(browser_args=BROWSER_ARGS) as session:
        episodes = [play(session, tasks_url, task, seed) for seed in SEEDS]
    solved = [episode for episode in episodes if episode.is_solved]
    print(f"{task}: {len(solved)} of {len(episodes)}, {sum(len(one.calls) for one in episodes)} calls", flush=True)
    for episode in episodes:
        if not episode.is_solved:
            print(episode)
        for call in episode.false_alarms:
            verify = call.outcome.verify
            print(f"  seed {episode.seed}, {call.name} was {verify.verdict}: {verify.reason}")
    return episodes


def main(tasks):
    with serve_tasks() as tasks_url:
        episodes = [episode for task in tasks for episode in run_task(tasks_url, task)]
    failed = {episode.task for episode in episodes if not episode.is_solved}
    calls = [call.outcome for episode in episodes for call in episode.calls]
    actions = [outcome for outcome in calls if outcome.verify.verdict != "observed"]
    alarms = [episode.task for episode in episodes for _ in episode.false_alarms]
    print(f"\n{len(tasks) - len(failed)} of {len(tasks)} tasks solved for all {len(SEEDS)} seeds")
    print(f"{len(calls)} calls, of which {len(actions)} were actions; {len(alarms)} false alarms")
    faults = {"Not solved": failed, "False alarms in": set(alarms)}
    return "\n".join(f"{fault}: {', '.join(sorted(names))}" for fault, names in faults.items() if names) or None


sys.exit(main(sys.argv[1:] or sorted(POLICIES)))
