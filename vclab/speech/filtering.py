"""Filtering a recording by gains that change from frame to frame. Lesson 12."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.parallel import chunks
from vclab.support.types import Array


def filtered(sound: Recording, gains: Array, analysis: Analysis) -> Array:
    """Multiply each frame's spectrum by magnitudes (frames, bins), leaving its phases alone.

    Whatever lies above the analysis's band gets the gain from just below its top.
    """
    rate = -(-sound.rate // 8000) * 8000  # so that frames and bins still line up
    samples, scale = sound.resampled(rate).samples, rate / analysis.rate
    hop, size = round(scale * analysis.hop_samples), round(scale * 2 * (gains.shape[1] - 1))
    top = round(0.9 * gains.shape[1]) if scale > 1 else size // 2 + 1
    lead = size // 2 - hop  # room for the filter to ring on both sides of a frame
    frames = sliding_window_view(np.pad(samples, (hop, 2 * hop)), 2 * hop)[::hop]
    window = np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    total = np.zeros((len(frames) + size // hop + 1, hop), np.float32)
    for part in chunks(len(frames), 1000):
        response = gains.take(range(part.start, part.stop), axis=0, mode="clip")[:, :top]
        response = np.pad(response, ((0, 0), (0, size // 2 + 1 - top)), mode="edge")
        pieces = fft.irfft(
            fft.rfft(np.pad(frames[part] * window, ((0, 0), (lead, 0))), size) * response
        )
        pieces = np.pad(pieces, ((0, 0), (0, -size % hop))).reshape(len(pieces), -1, hop)
        for offset in range(pieces.shape[1]):
            total[part.start + offset : part.stop + offset] += pieces[:, offset]
    result = Recording(total.ravel()[lead + hop :][: len(samples)], rate).resampled(sound.rate)
    return np.resize(result.samples, len(sound.samples))
