"""The default vocoder: the source's own waveform, at a new pitch, through a filter. Lesson 12."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from vclab.speech import world
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.features import Features
from vclab.speech.filtering import filtered
from vclab.speech.psola import with_pitch
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.parallel import chunks
from vclab.support.types import Array
from vclab.systems.source_detail import source_movement

FINE_ORDER = 64  # 24 coefficients blur the formants
HIGHEST_RATE = 48000


def refiltered(wanted: Features, source: Features, sound: Recording) -> Array:
    """Give `sound`, which `source` describes, the pitch and the envelope of `wanted`."""
    analysis = source.analysis
    shifted = replace(sound, samples=with_pitch(sound, source, wanted.f0))
    f0 = np.where(wanted.f0 > 0, wanted.f0, source.f0) * (source.f0 > 0)
    now = _cepstra(world.envelope(shifted.resampled(analysis.rate).samples, f0, analysis), analysis)
    goal, own = _cepstra(wanted.envelope, analysis), _cepstra(source.envelope, analysis)
    # The system gives the outline, and the source the fine ripples on it.
    fine = slice(analysis.cepstrum_order, None)
    goal[:, 1:][:, fine] += source_movement(source, wanted, own[:, 1:])[:, fine]
    for part in chunks(len(goal)):  # the ripples must not change the loudness
        power = to_envelope(goal[part], world.BINS, analysis.warping).mean(axis=1)
        goal[part, 0] += 0.5 * np.log((wanted.envelope[part].mean(axis=1) + 1e-30) / power)
    change = ndimage.gaussian_filter1d(goal - now, 1, axis=0)
    return filtered(shifted, to_envelope(change / 2, world.BINS, analysis.warping), analysis)


def at_full_band(source: Features, original: Recording) -> Recording:
    """The analysed sound, which has been cleaned, with the top of the original put back."""
    if original.rate <= source.analysis.rate:
        return source.recording
    original = original.resampled(min(original.rate, HIGHEST_RATE))
    low = np.resize(original.resampled(source.analysis.rate).samples, len(source.samples))
    cleaning = Recording(source.samples - low, source.analysis.rate).resampled(original.rate)
    return replace(
        original, samples=original.samples + np.resize(cleaning.samples, len(original.samples))
    )


def _cepstra(envelope: Array, analysis: Analysis) -> Array:
    order, parts = max(FINE_ORDER, analysis.cepstrum_order), chunks(len(envelope))
    rows = [to_mel_cepstrum(envelope[part] + 1e-30, order, analysis.warping) for part in parts]
    return np.vstack(rows, dtype=np.float32)
