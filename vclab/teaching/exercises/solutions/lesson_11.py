"""Lesson 11: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, m: (r.integers(1, 6, (n, m)),),
    {
        "You have counted every answer as independent. The listener is the unit.": (
            lambda scores: scores.std(ddof=1) / np.sqrt(scores.size)
        ),
        "Estimate the spread with n − 1: pass ddof=1.": lambda s: (
            s.mean(axis=1).std() / np.sqrt(len(s))
        ),
    },
)
def standard_error(scores: Array) -> float:
    listener_means = scores.mean(axis=1)
    return listener_means.std(ddof=1) / np.sqrt(len(listener_means))


@exercise(
    lambda r, n: (*r.uniform(1, 5, (2, n)),),
    {
        "That is the unpaired statistic. Subtract listener by listener first.": (
            lambda a, b: (b - a).mean() / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))
        ),
        "Estimate the spread with n − 1: pass ddof=1.": (
            lambda a, b: (b - a).mean() / (b - a).std() * np.sqrt(len(a))
        ),
        "The gain is second minus first.": lambda a, b: paired_t(b, a),
    },
)
def paired_t(first: Array, second: Array) -> float:
    gains = second - first
    return gains.mean() / (gains.std(ddof=1) / np.sqrt(len(gains)))


DISCUSSIONS["a careless listener"] = """
Decide the rule before you see any scores: for instance, leave out whoever rates the hidden anchor
above the hidden reference. That rule looks only at the two hidden clips, so it cannot favour a
system. Report how many listeners it removed. Dropping people because they dislike your system is
not screening.
"""
