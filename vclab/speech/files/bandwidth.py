"""Guessing the top of the spectrum for speech recorded at under 16 kHz.

A system trained on wide-band speech has never seen an empty top octave, and would take it for a
sound. So the missing band is filled with noise, shaped by a regression from the band that is there.
"""

import functools
from pathlib import Path

import numpy as np

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.gmm import Mixture
from vclab.algorithms.regression import Regression
from vclab.speech import world
from vclab.speech.envelope import BINS
from vclab.speech.settings import Analysis
from vclab.speech.spectrum import magnitude_spectrum, mel_bands, mel_triangles
from vclab.support.types import Array

MIXTURE = Path(__file__).with_name("bandwidth.npz")  # by data_scripts/make_bandwidth_model.py
WIDE = Analysis()
BANDS, LOW_BANDS = 28, 20  # the low ones end below 3.7 kHz
NEIGHBOUR_STEP = 6
USABLE_SHARE = 0.93  # of the band: resampling weakens the rest


def band_levels(samples: Array) -> tuple[Array, Array, float]:
    """Log powers of the low bands with context (frames, 60) and the high ones (frames, 8).

    Both are relative to the level of the speech, which comes third.
    """
    spectrum = magnitude_spectrum(samples, WIDE)
    powers = mel_bands(spectrum**2, BANDS, WIDE.warping)
    low = powers[:, :LOW_BANDS].mean(axis=1)
    level = float(np.percentile(low, 95)) + 1e-20
    logs = np.log(powers / level + 1e-7)
    return stack_neighbours(logs[:, :LOW_BANDS], 1, NEIGHBOUR_STEP), logs[:, LOW_BANDS:], level


def widened(samples: Array, recorded_rate: int) -> Array:
    """Samples at 16 kHz, with the band filled in that their first rate could not hold."""
    low, _, level = band_levels(samples)
    high = _regression().predict(low)[0].clip(max=3).astype(np.float32)
    triangles = mel_triangles(BINS, BANDS, WIDE.warping)[:, LOW_BANDS:].astype(np.float32)
    envelope = (level * np.exp(high)) @ triangles.T
    envelope[:, : round(USABLE_SHARE * BINS * recorded_rate / WIDE.rate)] = 0
    noise = world.synthesise(
        np.zeros(len(low)), envelope, np.broadcast_to(1.0, envelope.shape), WIDE
    )
    return (samples + noise[: len(samples)]).astype(np.float32)


@functools.cache
def _regression() -> Regression:
    with np.load(MIXTURE) as stored:
        joint = Mixture(
            *(stored[name].astype(float) for name in ("weights", "means", "covariances"))
        )
    return Regression.from_joint(joint, 3 * LOW_BANDS)
