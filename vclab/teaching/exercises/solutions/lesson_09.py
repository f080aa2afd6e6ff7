"""Lesson 09: the answers, their test inputs, and the mistakes that have a hint."""

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, n, d, u: (r.normal(size=(n, d)), r.integers(u, size=n), *r.normal(size=(2, u, d))),
    {
        "You have shifted the wrong way, from SD to SI.": lambda x, u, si, sd: shift_frames(
            x, u, sd, si
        ),
        "Each frame takes the shift of its own unit.": lambda x, u, si, sd: (
            x + (sd - si).mean(axis=0)
        ),
    },
)
def shift_frames(frames: Array, units: Array, si_means: Array, sd_means: Array) -> Array:
    return sd_means[units] + (frames - si_means[units])


@exercise(
    lambda r, d, k: (r.normal(size=d), r.normal(size=(20 * k, d)), r.lognormal(0, 2, d)),
    {
        "That is Eq. 14 as printed, which picks the farthest mixture.": (
            lambda y, means, variances: ((y - means) ** 2 / variances).sum(axis=1).argmax()
        ),
        "The distance is not normalised by the variances.": (
            lambda y, means, variances: ((y - means) ** 2).sum(axis=1).argmin()
        ),
    },
)
def nearest_mixture(shifted: Array, means: Array, variances: Array) -> int:
    return ((shifted - means) ** 2 / variances).sum(axis=1).argmin()


DISCUSSIONS["frame by frame"] = """
Eq. 12 judges every 5 ms on its own, though a phone lasts some 80 ms. A recogniser can see further
in two ways: by charging for each change of unit and finding the best path (the Viterbi
algorithm), or by looking at the frames on both sides before it decides. Lesson 12 takes the
second way, and also stops forcing a single choice.
"""
