"""The spectral envelope, by CheapTrick (Morise, 2015). Lesson 01.

WORLD's own version takes one frame at a time. This one gives the same for many at once.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from vclab.speech.settings import Analysis
from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

FFT_SIZE = 1024
BINS = FFT_SIZE // 2 + 1
UNVOICED_HZ = 500  # stands in where there is no pitch
RECOVERY = 0.15  # of the contrast that smoothing has cost
LEAST_POWER = 1.2e-16


def spectral_envelope(
    samples: Array, f0: Array, analysis: Analysis, rows: slice = slice(None)
) -> Array:
    """The power envelope, (frames, 513), of a sound whose pitch is known; or some `rows`."""
    is_voiced = f0 > 3 * analysis.rate / (FFT_SIZE - 3)  # three periods must fit into the FFT
    cycles = (np.where(is_voiced, f0, UNVOICED_HZ) / analysis.rate)[rows]  # in each sample
    spare = max(len(f0) * analysis.hop_samples - len(samples), 0)
    padded = np.pad(samples.astype(np.float32), (BINS - 1, BINS + spare), mode="edge")
    frames = sliding_window_view(padded, FFT_SIZE + 1)[:: analysis.hop_samples][: len(f0)][rows]
    result, order = np.empty((len(cycles), BINS), np.float32), np.argsort(cycles)

    def estimate(part: slice) -> None:
        alike = order[part]  # in pitch, so their windows are about equally long
        halves = (1.5 / cycles[alike, None] + 0.5).astype(int)
        own, reach = cycles[alike, None].astype(np.float32), halves.max()
        sounds = frames[alike, BINS - 1 - reach : BINS + reach]
        result[alike] = _liftered(_smoothed(_power(sounds, halves, own), own), own)

    map_threads(estimate, chunks(len(order), 96))
    return result


def _power(sounds: Array, halves: Array, cycles: Array) -> Array:
    """Power spectra under windows of three periods, which see the same wherever the pulses lie."""
    offsets = np.arange(sounds.shape[1], dtype=np.float32) - sounds.shape[1] // 2
    window = (1 + np.cos(np.pi / 1.5 * cycles * offsets)) * (np.abs(offsets) <= halves.astype("f"))
    window /= np.sqrt(np.vecdot(window, window))[:, None]
    means = np.vecdot(sounds, window) / window.sum(axis=1)
    power = np.abs(fft.rfft((sounds - means[:, None]) * window, FFT_SIZE)) ** 2
    # Nothing is known below the pitch, so what lies there is mirrored about half of it.
    mirrored = cycles * FFT_SIZE - np.arange(int(cycles.max() * FFT_SIZE) + 1, dtype=np.float32)
    below = np.maximum(mirrored, 0).astype(int)
    low, high = (np.take_along_axis(power, below + n, 1) for n in (0, 1))
    power[:, : below.shape[1]] += (mirrored >= 0) * (low + (mirrored - below) * (high - low))
    return power


def _smoothed(power: Array, cycles: Array) -> Array:
    """The mean over two thirds of the pitch, which fills the valleys between harmonics."""
    half = cycles * FFT_SIZE / 3  # in bins
    reach = int(half.max() + 0.5)
    weights = np.clip(half + 0.5 - np.abs(np.arange(-reach, reach + 1, dtype=np.float32)), 0, 1)
    around = sliding_window_view(np.pad(power, ((0, 0), (reach, reach)), "reflect"), BINS, axis=1)
    return np.einsum("tn,tnb->tb", weights / (2 * half), around) + np.float32(LEAST_POWER)


def _liftered(power: Array, cycles: Array) -> Array:
    """Take the harmonics' last ripple out of the log spectrum, by way of its cepstrum."""
    angles = np.pi * cycles * np.arange(BINS, dtype=np.float32) + 1e-9
    sines = np.sin(angles)
    lifter = sines / angles * (1 + 4 * RECOVERY * sines**2)
    return np.exp(fft.idct(fft.dct(np.log(power), 1) * lifter, 1))
