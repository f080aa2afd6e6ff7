"""Lesson 08: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, k: (
        r.dirichlet(np.ones(k), 3 * n),
        r.uniform(4, 6, 3 * n),
        r.permutation(3 * n) >= n,
    ),
    {
        "Unvoiced frames have no pitch. Leave them out of both sums.": (
            lambda shares, log_f0, voiced: shares.T @ log_f0 / shares.sum(axis=0)
        ),
        "Divide by the voiced frames' shares only.": (
            lambda shares, log_f0, voiced: shares[voiced].T @ log_f0[voiced] / shares.sum(axis=0)
        ),
    },
)
def mixture_pitch(shares: Array, log_f0: Array, voiced: Array) -> Array:
    return shares[voiced].T @ log_f0[voiced] / shares[voiced].sum(axis=0)


@exercise(
    lambda r, n, m: (400 * n * m, 40 * m, int(r.integers(100, 300))),
    {
        "With pulses of height 1, a lower voice comes out quieter.": lambda *given: (
            pulse_train(*given) > 0
        )
    },
)
def pulse_train(rate: int, f0: int, length: int) -> Array:
    period = rate // f0
    return np.sqrt(period) * (np.arange(length) % period == 0)


DISCUSSIONS["a man and a woman"] = """
A longer vocal tract lowers every formant, so a man's vowel may lie nearest to a *different* vowel
of a woman's. The errors are systematic, and more mixtures do not mend them. Two cures: move the
source towards the target first (remove its mean, stretch its frequency axis), or do the
recognising with a model that has heard many voices. Lesson 09 takes the second.
"""
