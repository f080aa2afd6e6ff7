"""Finding the recordings, and then the frames, in which two speakers say the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations, takewhile
from pathlib import PurePath
from typing import Protocol
from unicodedata import category, normalize

import numpy as np
lazy from scipy.cluster.hierarchy import DisjointSet

from vclab.algorithms.alignment import align
from vclab.speech.features import Features, check_has_speech
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.types import Array

LONGEST_SENTENCE_SECONDS = 40.0  # of speech: DTW takes memory in proportion to its square
# The end of a take's name. "_take2" or a time stamp is sure to be one; "_2" or " (2)" may be.
TAKE = re.compile(r"[ _-]+(?:(?P<sure>take[ _-]?\d+|\d{10,})|\d+|\(\d+\)|copy)$")
HOW_TO_PAIR = (
    "Give both speakers' recordings of a sentence the same name, or the same transcript. "
    "Recordings with neither pair by position, if both speakers have equally many."
)


class Labelled(Protocol):
    """An `Utterance` or a `Recording`."""

    @property
    def name(self) -> str: ...
    @property
    def text(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Stretch:
    """The same word or sentence in two recordings. Lesson 03."""

    source: Features
    target: Features
    source_frames: Array
    target_frames: Array

    def aligned(self, source_cepstrum: Array | None = None) -> Stretch:
        """Pair the frames one to one, by DTW on c1 and up. Loudness, c0, takes no part.

        `source_cepstrum` stands in for the source's own, to align again after a first conversion.
        """
        source = self.source.mel_cepstrum if source_cepstrum is None else source_cepstrum
        rows, columns = align(
            source[self.source_frames, 1:], self.target.mel_cepstrum[self.target_frames, 1:]
        )
        return Stretch(
            self.source, self.target, self.source_frames[rows], self.target_frames[columns]
        )


def partner_key(file_name: str) -> str:
    """What two speakers' files of one sentence share: the name, less its extension and case."""
    return normalize("NFC", PurePath(file_name).stem).casefold()


def telling_names(speech: Sequence[Labelled]) -> list[str]:
    """One speaker's names. Where they tell nothing, the position stands in: `recording 3 of 20`."""
    all_alike = len(speech) > 1 and len({partner_key(one.name) for one in speech}) == 1
    names = [one.name for one in speech]
    unnamed = [i for i, name in enumerate(names) if all_alike or name in ("", Recording.name)]
    for position, i in enumerate(unnamed, start=1):
        names[i] = f"recording {position} of {len(unnamed)}"
    return names


def sentence_keys(*speakers: Sequence[Labelled]) -> list[list[str]]:
    """For each recording, a key that all readings and takes of its sentence share."""
    labels = [_labels(speech) for speech in speakers]
    sentences = DisjointSet([*speaker for speaker in labels])
    readers = Counter(text for speaker in labels for text in {text for _, text in speaker})
    originals = _originals({name for name, _ in sentences})
    namesakes, first_with = defaultdict(list), dict[str, tuple[str, str]]()
    for name, text in sentences:
        for known_as in {name, originals.get(name, name)}:
            namesakes[known_as].append((name, text))
        if text:
            sentences.merge(first_with.setdefault(text, (name, text)), (name, text))
    for group in namesakes.values():
        for one, other in combinations(group, 2):
            # Two people may number the same sentences differently. Then the transcripts know best.
            texts = one[1], other[1]
            unlike = SequenceMatcher(None, one[1][:150], other[1][:150]).ratio() < 0.8  # it is slow
            if not all(texts) or unlike + sum(readers[text] > 1 for text in texts) < 2:
                sentences.merge(one, other)
    return [[" ".join(min(sentences.subset(one))).strip() for one in speaker] for speaker in labels]


