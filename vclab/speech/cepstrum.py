"""Mel-cepstra: a log envelope written as a short sum of cosines on a warped frequency axis."""

import numpy as np

from vclab.support.types import Array


def warp_frequency(radians: Array, warping: float) -> Array:
    """Stretch the low end of the axis from 0 to π, as the ear does. Lesson 01."""
    return radians + 2 * np.arctan2(warping * np.sin(radians), 1 - warping * np.cos(radians))


def to_mel_cepstrum(envelope: Array, order: int, warping: float) -> Array:
    """Power envelope (frames, bins) → c0 … c_order, (frames, order + 1). Lesson 01."""
    radians = np.linspace(0, np.pi, envelope.shape[-1])
    cosines = np.cos(np.outer(warp_frequency(radians, warping), np.arange(order + 1)))
    # A cosine transform, with each bin weighted by its width on the warped axis.
    widths = (1 - warping**2) / (1 - 2 * warping * np.cos(radians) + warping**2)
    widths[[0, -1]] /= 2
    transform = (cosines * widths[:, None] / widths.sum()).astype(envelope.dtype)
    cepstrum = (np.log(envelope) @ transform).astype(np.float64)
    cepstrum[..., 0] /= 2
    return cepstrum


def to_envelope(mel_cepstrum: Array, bins: int, warping: float) -> Array:
    """Mel-cepstra (frames, order + 1) → power envelope (frames, bins). Lesson 01."""
    warped = warp_frequency(np.linspace(0, np.pi, bins), warping)
    cosines = np.cos(np.outer(np.arange(mel_cepstrum.shape[-1]), warped))
    return np.exp(mel_cepstrum @ (2 * cosines).astype(mel_cepstrum.dtype))
