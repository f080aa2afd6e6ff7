"""Mel-cepstra: a log envelope written as a short sum of cosines on a warped frequency axis."""

import functools

import numpy as np

from vclab.support.types import Array


def warp_frequency(radians: Array, warping: float) -> Array:
    """Stretch the low end of the axis from 0 to π, as the ear does. Lesson 01."""
    return radians + 2 * np.arctan2(warping * np.sin(radians), 1 - warping * np.cos(radians))


def to_mel_cepstrum(envelope: Array, order: int, warping: float) -> Array:
    """Power envelope (frames, bins) → c0 … c_order, (frames, order + 1). Lesson 01."""
    radians = np.linspace(0, np.pi, envelope.shape[-1])
    # A cosine transform, with each bin weighted by its width on the warped axis.
    widths = (1 - warping**2) / (1 - 2 * warping * np.cos(radians) + warping**2)
    widths[[0, -1]] /= 2
    transform = warped_cosines(order + 1, len(radians), warping) * (widths / widths.sum())
    cepstrum = (np.log(envelope) @ transform.T.astype(envelope.dtype)).astype(np.float64)
    cepstrum[..., 0] /= 2
    return cepstrum


def to_envelope(mel_cepstrum: Array, bins: int, warping: float) -> Array:
    """Mel-cepstra (frames, order + 1) → power envelope (frames, bins). Lesson 01."""
    cosines = warped_cosines(mel_cepstrum.shape[-1], bins, warping)  # cos(m · warped frequency)
    return np.exp(mel_cepstrum @ (2 * cosines).astype(mel_cepstrum.dtype))


@functools.lru_cache
def warped_cosines(count: int, bins: int, warping: float) -> Array:
    """Row m makes m half turns along the warped frequency axis, (count, bins)."""
    return np.cos(np.outer(np.arange(count), warp_frequency(np.linspace(0, np.pi, bins), warping)))
