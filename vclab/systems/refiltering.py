"""The default vocoder: the source's own waveform, at a new pitch, through a filter. Lesson 12."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from vclab.speech.cepstrum import to_envelope
from vclab.speech.envelope import BINS, spectral_envelope
from vclab.speech.features import Features
from vclab.speech.filtering import filtered
from vclab.speech.psola import with_pitch
from vclab.speech.recording import Recording
from vclab.support.types import Array
from vclab.systems.source_detail import source_movement
from vclab.systems.voice import fine_cepstrum

HIGHEST_RATE = 48000


def refiltered(
    wanted: Features, source: Features, sound: Recording, ripples: Array | None, passes: int
) -> Array:
    """Give `sound`, which `source` describes, the pitch and the envelope of `wanted`.

    `ripples` are the target's own c0 … c64 for each frame. A second pass mends what the first
    has left, as where noise has hidden the lowest harmonic.
    """
    analysis = source.analysis
    sound = replace(sound, samples=with_pitch(sound, source, wanted.f0))
    f0 = np.where(wanted.f0 > 0, wanted.f0, source.f0) * (source.f0 > 0)
    goal, own = (fine_cepstrum(one.envelope, analysis) for one in (wanted, source))
    # The system gives the outline, and the source the fine ripples on it.
    fine = slice(analysis.cepstrum_order + 1, None)
    goal[:, fine] += source_movement(source, wanted, own[:, 1:])[:, analysis.cepstrum_order :]
    if ripples is not None:
        goal[:, fine] += ndimage.gaussian_filter1d(ripples[:, fine], 4, axis=0)
    power = to_envelope(goal, BINS, analysis.warping).mean(axis=1)
    goal[:, 0] += 0.5 * np.log((wanted.power + 1e-30) / power)  # ripples leave the loudness alone
    for first in range(passes):
        rows, change = slice(first, None, passes), np.zeros_like(goal)  # passes share the frames
        now = spectral_envelope(sound.resampled(analysis.rate).samples, f0, analysis, rows)
        change[rows] = passes * (goal[rows] - fine_cepstrum(now, analysis))
        change = ndimage.gaussian_filter1d(change, 1, axis=0, mode="mirror")
        gains = to_envelope(change / 2, BINS, analysis.warping)
        sound = replace(sound, samples=filtered(sound, gains, analysis))
    return sound.samples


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
