"""Lesson 06: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n: (*r.normal(8, 1, (2, 3 * n)), r.integers(3 * n, size=(40 * n, 3 * n))),
    {
        "The sign is wrong: the gain is audio only minus lips.": lambda a, b, d: paired_interval(
            b, a, d
        ),
        "That is the spread of single sentences. Take the mean of each draw first.": (
            lambda a, b, draws: np.percentile((a - b)[draws], [2.5, 97.5])
        ),
        "A 95% interval leaves 2.5% out on each side.": (
            lambda a, b, draws: np.percentile((a - b)[draws].mean(axis=1), [5, 95])
        ),
    },
)
def paired_interval(audio_only: Array, with_lips: Array, draws: Array) -> Array:
    means = (audio_only - with_lips)[draws].mean(axis=1)
    return np.percentile(means, [2.5, 97.5])


@exercise(
    lambda r, n, m, betas: (r.normal(8, 1, (n, betas)), r.normal(8, 1, (m, betas))),
    {
        "You have chosen β on the test sentences, which flatters it.": lambda dev, test: test.mean(
            0
        ).min()
    },
)
def honest_score(development: Array, test: Array) -> float:
    return test[:, development.mean(axis=0).argmin()].mean()


DISCUSSIONS["a better experiment"] = """
More sentences narrow the intervals: four times as many halve them. But every sentence here comes
from one pair of speakers, so no number of them says how the method does on other faces. More
speakers would be worth more, with the speaker, not the sentence, as the unit that the bootstrap
draws.
"""
