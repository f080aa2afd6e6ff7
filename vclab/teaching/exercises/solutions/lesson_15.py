"""Lesson 15: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, j, d: (r.normal(size=(n, d)), r.normal(size=(j, d))),
    {
        "Those are dot products. Scale each row to length one first.": (
            lambda queries, keys: queries @ keys.T
        ),
        "Each row needs its own length: pass axis=1.": (
            lambda queries, keys: queries @ keys.T / np.linalg.norm(queries) / np.linalg.norm(keys)
        ),
    },
)
def cosines(queries: Array, keys: Array) -> Array:
    lengths = np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(keys, axis=1))
    return queries @ keys.T / lengths


@exercise(
    lambda r, n, m: (r.normal(-0.5, 1, 5 * n), r.normal(0.5, 1, 5 * m), r.normal(0, 0.5)),
    {
        "The two rates are swapped: false alarms come first.": (
            lambda genuine, converted, threshold: error_rates(genuine, converted, threshold)[::-1]
        ),
        "A miss is a converted piece that does not score above the threshold.": (
            lambda genuine, converted, threshold: (
                (genuine > threshold).mean(),
                (converted > threshold).mean(),
            )
        ),
    },
)
def error_rates(genuine: Array, converted: Array, threshold: float) -> tuple[float, float]:
    return (genuine > threshold).mean(), (converted <= threshold).mean()


DISCUSSIONS["one call in ten thousand"] = """
Of a million calls, 100 are converted, and 99 of those are flagged. So are 1% of the other 999,900,
which is 9,999. Only about one flagged call in a hundred is converted: the rare class is swamped,
which is called the *base-rate* problem. And the 1% of misses holds only for systems like those in
the detector's training data, which an attacker is free to avoid. A flag can be a reason to check
in another way, such as calling back. It cannot be the verdict.
"""
