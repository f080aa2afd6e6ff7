"""Lesson 10: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n: (r.integers(9, size=n), r.integers(4, 15, n)),
    {
        "That is a fraction. Give it in per cent.": (lambda e, w: e.sum() / w.sum()),
        "That is the mean of the sentences' rates. Pool the words.": lambda e, w: (
            100 * np.mean(e / w)
        ),
    },
)
def word_error_rate(errors: Array, words: Array) -> float:
    return 100 * errors.sum() / words.sum()


@exercise(
    lambda r, n: (*(r.uniform(100, 300, 4 * n) * (r.permutation(4 * n) >= n) for _ in range(2)),),
    {
        "Cents use the logarithm to base 2.": lambda a, b: pitch_error(a, b) * np.log(2),
        "That is in semitones. An octave has 1,200 cents.": lambda a, b: pitch_error(a, b) / 100,
    },
)
def pitch_error(converted: Array, target: Array) -> float:
    both = (converted > 0) & (target > 0)
    return np.sqrt(np.mean((1200 * np.log2(converted[both] / target[both])) ** 2))


DISCUSSIONS["fooling the measures"] = """
The unconverted source has almost no word errors. A constant frame has no jumps at all. Random
cepstra can have exactly the target's variance. Each measure can be won by something useless, but
no useless thing wins them all, which is why they are reported together, beside a baseline.
"""
