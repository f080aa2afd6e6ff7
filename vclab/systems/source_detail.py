"""What the source's own speech can lend a conversion, once its voice is taken out. Lesson 12."""

import functools

import numpy as np
from scipy import ndimage

from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.envelope import BINS
from vclab.speech.features import Features
from vclab.support.types import Array

VOCAL_TRACT_WARPS = np.linspace(-0.16, 0.16, 17)


def source_movement(source: Features, converted: Features, cepstra: Array) -> Array:
    """The source's c1 … cn (frames, n) less their mean, at the conversion's vocal-tract length."""
    speech, warping = source.is_speech, source.analysis.warping
    own, wanted = (one[speech] - one[speech].mean(axis=0) for one in (cepstra, converted.timbre))
    order = wanted.shape[1]
    best = min(
        VOCAL_TRACT_WARPS,
        key=lambda warp: np.linalg.norm(own[:, :order] @ _stretch(order, warping, warp) - wanted),
    )
    return (cepstra - cepstra[speech].mean(axis=0)) @ _stretch(cepstra.shape[1], warping, best)


def with_source_detail(
    converted: Features,
    source: Features,
    share: float,
    blur_frames: float = 0,
    steady_frames: float = 0,
) -> Features:
    """Move the timbre a `share` of the way to the source's, less its voice.

    Where a system has misheard a sound, this brings some of the right one back. With
    `steady_frames`, all that changes faster than that comes from the source too.
    """
    own = source_movement(source, converted, _blurred(source.timbre, blur_frames))
    own += converted.timbre[source.is_speech].mean(axis=0)
    change = _blurred(converted.timbre - own, steady_frames)
    return converted.with_timbre(own + (1 - share) * change)


def _blurred(values: Array, frames: float) -> Array:
    return ndimage.gaussian_filter1d(values, frames, axis=0) if frames > 0.01 else values


@functools.cache
def _stretch(order: int, warping: float, warp: float) -> Array:
    """A longer or shorter vocal tract is a linear map of c1 … c_order."""
    envelopes = to_envelope(np.eye(order + 1)[1:], BINS, warping)
    return to_mel_cepstrum(envelopes, order, warping + warp)[:, 1:]