def paired_indices(
    sources: Sequence[Labelled], targets: Sequence[Labelled]
) -> list[tuple[int, int]]:
    """Each take with one of the other speaker's: its namesake, or else the least used so far."""
    keys, labels = sentence_keys(sources, targets), (_labels(sources), _labels(targets))
    takes = defaultdict(list)
    for side in (0, 1):
        for i, key in enumerate(keys[side]):
            takes[side, key].append(i)
    pairs, uses = [], Counter[tuple[int, int]]()
    for side, other in ((1, 0), (0, 1)):
        for i, key in enumerate(keys[side]):
            if takes[other, key] and not uses[side, i]:
                name = labels[side][i][0]
                *_, j = min(
                    (labels[other][j][0] != name, uses[other, j], j) for j in takes[other, key]
                )
                uses.update([(side, i), (other, j)])
                pairs.append((j, i) if side else (i, j))
    return pairs


def pair_up(
    sources: Sequence[Features], targets: Sequence[Features]
) -> list[tuple[Features, Features]]:
    """The two speakers' readings of each sentence that they share. Every take is in a pair."""
    indices = paired_indices(*([one.recording for one in side] for side in (sources, targets)))
    return [(sources[i], targets[j]) for i, j in indices]


def shared_stretches(source: Features, target: Features) -> list[Stretch]:
    """What two readings share: their opening words where word times are known, else all speech."""
    if source.recording.words and target.recording.words:
        words = zip(source.recording.words, target.recording.words, strict=False)
        return [
            Stretch(source, target, source.frames_of(first), target.frames_of(second))
            for first, second in takewhile(lambda pair: pair[0].label == pair[1].label, words)
        ]
    speech = [np.flatnonzero(check_has_speech(one).is_speech) for one in (source, target)]
    if max(map(len, speech)) * source.analysis.hop_seconds > LONGEST_SENTENCE_SECONDS:
        raise VclabError(
            f"{source.recording.name}: over {LONGEST_SENTENCE_SECONDS:.0f} s of speech cannot be "
            "aligned with another reading. Split both into sentences."
        )
    return [Stretch(source, target, *speech)]


def parallel_stretches(sources: Sequence[Features], targets: Sequence[Features]) -> list[Stretch]:
    """Pair two speakers' training speech. Lesson 03.

    Where word times are known, a target file whose sentence the source has not read is paired
    word by word, taking the source's tokens of each word in turn.
    """
    pairs = pair_up(sources, targets)
    tokens = defaultdict(list)
    for source in sources:
        for word in source.recording.words:
            tokens[word.label].append((source, source.frames_of(word)))

    stretches = []
    uses: Counter[str] = Counter()
    for target in targets:
        if partners := [source for source, partner in pairs if partner is target]:
            stretches += [*shared_stretches(source, target) for source in partners]
            continue
        for word in target.recording.words:
            if choices := tokens[word.label]:
                source, frames = choices[uses[word.label] % len(choices)]
                uses[word.label] += 1
                stretches.append(Stretch(source, target, frames, target.frames_of(word)))
    if not stretches:
        raise VclabError(f"The source and the target share no sentence. {HOW_TO_PAIR}")
    return [one for one in stretches if len(one.source_frames) and len(one.target_frames)]


def _labels(speech: Sequence[Labelled]) -> list[tuple[str, str]]:
    """Each name, and the letters and digits of its transcript."""
    texts = (normalize("NFKC", one.text).casefold() for one in speech)
    letters = ("".join(sign for sign in text if category(sign)[0] in "LMN") for text in texts)
    return list(zip(map(partner_key, telling_names(speech)), letters, strict=True))


def _originals(names: set[str]) -> dict[str, str]:
    """The name that each take is called after: `a01_2` → `a01`."""
    originals = {
        name: name[: ending.start()]
        for name in names
        if (ending := TAKE.search(name)) and (ending["sure"] or name[: ending.start()] in names)
    }
    # If most files are called after one, as "Recording (2)" and so on, they are a series.
    counts = Counter(originals.values())
    return {name: first for name, first in originals.items() if counts[first] <= len(names) / 2}
