"""Which policy plays which task."""

import re

POLICIES = {}


def solves(task, sentence=""):
    """The policy is given the page, and what the groups of the pattern `sentence` match in the task's sentence."""

    def register(policy):
        POLICIES[task] = lambda page: policy(page, *re.search(sentence, page.sentence).groups())
        return policy

    return register
