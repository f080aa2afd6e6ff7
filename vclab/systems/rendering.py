"""From converted features to sound: the steps that all systems share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import ndimage

from vclab.speech import world
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.detection import cleanliness
from vclab.speech.features import Features, aperiodicity_of, as_recording, synthesise
from vclab.speech.pitch import PitchStatistics, map_pitch
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array

APERIODICITY_FRAMES = 3000
VOCAL_TRACT_WARPS = np.linspace(-0.16, 0.16, 17)
MOST_PITCH_STRETCH = 1.25  # so that a level tone is not blown up into a wobble


@dataclass(frozen=True)
class Rendering:
    """How a system's features become sound. The defaults change nothing, as in the NMF paper."""

    map_pitch: bool = False
    aperiodicity: Literal["source", "target"] = "source"
    source_detail: float = 0.0  # how much of the source's own articulation to mix back in
    global_variance: float = 0.0  # 0 leaves the variance alone, 1 restores the target's
    vocoder: Literal["world", "mlsa", "differential"] = "world"


@dataclass(frozen=True, eq=False)
class Voice:
    """What rendering needs to know about the target speaker."""

    pitch: PitchStatistics
    timbre_variance: Array  # of c1 … c24 within an utterance, (24,)
    aperiodicity: Array  # typical of voiced frames, (513,)

    @classmethod
    def of(cls, targets: Sequence[Features]) -> "Voice":
        pitch = PitchStatistics.of(target.f0 * target.is_speech for target in targets)
        variances = [target.mel_cepstrum[target.is_speech, 1:].var(axis=0) for target in targets]
        enough = np.searchsorted(np.cumsum([len(one) for one in targets]), APERIODICITY_FRAMES) + 1
        shares = np.vstack(map_threads(aperiodicity_of, targets[: int(enough)]))
        periodic = shares[:, 0] < 0.5
        if not periodic.any():
            raise VclabError("The target's first recordings hold no voiced speech. Speak aloud.")
        return cls(pitch, np.mean(variances, axis=0), np.median(shares[periodic], axis=0))


def with_target_pitch(features: Features, voice: Voice) -> Features:
    """Move the pitch into the target's range. Lesson 03.

    The source's range is measured on this very input, because it shifts from day to day.
    """
    spoken = features.f0 * features.is_speech
    if np.count_nonzero(spoken) < 10:
        return features
    own = PitchStatistics.of([spoken])
    own = replace(own, deviation=max(own.deviation, voice.pitch.deviation / MOST_PITCH_STRETCH))
    return replace(features, f0=map_pitch(features.f0, own, voice.pitch))


def with_source_detail(converted: Features, source: Features, share: float) -> Features:
    """Move the timbre a `share` of the way to the source's, less its voice. Lesson 12.

    Where a system has misheard a sound, this brings some of the right one back. The source first
    gets the converted speech's mean, and the vocal-tract length that fits that speech best.
    """
    share *= cleanliness(source.power, source.is_speech)  # or the noise would come back too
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


def render(converted: Features, source: Features, voice: Voice, rendering: Rendering) -> Recording:
    """Synthesise converted features. Lesson 03."""
    if strength := rendering.global_variance:
        timbre = converted.mel_cepstrum[:, 1:]
        timbre = restore_variance(timbre, converted.is_speech, voice.timbre_variance, strength)
        converted = converted.with_timbre(timbre)
    if rendering.vocoder != "world":
        return _filtered(converted, source, differential=rendering.vocoder == "differential")
    if rendering.aperiodicity == "source":
        return synthesise(converted, aperiodicity_of(source))
    # WORLD takes the stream into account in voiced frames only.
    return synthesise(converted, np.broadcast_to(voice.aperiodicity, converted.envelope.shape))


def _filtered(converted: Features, source: Features, *, differential: bool) -> Recording:
    """Through the MLSA filter: pulses and noise, or the source's own sound with its own pitch."""
    from vclab.speech.mlsa import excitation, mlsa_filter  # numba is slow to import

    if differential:
        signal, cepstrum = source.recording.samples, converted.mel_cepstrum - source.mel_cepstrum
    else:
        signal, cepstrum = excitation(converted.f0, converted.analysis), converted.mel_cepstrum
    return as_recording(mlsa_filter(signal, cepstrum, converted.analysis), source.recording)
