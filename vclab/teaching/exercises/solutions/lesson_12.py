"""Lesson 12: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, d, e, count: (
        r.normal(size=d),
        r.normal(size=(5 * d, d)) * r.lognormal(size=(5 * d, 1)),
        r.normal(size=(5 * d, e)),
        count,
    ),
    {
        "The keys are not normalised, so long ones win whichever way they point.": (
            lambda query, keys, values, k: values[np.argsort(keys @ query)[-k:]].mean(axis=0)
        ),
        "Those are the farthest. A large cosine is near.": (
            lambda query, keys, values, k: nearest_mean(-query, keys, values, k)
        ),
    },
)
def nearest_mean(query: Array, keys: Array, values: Array, count: int) -> Array:
    cosines = keys @ query / np.linalg.norm(keys, axis=1)
    return values[np.argsort(cosines)[-count:]].mean(axis=0)


@exercise(
    lambda r, j, d: (r.dirichlet(np.ones(j)), r.uniform(0.1, 9, (j, d))),
    {"That mixes the magnitudes, so one loud twin fills every valley.": np.matmul},
)
def mix_in_log(weights: Array, magnitudes: Array) -> Array:
    return np.exp(weights @ np.log(magnitudes))


DISCUSSIONS["what is left"] = """
Timing, accent and the shape of the intonation all pass through unchanged, and listeners use each
of them to know a speaker. Changing them means letting the output have another length than the
input, which no frame-to-frame system can do. Sequence-to-sequence models can, and pay for it by
sometimes skipping or repeating words.
"""
