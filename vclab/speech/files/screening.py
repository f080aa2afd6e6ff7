"""Signs that a recording, or a pair of them, will train a poor model. Lesson 13."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from vclab.algorithms.alignment import align
from vclab.speech.features import Features
from vclab.speech.files.surroundings import has_music, is_reverberant
from vclab.speech.pairing import LONGEST_SENTENCE_SECONDS, pair_up, sentence_keys
from vclab.speech.recording import Recording
from vclab.support.types import Array

MOST_CLIPPED = 0.002  # of the samples
LEAST_SNR_DB = 15
LEAST_SPEECH_SECONDS = 5.0  # for one speaker in all
HEARD_SECONDS = 60  # of a long recording, to judge its room by
STRANGERS = 4
MOST_COST_RATIO = 0.85  # true pairs lie near 0.6, false ones near 1
OUTLINE_FRAMES = 100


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


def concerns(features: Features) -> list[str]:
    """What to tell the user about the sound behind the voice."""
    found = []
    if features.snr_db < LEAST_SNR_DB:
        found.append(f"is only {features.snr_db:.0f} dB above its noise. Find a quieter room.")
    middle, reach = len(features.samples) // 2, HEARD_SECONDS * features.analysis.rate // 2
    heard = replace(
        features.recording, samples=features.samples[max(middle - reach, 0) :][: 2 * reach]
    )
    if is_reverberant(heard):
        found.append("is reverberant. Move closer to the microphone, or to a softer room.")
    elif has_music(heard):  # a long echo would pass for notes
        found.append("has music or other held tones behind the voice. Record it without them.")
    return [f"{features.recording.name}: {concern}" for concern in found]


def shortage(speech: Sequence[Features], speaker: str) -> str | None:
    """What to tell the user, if there is too little speech to train on."""
    if (seconds := speech_seconds(speech)) >= LEAST_SPEECH_SECONDS:
        return None
    return (
        f"{speaker}: has {seconds:.1f} s of usable speech, and training needs "
        f"{LEAST_SPEECH_SECONDS:.0f} s at the very least. Record about twenty sentences."
    )


def speech_seconds(speech: Sequence[Features]) -> float:
    """How long the speaker talks, pauses left out."""
    return sum(float(one.is_speech.sum()) * one.analysis.hop_seconds for one in speech)


def match_speakers(sources: Sequence[Features], targets: Sequence[Features]) -> Pairing:
    """Pair recordings, and find the pairs that seem to hold different words."""
    pairs = pair_up(sources, targets)
    paired = {*pair for pair in pairs}
    # Where a corpus gives word times, they say what was said, and words are paired without names.
    remarks = [
        f"{one.recording.name}: the other speaker has no file of that name or transcript "
        "that can be used, so it is not paired."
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
    first, second = _outlines(sources), _outlines(targets)

    def cost(i: int, j: int) -> float:
        rows, columns = align(first[i], second[j])
        return np.linalg.norm(first[i][rows] - second[j][columns], axis=1).sum()

    def ratio(i: int) -> float:
        others = [j for j in np.roll(range(len(keys)), -i) if keys[j] != keys[i]][:STRANGERS]
        typical = np.median([(cost(i, other) + cost(other, i)) / 2 for other in others])
        return cost(i, i) / (float(typical) + 1e-9)

    return np.array([ratio(i) for i in range(len(first))])


def _outlines(speech: Sequence[Features]) -> list[Array]:
    """Each sentence's c0 … c5 at one length and spread, so that little of pace or voice is left."""
    outlines = []
    for cepstrum in (one.mel_cepstrum[one.is_speech, :6] for one in speech):
        smooth = ndimage.uniform_filter1d(cepstrum, max(len(cepstrum) // OUTLINE_FRAMES, 1), axis=0)
        frames = np.linspace(0, len(cepstrum) - 1, OUTLINE_FRAMES).round().astype(int)
        outlines.append(smooth[frames] - cepstrum.mean(axis=0))
    return list(outlines / np.sqrt(np.vstack(outlines).std(axis=0)))
