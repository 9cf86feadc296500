"""The full run: `python -m miniwob [TASK ...]`, with every task if none is named."""

import sys

import surehand
from support import BROWSER_ARGS

from .episode import play
from .policies import POLICIES
from .server import serve_tasks

SEEDS = range(1, 6)


def run_task(session, tasks_url, task):
    episodes = [play(session, tasks_url, task, seed) for seed in SEEDS]
    solved = [episode for episode in episodes if episode.is_solved]
    print(f"{task}: {len(solved)} of {len(episodes)}, {sum(len(one.calls) for one in episodes)} calls", flush=True)
    for episode in episodes:
        if not episode.is_solved:
            print(episode)
            continue
        for name, outcome in episode.not_ok:
            print(f"  seed {episode.seed}, {name} was {outcome.verify.verdict}: {outcome.verify.reason}")
    return episodes


def main(tasks):
    with serve_tasks() as tasks_url, surehand.Session(browser_args=BROWSER_ARGS) as session:
        episodes = [episode for task in tasks for episode in run_task(session, tasks_url, task)]
    failed = {episode.task for episode in episodes if not episode.is_solved}
    calls = [outcome for episode in episodes for _, outcome in episode.calls]
    actions = [outcome for outcome in calls if outcome.verify.verdict != "observed"]
    not_ok = sum(len(episode.not_ok) for episode in episodes if episode.is_solved)
    print(f"\n{len(tasks) - len(failed)} of {len(tasks)} tasks solved for all {len(SEEDS)} seeds")
    print(f"{len(calls)} calls, of which {len(actions)} were actions; {not_ok} not ok in solved episodes")
    return f"Not solved: {', '.join(sorted(failed))}" if failed else None


sys.exit(main(sys.argv[1:] or sorted(POLICIES)))
