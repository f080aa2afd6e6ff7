"""Hearing a room, or music, behind the voice. docs/folders.md has the hit and false-alarm rates."""

import numpy as np
from scipy import ndimage

from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.speech.spectrum import decibels, magnitude_spectrum, mel_bands

BRIEF = Analysis(rate=8000, hop_seconds=0.01, window_seconds=0.02)
FINE = Analysis(rate=8000, hop_seconds=0.02, window_seconds=0.128)
LEAST_FALL_DB = 17  # in 0.1 s. Dry speech falls about 30 dB; in a room of 0.6 s, about 12
MOST_NOTE_BINS = 1.3  # in a frame, on average. One note fills about three


def is_reverberant(recording: Recording) -> bool:
    """Whether sounds die away slowly, and more slowly than they start."""
    power = magnitude_spectrum(recording.resampled(BRIEF.rate).samples, BRIEF) ** 2
    bands = mel_bands(power.astype(float), 12, BRIEF.warping)[:, 1:]
    level, lag = decibels(ndimage.uniform_filter1d(bands, 2, axis=0)), BRIEF.frames_in(0.1)
    loud = level > np.percentile(level, 3, axis=0) + 25  # so that noise does not stop the fall
    change = level[lag:] - level[:-lag]
    falls, rises = -change[loud[:-lag]], change[loud[lag:]]
    if min(len(falls), len(rises)) < 100:
        return False
    return bool(np.percentile(falls, 90) < min(LEAST_FALL_DB, 0.8 * np.percentile(rises, 90)))


def has_music(recording: Recording) -> bool:
    """Whether the quieter half holds notes: narrow peaks that stay put, as a speaker's do not."""
    if recording.seconds < 1.5:  # one long vowel could fill it
        return False
    power = magnitude_spectrum(recording.resampled(FINE.rate).samples, FINE)[:, 10:400] ** 2
    level, total, span = decibels(power), decibels(power.sum(axis=1)), FINE.frames_in(0.24)
    prominence = level - ndimage.uniform_filter1d(level, 15, axis=1)
    notes = ndimage.minimum_filter1d(prominence, span, axis=0) > 5
    notes &= ndimage.morphological_gradient(level, (span, 1)) < 12  # an echo fades faster
    notes &= level > np.percentile(total, 95) - 50
    return bool(notes[total <= np.median(total)].sum(axis=1).mean() > MOST_NOTE_BINS)
