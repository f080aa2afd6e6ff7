"""Telling speech from pauses, with thresholds taken from the recording itself."""

import numpy as np
from scipy import ndimage

from vclab.speech.settings import Analysis
from vclab.speech.spectrum import decibels, mel_bands
from vclab.support.types import Array

SPEECH_RANGE_DB = 35.0  # from the loudest vowels down to the weakest consonants
CLOSURE_SECONDS = 0.12  # a shorter gap is part of a word, as in the middle of "sixty"
CLICK_SECONDS = 0.05
GUARD_SECONDS = 0.15
LEAST_PAUSE_FRAMES = 60


def detect_speech(spectrum: Array, analysis: Analysis, range_db: float | None = None) -> Array:
    """Magnitude spectra (frames, bins) → True where someone speaks, (frames,). Lesson 05.

    Speech is what stands out from the noise floor. Given `range_db`, it is instead whatever
    comes within that many decibels of the loudest frames.
    """
    bands = mel_bands(spectrum**2, 16, analysis.warping)
    level_db = decibels(ndimage.uniform_filter1d(bands.mean(axis=1), analysis.frames_in(0.025)))
    peak_db = np.percentile(level_db, 99)
    speech = level_db > peak_db - (range_db or SPEECH_RANGE_DB)
    if range_db is None:
        audible = level_db > peak_db - 80  # digital silence says nothing about the room
        speech &= _stands_out(bands, audible, analysis)

    speech = ndimage.grey_opening(speech, analysis.frames_in(CLICK_SECONDS) | 1)
    gap = analysis.frames_in(CLOSURE_SECONDS) | 1
    return ndimage.grey_closing(np.pad(speech, gap), gap)[gap:-gap]


def clear_of_speech(is_speech: Array, analysis: Analysis) -> Array:
    """The margins and long pauses, (frames,), less a guard for word edges that noise hides."""
    return ~ndimage.maximum_filter1d(is_speech, 2 * analysis.frames_in(GUARD_SECONDS) + 1)


def estimate_snr_db(power: Array, is_speech: Array) -> float:
    """Speech power over pause power in dB, from each frame's power, (frames,). Lesson 12."""
    if not is_speech.any():
        return -np.inf
    power = power / power[is_speech].mean()
    audible = power > 1e-8  # digital silence says nothing about the room
    if (pauses := audible & ~is_speech).sum() >= LEAST_PAUSE_FRAMES:
        noise = np.median(power[pauses])
    else:  # in a trimmed recording, what is not speech is only its faint edges
        noise = np.percentile(ndimage.uniform_filter1d(power[audible], 5), 2)
    return float(decibels(1 - noise) - decibels(noise))


def _stands_out(bands: Array, audible: Array, analysis: Analysis) -> Array:
    bands = ndimage.uniform_filter1d(bands.astype(float), analysis.frames_in(0.05), axis=0)
    level_db = decibels(bands.mean(axis=1))
    lowest_db, quartile_db = np.percentile(level_db[audible], [3, 25])
    quietest = audible & (level_db <= min(lowest_db + 6, quartile_db))
    # Dividing by the quietest frames makes noise of any colour equally flat.
    excess = bands / (bands[quietest].mean(axis=0) + 1e-14)
    excess_db = decibels(np.sqrt((excess**2).mean(axis=1)))
    return excess_db > np.clip(0.17 * np.percentile(excess_db[audible], 99), 2, 6)
