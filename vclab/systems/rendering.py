"""From converted features to sound: the steps that all systems share."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy import ndimage

from vclab.speech import world
from vclab.speech.features import Features, aperiodicity_of, as_recording
from vclab.speech.pitch import PitchStatistics, map_pitch
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.settings import Share
from vclab.support.types import Array
from vclab.systems.refiltering import HIGHEST_RATE, refiltered
from vclab.systems.source_detail import with_source_detail
from vclab.systems.voice import Voice, log_level
lazy from vclab.speech.mlsa import excitation, mlsa_filter

Strength = Annotated[float, Field(ge=0, le=10)]

NOISY_DB, CLEAN_DB = 15, 25
LOUD_DB, MILD_DB = 5, 20
RIPPLE_GAIN = 3.0  # the mean of several frames has shallower ripples than any one of them
MOST_PITCH_STRETCH = 1.25  # so that a level tone is not blown up into a wobble


@dataclass(frozen=True)
class Rendering:
    """How a system's features become sound. The defaults change nothing, as in the NMF paper."""

    denoise: bool = False  # the input, before the system hears it
    map_pitch: bool = False
    keep_melody: bool = False  # move all pitches by one interval, as a singer would
    semitones: Annotated[float, Field(ge=-24, le=24)] = 0.0  # on top of either
    source_detail: Strength = 0.0  # how much of the source's own articulation to mix back in
    detail_blur_frames: Strength = 1.5
    steady_frames: Annotated[float, Field(ge=0, le=100)] = 0.0  # see `with_source_detail`
    target_detail: Share = 0.0  # how much to take from the target's own frames
    global_variance: Strength = 0.0  # 0 leaves the variance alone, 1 restores the target's
    vocoder: Literal["world", "mlsa", "differential", "refilter"] = "world"
    aperiodicity: Literal["source", "target"] = "source"  # for WORLD
    output_rate: Annotated[int, Field(ge=8000, le=48000)] | None = None  # None: the vocoder's

    def rate_for(self, input_rate: int, analysis: Analysis) -> int:
        """The output's sample rate."""
        own = min(input_rate, HIGHEST_RATE) if self.vocoder == "refilter" else analysis.rate
        return self.output_rate or own


class Original(NamedTuple):
    """What the features that a system heard no longer say about the input."""

    sound: Recording  # the one that they describe, with all of its band
    rate: int
    melody: Array | None = None  # if the input is a piece: the F0 of speech from all over the whole


def cleanliness(source: Features) -> float:
    """0 for input that counts as noisy, rising to 1 for input that counts as clean. Lesson 12."""
    return float(np.interp(source.snr_db, [NOISY_DB, CLEAN_DB], [0, 1]))


def noisiness(source: Features) -> float:
    """1 for input in loud noise, falling to 0 where the denoiser leaves little harm. Lesson 12."""
    return float(np.interp(source.snr_db, [LOUD_DB, MILD_DB], [1, 0]))


def with_target_pitch(
    features: Features, voice: Voice, keep_melody: bool = False, melody: Array | None = None
) -> Features:
    """Move the pitch into the target's range. Lesson 03.

    The source's range is measured on this very input, because it shifts from day to day.
    """
    spoken = features.f0 * features.is_speech if melody is None else melody
    if np.count_nonzero(spoken) < 10:
        return features
    if keep_melody:  # whole semitones keep a song on the same scale
        interval = 12 * (voice.pitch.mean - np.log(spoken[spoken > 0]).mean()) / np.log(2)
        return features.with_f0(features.f0 * 2 ** (round(interval) / 12))
    own = PitchStatistics.of([spoken])
    own = replace(own, deviation=max(own.deviation, voice.pitch.deviation / MOST_PITCH_STRETCH))
    return features.with_f0(map_pitch(features.f0, own, voice.pitch))


def restore_variance(timbre: Array, is_speech: Array, variance: Array, strength: float) -> Array:
    """Stretch (frames, 24) about its mean, towards the target's global variance. Lesson 07."""
    mean, own = timbre[is_speech].mean(axis=0), timbre[is_speech].var(axis=0)
    stretch = np.clip(np.sqrt(variance / (own + 1e-12)), 1, 2)  # one long vowel varies little
    return mean + (timbre - mean) * stretch**strength


def with_level(features: Features, level: Array, share: float) -> Features:
    """Move the speech frames a `share` of the way to a `log_level`, at the same mean power."""
    speech, power = features.is_speech, features.power
    change = np.clip(share * (level - log_level(features)), -3, 3) * speech
    moved = power * np.exp(ndimage.gaussian_filter1d(change, 2))
    return features.with_power(moved * power[speech].mean() / moved[speech].mean())


def render(
    converted: Features,
    source: Features,
    voice: Voice,
    rendering: Rendering,
    original: Original | None = None,
) -> tuple[Features, Recording]:
    """A system's features as they are before global variance, and their sound. Lesson 03."""
    heard = original or Original(source.recording, source.analysis.rate)
    noisy = noisiness(source)
    # Noise that is still in the source would come back with its detail.
    share = rendering.source_detail * (1 - noisy if rendering.denoise else cleanliness(source))
    if (steady := rendering.steady_frames * noisy) or share:
        converted = with_source_detail(
            converted, source, share, rendering.detail_blur_frames, steady
        )
    if rendering.map_pitch:
        converted = with_target_pitch(converted, voice, rendering.keep_melody, heard.melody)
    sharp = converted = converted.with_f0(converted.f0 * 2 ** (rendering.semitones / 12))
    if strength := rendering.global_variance:
        timbre = restore_variance(sharp.timbre, sharp.is_speech, voice.timbre_variance, strength)
        sharp = sharp.with_timbre(timbre)
    ripples = None
    if rendering.target_detail and voice.frames is not None:
        alike = voice.frames_like(sharp.timbre)
        sharp = with_level(sharp, alike[:, 0], rendering.target_detail / 2)
        ripples = rendering.target_detail * noisy * RIPPLE_GAIN * alike
    if rendering.vocoder == "refilter":
        samples = refiltered(sharp, source, heard.sound, ripples, passes=1 + round(noisy))
        sound = replace(heard.sound, samples=samples)
    else:
        samples = _samples(sharp, source, voice, rendering)[: len(source.samples)]
        sound = replace(source.recording, samples=samples)
    sound = sound.resampled(rendering.rate_for(heard.rate, source.analysis))
    return converted, replace(as_recording(sound.samples, sound), video=source.recording.video)


def _samples(wanted: Features, source: Features, voice: Voice, rendering: Rendering) -> Array:
    if rendering.vocoder == "world":
        # WORLD takes the aperiodicity into account in voiced frames only.
        typical = np.broadcast_to(voice.aperiodicity, wanted.envelope.shape)
        shares = typical if rendering.aperiodicity == "target" else aperiodicity_of(source)
        return world.synthesise(wanted.f0, wanted.envelope, shares, wanted.analysis)
    if rendering.vocoder == "differential":  # the source's own sound, with its own pitch
        change = wanted.mel_cepstrum - source.mel_cepstrum
        return mlsa_filter(source.samples, change, wanted.analysis)
    return mlsa_filter(excitation(wanted.f0, wanted.analysis), wanted.mel_cepstrum, wanted.analysis)
