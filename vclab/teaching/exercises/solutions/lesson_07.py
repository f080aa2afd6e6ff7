"""Lesson 07: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise
from vclab.teaching.exercises.solutions.lesson_03 import as_exemplars


@exercise(
    lambda r, n, k: (r.random((n, k)), r.dirichlet(np.ones(k))),
    {
        "The weights are left out.": lambda densities, weights: as_exemplars(densities),
        "The result is not normalised: each frame's shares must sum to one.": np.multiply,
        "Normalise over the components, not over the frames.": lambda d, w: (
            d * w / (d * w).sum(axis=0)
        ),
    },
)
def responsibilities(densities: Array, weights: Array) -> Array:
    joint = densities * weights
    return joint / joint.sum(axis=1, keepdims=True)


@exercise(
    lambda r, n: (r.normal(size=n), r.normal(size=2), np.cov(r.normal(size=(2, 5)))),
    {
        "Divide by the variance of x, the one that you know.": (
            lambda x, mean, c: mean[1] + c[0, 1] / c[1, 1] * (x - mean[0])
        ),
        "Measure x from its mean.": lambda x, mean, c: mean[1] + c[0, 1] / c[0, 0] * x,
    },
)
def conditional_mean(x: Array, mean: Array, covariance: Array) -> Array:
    return mean[1] + covariance[0, 1] / covariance[0, 0] * (x - mean[0])


@exercise(
    lambda r, n, d: (r.normal(3, 1, (n, d)), r.uniform(0.1, 5, d)),
    {
        "Stretch by the ratio of standard deviations, not of variances.": (
            lambda x, wanted: x.mean(0) + (x - x.mean(0)) * wanted / x.var(0)
        ),
        "Stretch about the mean, or the mean moves too.": lambda x, wanted: (
            x * np.sqrt(wanted / x.var(0))
        ),
    },
)
def match_variance(trajectory: Array, wanted_variance: Array) -> Array:
    mean = trajectory.mean(axis=0)
    return mean + (trajectory - mean) * np.sqrt(wanted_variance / trajectory.var(axis=0))


DISCUSSIONS["the best guess"] = """
The mean of all plausible outputs has the least squared error, and it is blurred because those
outputs have their peaks in different places. Any single one of them is sharp, but is on average
√2 times as far from the truth. MCD rewards the mean, and ears reward the sharp one. So never tune
on MCD alone: keep a measure of variance or of intelligibility beside it.
"""
