"""Signs that a recording, or a pair of them, will train a poor model. Lesson 13."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vclab.algorithms.alignment import align
from vclab.speech.detection import estimate_snr_db
from vclab.speech.features import Features
from vclab.speech.pairing import partner_key
from vclab.speech.recording import Recording
from vclab.support.types import Array

MOST_CLIPPED = 0.002  # of the samples
LEAST_SNR_DB = 15
LEAST_SPEECH_SECONDS = 5.0  # for one speaker in all
LONGEST_SENTENCE_SECONDS = 60.0  # DTW takes memory in proportion to its square
STRANGERS = 4
MOST_COST_RATIO = 0.85  # true pairs of the training corpora reach 0.81; false ones start at 0.88


@dataclass(frozen=True)
class Pairing:
    """Two speakers' recordings, matched by name."""

    pairs: list[tuple[Features, Features]]
    unmatched: list[Features]
    problems: dict[str, str]  # by `partner_key`: why a pair is of no use


def clipped_share(recording: Recording) -> float:
    """The share of samples at the extremes, in the recording as it was read from its file."""
    samples = recording.samples
    reach = 0.002 * np.ptp(samples)
    return float(((samples >= samples.max() - reach) | (samples <= samples.min() + reach)).mean())


def snr_db(features: Features) -> float:
    """How far the speech stands above the pauses, in dB."""
    return estimate_snr_db(features.power, features.is_speech)


def speech_seconds(speech: Sequence[Features]) -> float:
    return sum(float(one.is_speech.sum()) * one.analysis.hop_seconds for one in speech)


def match_speakers(sources: Sequence[Features], targets: Sequence[Features]) -> Pairing:
    """Pair recordings by name, and find the pairs that seem to hold different words."""
    first, second = (
        {partner_key(one.recording.name): one for one in x} for x in (sources, targets)
    )
    unmatched = [
        one
        for own, other in ((first, second), (second, first))
        for key, one in own.items()
        if key not in other
    ]
    keys = [key for key in first if key in second]
    too_long = [
        k
        for k in keys
        if max(speech_seconds([x[k]]) for x in (first, second)) > LONGEST_SENTENCE_SECONDS
    ]
    problems = dict.fromkeys(
        too_long, f"holds over {LONGEST_SENTENCE_SECONDS:.0f} s of speech. Split it into sentences"
    )
    usable = [key for key in keys if key not in problems]
    ratios = cost_ratios([first[key] for key in usable], [second[key] for key in usable])
    for key, ratio in zip(usable, ratios, strict=True):
        # Word times, where a corpus gives them, already say what was said.
        if ratio > MOST_COST_RATIO and not (
            first[key].recording.words and second[key].recording.words
        ):
            problems[key] = "the two speakers seem to say different words. Check the file names"
    return Pairing([(first[key], second[key]) for key in keys], unmatched, problems)


def cost_ratios(sources: Sequence[Features], targets: Sequence[Features]) -> Array:
    """Each pair's alignment cost, over its cost against other sentences. Near 1 is no match."""
    if len(sources) < 3:
        return np.zeros(len(sources))
    first, second = _voiceless(sources), _voiceless(targets)

    def cost(i: int, j: int) -> float:
        rows, columns = align(first[i], second[j])
        return np.linalg.norm(first[i][rows] - second[j][columns], axis=1).sum() / (
            len(first[i]) + len(second[j])
        )

    def ratio(i: int) -> float:
        others = [(i + step) % len(first) for step in range(1, min(STRANGERS + 1, len(first)))]
        typical = np.median([(cost(i, other) + cost(other, i)) / 2 for other in others])
        return cost(i, i) / (float(typical) + 1e-9)

    return np.array([ratio(i) for i in range(len(first))])


def _voiceless(speech: Sequence[Features]) -> list[Array]:
    """Every fourth speech frame's c0 … c8, standardised so that little of the voice is left."""
    cepstra = [one.mel_cepstrum[one.is_speech, :9][::4] for one in speech]
    cepstra = [one - one.mean(axis=0) for one in cepstra]
    scale = np.sqrt(np.vstack(cepstra).std(axis=0))
    return [one / scale for one in cepstra]
