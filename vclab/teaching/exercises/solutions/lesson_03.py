"""Lesson 03: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, d: (r.random((n, d)),),
    {
        "You have normalised the columns. Each row is one exemplar.": lambda x: x / x.sum(axis=0),
        "That gives rows of length one. The KL cost wants rows that sum to one.": (
            lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)
        ),
        "The whole table sums to one, but each row should.": lambda x: x / x.sum(),
    },
)
def as_exemplars(spectra: Array) -> Array:
    return spectra / spectra.sum(axis=1, keepdims=True)


@exercise(
    lambda r, n, j, d, e: (r.random((n, j)), r.random((j, d)), r.random((n, e))),
    {
        "The loudness is not restored: every frame comes out at the same level.": (
            lambda h, target, x: h @ target
        ),
        "You have renormalised the activities. That fills pauses with sound.": (
            lambda h, target, x: swap_dictionary(as_exemplars(h), target, x)
        ),
    },
)
def swap_dictionary(activity: Array, target_dictionary: Array, input_spectra: Array) -> Array:
    return (activity @ target_dictionary) * input_spectra.sum(axis=1, keepdims=True)


def _greedy_cost(distances: Array) -> float:
    if 1 in distances.shape:
        return distances.sum()
    onward = distances[1:, 1:], distances[1:], distances[:, 1:]
    return distances[0, 0] + _greedy_cost(min(onward, key=lambda rest: rest[0, 0]))


@exercise(
    lambda r, n, m: (r.lognormal(size=(n, m)),),
    {
        "That is the cost of the diagonal alone. A path may also go across or down.": np.trace,
        "The cheapest next step can lead into dear cells. Fill in all of D.": _greedy_cost,
        "Your path may start anywhere on the edge. Make the border infinite, except its corner.": (
            lambda d: cheapest_path_cost(np.pad(d, ((1, 0), (1, 0))))
        ),
        "The first cell's own distance is left out.": lambda d: cheapest_path_cost(d) - d[0, 0],
    },
)
def cheapest_path_cost(distances: Array) -> float:
    total = np.full(np.add(distances.shape, 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(distances.shape):
        total[i + 1, j + 1] = distances[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1]


DISCUSSIONS["a missing sound"] = """
The solver still explains the frame, with whichever exemplars come closest, such as a mix of "s"
and "f" for a missing "sh". Their twins are the target's "s" and "f", so the output is in the
right voice but has a blurred or wrong sound. You can spot this with no target at hand: `kl_cost`
is high in just those frames.
"""
