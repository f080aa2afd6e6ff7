"""What MCD cannot see. Each measure takes features that keep their source's timing."""

import numpy as np

from vclab.evaluation.distortion import frame_distortion, mean_distortion
from vclab.speech.features import Features
from vclab.speech.phones import SILENCE
from vclab.support.types import Array
from vclab.systems.si.units import CLASSES, PHONES, frame_contexts

type Alignment = tuple[Array, Array]  # from `paired_frames`


def frame_phones(features: Features) -> Array:
    """The name of each frame's phone, (frames,), from the recording's phone times."""
    return np.array(PHONES)[frame_contexts(features)[:, 1]]


def phone_accuracy(heard: Array, speech: Features) -> float:
    """The percentage of spoken frames whose phone is the one `heard`, (frames,)."""
    said = frame_phones(speech)
    return 100 * float((heard == said)[said != SILENCE].mean())


def distortion_ratios(
    source: Features, converted: Features, target: Features, alignment: Alignment, phones: Array
) -> tuple[float, float]:
    """MCDR (NMF paper Eq. 9) of vowels and of consonants: distance before over distance after."""
    rows, columns = alignment

    def ratio(part: Array) -> float:
        if not part.any():
            return np.nan
        pairs = rows[part], columns[part]
        return mean_distortion(source, target, pairs) / mean_distortion(converted, target, pairs)

    is_vowel = np.isin(phones[rows], CLASSES["vowel"].split())
    return ratio(is_vowel), ratio(~is_vowel & (phones[rows] != SILENCE))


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
    cents = 1200 * np.log2(own[both] / wanted[both])
    return float(np.sqrt(np.mean(cents**2))) if both.any() else np.nan


def voicing_error(converted: Features, target: Features, alignment: Alignment) -> float:
    """The share of paired frames that are voiced in only one of the two. Lesson 14."""
    return float(((converted.f0[alignment[0]] > 0) != (target.f0[alignment[1]] > 0)).mean())
