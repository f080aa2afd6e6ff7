"""What a system learns from. Lesson 14."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vclab.speech.features import Features
from vclab.speech.pairing import Stretch, pair_up, parallel_stretches
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array
from vclab.systems.voice import Voice


@dataclass(frozen=True, eq=False, repr=False)
class TrainingSpeech:
    """Analysed recordings. For a system that needs only the target, there are no sources."""

    all_sources: Sequence[Features]  # whether or not they found a partner
    all_targets: Sequence[Features]

    @cached_property
    def stretches(self) -> list[Stretch]:
        """The sentences or words that both speakers say, with their frames paired by DTW."""
        if not self.all_sources:
            raise VclabError('There are no pairs: this system\'s NEEDS leaves the "source" out.')
        return map_threads(Stretch.aligned, parallel_stretches(self.all_sources, self.all_targets))

    @cached_property
    def pairs(self) -> list[tuple[Features, Features]]:
        """Each sentence as both say it. Where they share only words, as in GRID, each word."""
        if whole := pair_up(self.all_sources, self.all_targets):
            return whole
        return [
            (_cut(one.source, one.source_frames), _cut(one.target, one.target_frames))
            for one in self.stretches
        ]

    @property
    def sources(self) -> list[Features]:
        """The source's half of each pair."""
        return [source for source, _ in self.pairs]

    @property
    def targets(self) -> list[Features]:
        """The target's half of each pair, or with no source, all of the target's recordings."""
        return [target for _, target in self.pairs] if self.all_sources else [*self.all_targets]

    @property
    def has_lips(self) -> bool:
        return {source.lips is not None for source in self.all_sources} == {True}

    @cached_property
    def voice(self) -> Voice:
        return Voice.of(self.all_targets)

    def aligned_timbre(self) -> tuple[Array, Array]:
        """c1 … c24 of the paired frames: the source's and the target's, (frames, 24) each."""
        return self.aligned(lambda one: one.timbre)

    def aligned(
        self, describe: Callable[[Features], Array], most: int | None = None
    ) -> tuple[Array, Array]:
        """The same for any table with a row for each frame, such as `lambda one: one.spectrum`."""
        return paired_rows(self.stretches, describe, describe, most)


def paired_rows(
    stretches: Sequence[Stretch],
    of_source: Callable[[Features], Array],
    of_target: Callable[[Features], Array],
    most: int | None = None,
) -> tuple[Array, Array]:
    """Two tables' rows for the paired frames, thinned evenly to at most `most`."""
    starts = np.cumsum([0, *(len(one.source_frames) for one in stretches)])
    every = starts[-1] // most + 1 if most else 1
    kept = [
        (one, slice(-start % every, None, every))
        for one, start in zip(stretches, starts, strict=False)
    ]
    x = np.concatenate([of_source(one.source)[one.source_frames[own]] for one, own in kept])
    y = np.concatenate([of_target(one.target)[one.target_frames[own]] for one, own in kept])
    return x, y


def _cut(features: Features, frames: Array) -> Features:
    first, last, hop = frames[0], frames[-1], features.analysis.hop_samples
    samples = features.samples[first * hop : last * hop + 1]
    word = replace(features.recording, samples=samples, video=None, text="", words=(), phones=())
    streams = {
        name: values[first : last + 1]
        for name in features.__dataclass_fields__
        if isinstance(values := getattr(features, name), np.ndarray)
    }
    return replace(features, recording=word, **streams)  # type: ignore[arg-type]
