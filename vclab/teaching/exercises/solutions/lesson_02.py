"""Lesson 02: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, d: (*r.uniform(0.1, 2, (2, n, d)),),
    {
        "The frames and the model have changed places. This cost is not symmetric.": (
            lambda x, model: divergence(model, x)
        ),
        "The last two terms, model − frames, are missing.": lambda x, m: (x * np.log(x / m)).sum(),
    },
)
def divergence(frames: Array, model: Array) -> float:
    return (frames * np.log(frames / model) - frames + model).sum()


@exercise(
    lambda r, n, d, j: (r.random((n, d)), r.random((j, d)), r.random((n, j))),
    {
        "The result is not normalised: divide by the sum of each exemplar.": (
            lambda x, w, h: h * (x / (h @ w) @ w.T)
        ),
        "That is the factor alone. The update multiplies the old activity by it.": (
            lambda x, w, h: one_update(x, w, h) / h
        ),
        "The ratio is upside down. It is frames over model.": (
            lambda x, w, h: h * ((h @ w) / x @ w.T) / w.sum(axis=1)
        ),
    },
)
def one_update(frames: Array, dictionary: Array, activity: Array) -> Array:
    ratio = frames / (activity @ dictionary)
    return activity * (ratio @ dictionary.T) / dictionary.sum(axis=1)


@exercise(
    lambda r, n, d, j: (r.random((n, d)), r.random((j, d)), r.random((n, j))),
    {
        "That is the update for the KL cost. This gradient has no ratio in it.": one_update,
        "The two parts of the gradient have changed places.": (
            lambda x, w, h: h * (h @ w @ w.T) / (x @ w.T)
        ),
    },
)
def euclidean_update(frames: Array, dictionary: Array, activity: Array) -> Array:
    return activity * (frames @ dictionary.T) / (activity @ dictionary @ dictionary.T)


DISCUSSIONS["starting at zero"] = """
Zero times anything is zero, so an activity that starts at zero stays there, however useful its
exemplar is. That is why the solver starts from ones. It works the other way too: an activity that
should be zero only shrinks by a factor at each step, and never gets there. Lesson 05 builds a
solver that can both drop an exemplar outright and bring it back.
"""
