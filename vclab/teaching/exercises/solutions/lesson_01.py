"""Lesson 01: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, length, hop, extra: (r.normal(size=2 * length + hop + extra), 2 * length, hop),
    {
        "A frame that ends on the very last sample is missing: `range` stops short of its end.": (
            lambda x, length, hop: cut_frames(x[:-1], length, hop)
        ),
        "The last whole frame is always missing. Count the one at sample 0 too.": (
            lambda x, length, hop: cut_frames(x, length, hop)[:-1]
        ),
        "Your frames start `length` apart. Step by `hop`.": (
            lambda x, length, hop: cut_frames(x, length, length)
        ),
    },
)
def cut_frames(samples: Array, length: int, hop: int) -> Array:
    starts = range(0, len(samples) - length + 1, hop)
    return np.array([samples[start : start + length] for start in starts])


@exercise(
    lambda r, n: (r.uniform(80, 300, 3 * n) * (r.permutation(3 * n) >= n), r.uniform(-14, 14)),
    {
        "Pitch is heard by ratio. Multiply: adding also gives unvoiced frames a pitch.": np.add,
        "An octave, a factor of 2, has 12 semitones.": lambda f0, steps: f0 * 2**steps,
    },
)
def transpose(f0: Array, semitones: float) -> Array:
    return f0 * 2 ** (semitones / 12)


@exercise(
    lambda r, n: (*r.normal(size=(2, n, 25)),),
    {
        "You have kept c0, so a change of loudness counts as distortion.": (
            lambda a, b: mean_distortion(*np.pad([a, b], ((0, 0), (0, 0), (1, 0))))
        ),
        "The 2 under the square root is missing.": lambda a, b: mean_distortion(a, b) / np.sqrt(2),
        "Take the root in each frame first, and the mean afterwards.": (
            lambda a, b: 10 / np.log(10) * np.sqrt(2 * ((a - b)[:, 1:] ** 2).sum(axis=1).mean())
        ),
    },
)
def mean_distortion(first: Array, second: Array) -> float:
    squares = ((first[:, 1:] - second[:, 1:]) ** 2).sum(axis=1)
    return np.mean(10 / np.log(10) * np.sqrt(2 * squares))


DISCUSSIONS["two windows"] = """
Harmonics 100 Hz apart need a Hann window of about 30 ms or more, three periods, before they come
apart. A burst of 5 ms needs a window not much longer than itself. No single window does both.
WORLD's way out is to let the window follow the pitch: always three periods, however long those
are.
"""
