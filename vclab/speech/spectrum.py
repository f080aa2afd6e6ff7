"""Short-time magnitude spectra, on the same time grid as WORLD's streams."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from vclab.speech.cepstrum import warp_frequency
from vclab.speech.settings import Analysis
from vclab.support.parallel import chunks
from vclab.support.types import Array


def magnitude_spectrum(samples: Array, analysis: Analysis) -> Array:
    """Samples → (frames, bins). White noise of variance 1 has a mean square of 1. Lesson 01."""
    length, fft_size = analysis.window_samples, 2 * (analysis.spectrum_bins - 1)
    window = np.hanning(length + 1)[:-1]
    window = (window / np.linalg.norm(window)).astype(np.float32)
    padded = np.pad(samples.astype(np.float32), (length // 2, length - length // 2))
    frames = sliding_window_view(padded, length)[:: analysis.hop_samples]
    spectrum = np.empty((len(frames), analysis.spectrum_bins), np.float32)
    for part in chunks(len(frames)):  # a few seconds at a time, to spare memory
        spectrum[part] = np.abs(rfft(frames[part] * window, fft_size))
    return spectrum


def mel_triangles(bins: int, count: int, warping: float) -> Array:
    """Overlapping triangles of height 1, spaced evenly in mel, (bins, count). Lesson 01."""
    positions = warp_frequency(np.linspace(0, np.pi, bins), warping) / np.pi
    distances = np.abs(positions[:, None] * (count + 1) - np.arange(1, count + 1))
    return np.maximum(1 - distances, 0)


def mel_bands(spectrum: Array, count: int, warping: float) -> Array:
    """(frames, bins) → (frames, count): the mean under each mel triangle. Lesson 01."""
    triangles = mel_triangles(spectrum.shape[1], count, warping)
    areas = np.maximum(triangles.sum(axis=0), 1e-12)  # a narrow triangle may miss every bin
    return spectrum @ (triangles / areas).astype(spectrum.dtype)


def decibels(power: Array | float) -> Array:
    """Power → dB, with digital silence held at −120 dB."""
    return 10 * np.log10(np.maximum(power, 1e-12))
