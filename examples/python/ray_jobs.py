"""Reads many pages on a Ray cluster, with one browser in each actor.

python ray_jobs.py URL...
"""

import os
import sys

import ray
import surehand
from ray.util import ActorPool

ACTORS = 2


class Reader:
    def __init__(self) -> None:
        self.browser = surehand.Browser()

    def read(self, url: str) -> str:
        # Each job has its own cookies. It only reads, so it is safe for Ray to run again.
        with self.browser.session(read_only=True) as session:
            try:
                return f"{url}: {session.goto(url).verify.title} (process {os.getpid()})"
            except surehand.SurehandError as error:
                return f"{url}: {error}"


def main(urls: list[str]) -> None:
    ray.init(include_dashboard=False, log_to_driver=False)
    # An actor that dies is started again, and so is the job that it had.
    reader = ray.remote(max_restarts=3, max_task_retries=3)(Reader)
    pool = ActorPool([reader.remote() for _ in range(ACTORS)])
    for line in pool.map_unordered(lambda actor, url: actor.read.remote(url), urls):
        print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
