"""What MCD cannot see. Each measure takes features that keep their source's timing."""

import numpy as np

from vclab.evaluation.distortion import frame_distortion
from vclab.speech.features import Features
from vclab.speech.phones import SILENCE
from vclab.speech.spectrum import decibels
from vclab.support.types import Array
from vclab.systems.si.units import CLASSES, PHONES, frame_contexts

Alignment = tuple[Array, Array]  # from `paired_frames`


def frame_phones(features: Features) -> Array:
    """The name of each frame's phone, (frames,), from the recording's phone times."""
    return np.array(PHONES)[frame_contexts(features)[:, 1]]


def distortion_ratios(
    source: Features, converted: Features, target: Features, alignment: Alignment, phones: Array
) -> tuple[float, float]:
    """MCDR (NMF paper Eq. 9) of vowels and of consonants: distance before over distance after."""
    rows, columns = alignment
    before, after = (
        frame_distortion(one.mel_cepstrum[rows], target.mel_cepstrum[columns])
        for one in (source, converted)
    )
    is_vowel = np.isin(phones[rows], CLASSES["vowel"].split())
    is_consonant = ~is_vowel & (phones[rows] != SILENCE)
    vowels, consonants = (
        before[part].mean() / after[part].mean() for part in (is_vowel, is_consonant)
    )
    return float(vowels), float(consonants)


def jump_db(features: Features) -> float:
    """Discontinuity: the mean distortion from one speech frame to the next. Lesson 08."""
    jumps = frame_distortion(features.mel_cepstrum[1:], features.mel_cepstrum[:-1])
    return float(jumps[features.is_speech[1:]].mean())


def variance_ratio(converted: Features, target: Features) -> float:
    """Flatness: the variance of c1 … c24 over the target's, as a geometric mean. Lesson 07."""
    own, wanted = (one.mel_cepstrum[one.is_speech, 1:].var(axis=0) for one in (converted, target))
    return float(np.exp(np.log(own / wanted).mean()))


def f0_error_cents(converted: Features, target: Features, alignment: Alignment) -> float:
    """The root mean square pitch error where both are voiced. A semitone is 100 cents."""
    own, wanted = converted.f0[alignment[0]], target.f0[alignment[1]]
    both = (own > 0) & (wanted > 0)
    return float(np.sqrt(np.mean((1200 * np.log2(own[both] / wanted[both])) ** 2)))


def voicing_error(converted: Features, clean: Features) -> float:
    """The share of speech frames that are voiced in only one of the two. Lesson 12."""
    return float(((converted.f0 > 0) != (clean.f0 > 0))[clean.is_speech].mean())


def gross_pitch_error(converted: Features, reference: Features) -> float:
    """Of the frames that are voiced in both, the share that lie over two semitones apart."""
    both = (converted.f0 > 0) & (reference.f0 > 0) & reference.is_speech
    return float((np.abs(12 * np.log2(converted.f0[both] / reference.f0[both])) > 2).mean())


def pause_level_db(converted: Features, clean: Features) -> float:
    """Residual noise: power where the clean source pauses over power where it speaks. Lesson 12."""
    pauses, speech = converted.power[~clean.is_speech], converted.power[clean.is_speech]
    return float(decibels(pauses.mean() / speech.mean()))
