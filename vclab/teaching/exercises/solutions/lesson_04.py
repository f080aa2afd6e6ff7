"""Lesson 04: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise
from vclab.teaching.exercises.solutions.lesson_03 import as_exemplars


@exercise(
    lambda r, n, m, d: (r.normal(r.normal(0, 2, d), 1, (n, d)), r.normal(0, 3, (m, d))),
    {
        "You have used one offset for all coefficients. Give each its own.": (
            lambda train, new: np.maximum(new - train.min(), 0)
        ),
        "The offset must come from the training data, or the dictionary would not match.": (
            lambda train, new: new - new.min(axis=0)
        ),
        "New data can fall below the training minimum. Clip it at zero.": (
            lambda train, new: new - train.min(axis=0)
        ),
    },
)
def make_non_negative(training: Array, new: Array) -> Array:
    return np.maximum(new - training.min(axis=0), 0)


@exercise(
    lambda r, n, d: (r.random((n, d)),),
    {
        "The last frame has wrapped round to the front. Repeat the edge frames.": (
            lambda x: np.hstack([np.roll(x, 1, axis=0), x, np.roll(x, -1, axis=0)])
        ),
        "The order is before, now, after.": lambda x: segments(x[::-1])[::-1],
    },
)
def segments(frames: Array) -> Array:
    padded = np.vstack([frames[:1], frames, frames[-1:]])
    return np.hstack([padded[:-2], frames, padded[2:]])


@exercise(
    lambda r, n, d, e: (r.random((n, d)), 90 * r.random((n, e)), r.uniform(0.1, 9)),
    {
        "Normalise each stream on its own. Together, the lips' large numbers swamp the sound.": (
            lambda audio, lips, beta: as_exemplars(np.hstack([audio, beta * lips]))
        ),
        "β has cancelled out. Apply it after normalising.": lambda a, v, beta: join_streams(
            a, v, 1
        ),
        "The streams are not normalised.": lambda audio, lips, beta: np.hstack(
            [audio, beta * lips]
        ),
    },
)
def join_streams(audio: Array, lips: Array, beta: float) -> Array:
    audio = audio / audio.sum(axis=1, keepdims=True)
    lips = lips / lips.sum(axis=1, keepdims=True)
    return np.hstack([audio, beta * lips])


DISCUSSIONS["what lips cannot say"] = """
"p", "b" and "m" look alike: they differ in the vocal folds and the soft palate. "t", "d", "n" and
"l" hide behind the teeth, and "k" and "g" are made too far back to see. Lips tell *where* a sound
is made, if that is near the front. Sound tells *how* it is made, and voicing and nasality survive
noise well, because they show at low frequencies where speech is strong. The two complement each
other.
"""
