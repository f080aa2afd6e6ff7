"""Lesson 05: the answers, their test inputs, and the mistakes that have a hint."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise


@exercise(
    lambda r, j, k: (j, k, r.uniform(0.1, 3)),
    {
        "The noise exemplars go free: their λ is 0.": lambda j, k, price: np.full(j + k, price),
        "The speech exemplars come first.": lambda j, k, price: penalties(j, k, price)[::-1],
        "The noise exemplars are left out.": lambda j, k, price: np.full(j, price),
    },
)
def penalties(speech_count: int, noise_count: int, sparsity: float) -> Array:
    return np.concatenate([np.full(speech_count, sparsity), np.zeros(noise_count)])


@exercise(
    lambda r, n, d, j, k: (*map(r.random, [(n, d), (j, d), (k, d), (n, j), (n, k)]),),
    {
        "The noise is left out of the model, just as in the printed Eq. 5.": (
            lambda x, speech, noise, h, g: x / (h @ speech)
        ),
        "The ratio is frames over model.": lambda x, speech, noise, h, g: (
            (h @ speech + g @ noise) / x
        ),
    },
)
def noisy_ratio(
    frames: Array, speech: Array, noise: Array, activity: Array, noise_activity: Array
) -> Array:
    return frames / (activity @ speech + noise_activity @ noise)


@exercise(
    lambda r, n: (*r.normal(0, r.lognormal(size=(2, 1)), (2, 10 * n)), r.uniform(-10, 20)),
    {
        "That compares mean squares. The exercise asks for variances, so remove the means.": (
            lambda s, n, snr: np.sqrt((s @ s) / (n @ n)) * 10 ** (-snr / 20)
        ),
        "Decibels of power become an amplitude by way of 20, not 10.": (
            lambda speech, noise, snr: noise_gain(speech, noise, 2 * snr)
        ),
        "The sign is wrong: a higher SNR means less noise.": lambda s, n, snr: noise_gain(
            s, n, -snr
        ),
    },
)
def noise_gain(speech: Array, noise: Array, snr_db: float) -> float:
    return speech.std() / noise.std() * 10 ** (-snr_db / 20)


DISCUSSIONS["a door slams"] = """
Nothing in the margins resembles the slam, so speech exemplars must explain it, and the target
says something loud. Lips help a little, as a closed mouth argues against a vowel. Two real cures
are to add exemplars of likely noises to the dictionary beforehand, or to learn a few noise bases
from the input itself with `update_dictionary` while the speech exemplars stay fixed.
"""
