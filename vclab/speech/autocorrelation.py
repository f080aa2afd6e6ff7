"""Pitch in noise, by autocorrelation. DIO needs the lowest harmonic, which noise often hides."""

import numpy as np
from scipy import fft, ndimage

from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.speech.spectrum import magnitude_spectrum
from vclab.support.types import Array

WINDOW_SECONDS = 0.05
STEP = 0.015  # between the pitches that are tried, in log F0
JUMP_COST = 6  # for each unit of log F0
OCTAVE_BONUS = 0.03  # whatever repeats after one period also repeats after two
VOICED = 0.4  # the correlation that counts as a pitch


def pitch_in_noise(sound: Recording, analysis: Analysis, range_hz: tuple[float, float]) -> Array:
    """F0 in Hz, (frames,): the smooth path along which the sound best repeats itself. Lesson 12."""
    narrow = Analysis(8000, analysis.hop_seconds, WINDOW_SECONDS)
    power = magnitude_spectrum(sound.resampled(narrow.rate).samples, narrow)[:, :128] ** 2
    pitches = np.exp(np.arange(np.log(range_hz[0]), np.log(range_hz[1]), STEP))
    # An autocorrelation is the cosine transform of a power spectrum. Here, of the lowest 2 kHz.
    hertz, lags = fft.rfftfreq(512, 1 / narrow.rate)[:128], 1 / pitches / WINDOW_SECONDS
    turns = 2 * np.pi * lags
    of_window = (1 - lags) * (2 + np.cos(turns)) / 3 + np.sin(turns) / (2 * np.pi)  # Boersma, 1993
    energy = power.sum(axis=1) + 1e-20
    scores = power @ np.cos(2 * np.pi * np.outer(hertz, 1 / pitches)) / energy[:, None] / of_window
    scores += OCTAVE_BONUS * np.log2(pitches / pitches[0])

    loudness = energy / ndimage.maximum_filter1d(energy, narrow.frames_in(3))
    path = _best_path(scores * np.minimum(4 * loudness, 1)[:, None] ** 0.25)
    strength = scores[np.arange(len(path)), path] * np.sqrt(np.minimum(150 * loudness, 1))
    f0 = np.exp(ndimage.gaussian_filter1d(np.log(pitches[path]), 1))
    f0 *= ndimage.uniform_filter1d(strength, 5) > VOICED
    return np.resize(f0, analysis.frame_count(len(sound.samples)))


def _best_path(scores: Array) -> Array:
    """The Viterbi algorithm: one column for each row of (frames, pitches), with few jumps."""
    columns = np.arange(scores.shape[1])
    costs = JUMP_COST * STEP * np.abs(columns[:, None] - columns)
    totals, came_from = np.zeros(len(columns)), np.empty(scores.shape, np.int16)
    for frame, row in enumerate(scores):
        arrivals = totals - costs
        came_from[frame] = arrivals.argmax(axis=1)
        totals = arrivals[columns, came_from[frame]] + row
    path = [totals.argmax()]
    for choices in came_from[:0:-1]:
        path.append(choices[path[-1]])
    return np.array(path[::-1])
