"""Signs that a recording, or a pair of them, will train a poor model. Lesson 13."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vclab.algorithms.alignment import align
from vclab.speech.detection import estimate_snr_db
from vclab.speech.features import Features
from vclab.speech.pairing import LONGEST_SENTENCE_SECONDS, pair_up, sentence_keys
from vclab.speech.recording import Recording
from vclab.support.types import Array

MOST_CLIPPED = 0.002  # of the samples
LEAST_SNR_DB = 15
LEAST_SPEECH_SECONDS = 5.0  # for one speaker in all
STRANGERS = 4
MOST_COST_RATIO = 0.85  # true pairs of the training corpora reach 0.81; false ones start at 0.88


@dataclass(frozen=True)
class Pairing:
    """Two speakers' recordings, matched by sentence."""

    pairs: list[tuple[Features, Features]]
    problems: dict[tuple[Features, Features], str]  # why a pair is of no use
    remarks: list[str]


def clipped_share(recording: Recording) -> float:
    """The share of samples at the extremes, in the recording as it was read from its file."""
    samples = recording.samples
    reach = 0.002 * np.ptp(samples)
    return float(((samples >= samples.max() - reach) | (samples <= samples.min() + reach)).mean())


def clipping_concern(recording: Recording) -> str | None:
    """What to tell the user, if the recording is clipped."""
    if (share := clipped_share(recording)) <= MOST_CLIPPED:
        return None
    return f"{recording.name}: is clipped in {share:.1%} of its samples. Record at a lower level."


def noise_concern(features: Features) -> str | None:
    """What to tell the user, if the recording is noisy."""
    if (ratio := snr_db(features)) >= LEAST_SNR_DB:
        return None
    return (
        f"{features.recording.name}: is only {ratio:.0f} dB above its noise. Find a quieter room."
    )


def shortage(speech: Sequence[Features], speaker: str) -> str | None:
    """What to tell the user, if there is too little speech to train on."""
    if (seconds := speech_seconds(speech)) >= LEAST_SPEECH_SECONDS:
        return None
    return (
        f"{speaker}: has {seconds:.1f} s of usable speech, and training needs "
        f"{LEAST_SPEECH_SECONDS:.0f} s at the very least. Record about twenty sentences."
    )


def snr_db(features: Features) -> float:
    """How far the speech stands above the pauses, in dB."""
    return estimate_snr_db(features.power, features.is_speech)


def speech_seconds(speech: Sequence[Features]) -> float:
    """How long the speaker talks, pauses left out."""
    return sum(float(one.is_speech.sum()) * one.analysis.hop_seconds for one in speech)


def match_speakers(sources: Sequence[Features], targets: Sequence[Features]) -> Pairing:
    """Pair recordings, and find the pairs that seem to hold different words."""
    pairs = pair_up(sources, targets)
    paired = {one for pair in pairs for one in pair}
    # Where a corpus gives word times, they say what was said, and words are paired without names.
    remarks = [
        f"{one.recording.name}: the other speaker has no file of that name or transcript, "
        "so it is not paired."
        for one in (*sources, *targets)
        if one not in paired and not one.recording.words
    ]
    untimed = [pair for pair in pairs if not all(one.recording.words for one in pair)]
    causes = {
        pair: f"hold over {LONGEST_SENTENCE_SECONDS:.0f} s of speech. Split them into sentences."
        for pair in untimed
        if max(speech_seconds([one]) for one in pair) > LONGEST_SENTENCE_SECONDS
    }
    short = [pair for pair in untimed if pair not in causes]
    for pair, ratio in zip(
        short, cost_ratios([p[0] for p in short], [p[1] for p in short]), strict=True
    ):
        if ratio > MOST_COST_RATIO:
            causes[pair] = "seem to hold different words. Check their names, or record one again."
    problems = {
        p: f"{p[0].recording.name} and {p[1].recording.name}: {why}" for p, why in causes.items()
    }
    return Pairing(pairs, problems, remarks)


def cost_ratios(sources: Sequence[Features], targets: Sequence[Features]) -> Array:
    """Each pair's alignment cost, over its cost against other sentences. Near 1 is no match."""
    keys, _ = sentence_keys(*([one.recording for one in side] for side in (sources, targets)))
    if len(set(keys)) < 3:
        return np.zeros(len(sources))
    first, second = _voiceless(sources), _voiceless(targets)

    def cost(i: int, j: int) -> float:
        rows, columns = align(first[i], second[j])
        return np.linalg.norm(first[i][rows] - second[j][columns], axis=1).sum() / (
            len(first[i]) + len(second[j])
        )

    def ratio(i: int) -> float:
        others = [j for j in np.roll(range(len(keys)), -i) if keys[j] != keys[i]][:STRANGERS]
        typical = np.median([(cost(i, other) + cost(other, i)) / 2 for other in others])
        return cost(i, i) / (float(typical) + 1e-9)

    return np.array([ratio(i) for i in range(len(first))])


def _voiceless(speech: Sequence[Features]) -> list[Array]:
    """Every fourth speech frame's c0 … c8, standardised so that little of the voice is left."""
    cepstra = [one.mel_cepstrum[one.is_speech, :9][::4] for one in speech]
    cepstra = [one - one.mean(axis=0) for one in cepstra]
    scale = np.sqrt(np.vstack(cepstra).std(axis=0))
    return [one / scale for one in cepstra]
