"""Finding the frames in which two speakers make the same sound."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath
from unicodedata import normalize

import numpy as np

from vclab.algorithms.alignment import align
from vclab.speech.features import Features, check_has_speech
from vclab.support.errors import VclabError
from vclab.support.types import Array

LONGEST_SENTENCE_SECONDS = 40.0  # of speech: DTW takes memory in proportion to its square


@dataclass(frozen=True, eq=False)
class Stretch:
    """The same word or sentence in two recordings. Lesson 03."""

    source: Features
    target: Features
    source_frames: Array
    target_frames: Array

    def aligned(self, source_cepstrum: Array | None = None) -> "Stretch":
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

    Files of one name hold the same sentence. Where word times are known, a target file with no
    such partner is paired word by word, taking the source's tokens of each word in turn.
    """
    partners = {partner_key(source.recording.name): source for source in sources}
    tokens = defaultdict(list)
    for source in sources:
        for word in source.recording.words:
            tokens[word.label].append((source, source.frames_of(word)))

    stretches = []
    uses: Counter[str] = Counter()
    for target in targets:
        if partner := partners.get(partner_key(target.recording.name)):
            stretches += shared_stretches(partner, target)
            continue
        for word in target.recording.words:
            if choices := tokens[word.label]:
                source, frames = choices[uses[word.label] % len(choices)]
                uses[word.label] += 1
                stretches.append(Stretch(source, target, frames, target.frames_of(word)))
    if not stretches:
        raise VclabError(
            "The source and the target share no sentence. Give both speakers' recordings of a "
            "sentence the same file name."
        )
    return [one for one in stretches if len(one.source_frames) and len(one.target_frames)]
