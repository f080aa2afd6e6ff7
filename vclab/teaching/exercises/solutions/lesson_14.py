"""Lesson 14: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, d, e: (r.normal(size=(n + 9, d)), r.normal(size=(n + 9, e)), r.uniform(1, 9)),
    {
        "That is plain least squares: the penalty is missing.": (
            lambda x, y, penalty: np.linalg.lstsq(x, y)[0]
        ),
        "The penalty belongs on the diagonal alone.": (
            lambda x, y, penalty: np.linalg.solve(x.T @ x + penalty, x.T @ y)
        ),
    },
)
def ridge_weights(x: Array, y: Array, penalty: float) -> Array:
    return np.linalg.solve(x.T @ x + penalty * np.eye(len(x.T)), x.T @ y)


@exercise(
    lambda r, n: (r.normal(0.2, 0.5, n + 1), r.uniform(0.02, 0.2)),
    {
        "The sample's deviation divides by n − 1: pass ddof=1.": (
            lambda differences, margin: np.ceil((2 * differences.std() / margin) ** 2)
        ),
        "The interval narrows with the square root of n, so square the ratio.": (
            lambda differences, margin: np.ceil(2 * differences.std(ddof=1) / margin)
        ),
    },
)
def sentences_needed(differences: Array, margin: float) -> float:
    return np.ceil((2 * differences.std(ddof=1) / margin) ** 2)


DISCUSSIONS["twenty ideas"] = """
No. A useless idea gives an interval wholly on the good side once in 40 tries, so among twenty
independent ones that happens with a chance of 1 − 0.975²⁰, about 40%. And the winner's gain is
overstated, because it was picked for its luck as well as its merit. This is the problem of
*multiple comparisons*. Say how many ideas you tried, then run the one winner once on sentences,
and better still speakers, that took no part in the choice.
"""
