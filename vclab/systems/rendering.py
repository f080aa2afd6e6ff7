"""From converted features to sound: the steps that all systems share."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from vclab.speech import world
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.features import Features, aperiodicity_of, as_recording
from vclab.speech.pitch import PitchStatistics, map_pitch
from vclab.speech.recording import Recording
from vclab.support.types import Array
from vclab.systems.voice import Voice

Strength = Annotated[float, Field(ge=0, le=10)]

NOISY_DB, CLEAN_DB = 15, 25
VOCAL_TRACT_WARPS = np.linspace(-0.16, 0.16, 17)
MOST_PITCH_STRETCH = 1.25  # so that a level tone is not blown up into a wobble


@dataclass(frozen=True)
class Rendering:
    """How a system's features become sound. The defaults change nothing, as in the NMF paper."""

    map_pitch: bool = False
    aperiodicity: Literal["source", "target"] = "source"
    source_detail: Strength = 0.0  # how much of the source's own articulation to mix back in
    global_variance: Strength = 0.0  # 0 leaves the variance alone, 1 restores the target's
    vocoder: Literal["world", "mlsa", "differential"] = "world"


def cleanliness(source: Features) -> float:
    """0 for input that counts as noisy, rising to 1 for input that counts as clean. Lesson 12."""
    return float(np.interp(source.snr_db, [NOISY_DB, CLEAN_DB], [0, 1]))


def with_target_pitch(features: Features, voice: Voice) -> Features:
    """Move the pitch into the target's range. Lesson 03.

    The source's range is measured on this very input, because it shifts from day to day.
    """
    spoken = features.f0 * features.is_speech
    if np.count_nonzero(spoken) < 10:
        return features
    own = PitchStatistics.of([spoken])
    own = replace(own, deviation=max(own.deviation, voice.pitch.deviation / MOST_PITCH_STRETCH))
    return features.with_f0(map_pitch(features.f0, own, voice.pitch))


def with_source_detail(converted: Features, source: Features, share: float) -> Features:
    """Move the timbre a `share` of the way to the source's, less its voice. Lesson 12.

    Where a system has misheard a sound, this brings some of the right one back. The source first
    gets the converted speech's mean, and the vocal-tract length that fits that speech best.
    """
    share *= cleanliness(source)  # or the noise would come back too
    speech, warping = source.is_speech, source.analysis.warping
    timbre, own = converted.mel_cepstrum[:, 1:], source.mel_cepstrum[:, 1:]
    mean = timbre[speech].mean(axis=0)
    own = ndimage.gaussian_filter1d(own - own[speech].mean(axis=0), 1.5, axis=0)
    order = own.shape[1]
    envelopes = to_envelope(np.eye(order + 1)[1:], world.BINS, warping)
    stretches = [to_mel_cepstrum(envelopes, order, warping + d)[:, 1:] for d in VOCAL_TRACT_WARPS]
    best = min(stretches, key=lambda one: np.linalg.norm((own @ one + mean - timbre)[speech]))
    return converted.with_timbre(timbre + share * (own @ best + mean - timbre))


def restore_variance(timbre: Array, is_speech: Array, variance: Array, strength: float) -> Array:
    """Stretch (frames, 24) about its mean, towards the target's global variance. Lesson 07."""
    mean, own = timbre[is_speech].mean(axis=0), timbre[is_speech].var(axis=0)
    stretch = np.clip(np.sqrt(variance / (own + 1e-12)), 1, 2)  # one long vowel varies little
    return mean + (timbre - mean) * stretch**strength


def render(
    converted: Features, source: Features, voice: Voice, rendering: Rendering
) -> tuple[Features, Recording]:
    """A system's features as they are before global variance, and their sound. Lesson 03."""
    if rendering.source_detail:
        converted = with_source_detail(converted, source, rendering.source_detail)
    if rendering.map_pitch:
        converted = with_target_pitch(converted, voice)
    sharp = converted
    if strength := rendering.global_variance:
        timbre = restore_variance(sharp.timbre, sharp.is_speech, voice.timbre_variance, strength)
        sharp = sharp.with_timbre(timbre)
    return converted, as_recording(_samples(sharp, source, voice, rendering), source.recording)


def _samples(wanted: Features, source: Features, voice: Voice, rendering: Rendering) -> Array:
    if rendering.vocoder == "world":
        # WORLD takes the aperiodicity into account in voiced frames only.
        typical = np.broadcast_to(voice.aperiodicity, wanted.envelope.shape)
        shares = typical if rendering.aperiodicity == "target" else aperiodicity_of(source)
        return world.synthesise(wanted.f0, wanted.envelope, shares, wanted.analysis)
    from vclab.speech.mlsa import excitation, mlsa_filter  # numba is slow to import

    if rendering.vocoder == "differential":  # the source's own sound, with its own pitch
        change = wanted.mel_cepstrum - source.mel_cepstrum
        return mlsa_filter(source.samples, change, wanted.analysis)
    return mlsa_filter(excitation(wanted.f0, wanted.analysis), wanted.mel_cepstrum, wanted.analysis)
