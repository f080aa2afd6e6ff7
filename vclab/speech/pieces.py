"""Cutting a long recording at its pauses, and joining what has become of the pieces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from vclab.speech.recording import Recording
from vclab.support.spool import taken
from vclab.support.types import Array

type Span = tuple[float, float]  # in seconds

PIECE_SECONDS = 24  # on average: it shows a speaker's mean timbre, and two at once fit in 1 GB
STEP_SECONDS = 0.04  # a whole number of samples at every usual rate, and of frames
PAUSE_STEPS = 8
FADE_SECONDS = 0.02


def spans_of(recording: Recording) -> list[Span]:
    """Spans that cover the recording, and meet in the quietest moments."""
    count, cuts = max(round(recording.seconds / PIECE_SECONDS), 1), [0.0]
    for number in range(1, count):
        first = round(recording.seconds * (number - 0.25) / count)
        samples = piece_of(recording, (first, first + PIECE_SECONDS / 2)).samples
        steps = np.arange(0, len(samples), STEP_SECONDS * recording.rate).astype(int)
        power = np.add.reduceat(np.diff(samples, prepend=samples[0]) ** 2, steps[:-1])
        cuts.append(first + STEP_SECONDS * ndimage.uniform_filter1d(power, PAUSE_STEPS).argmin())
    return [*pairwise([*cuts, recording.seconds])]


def piece_of(recording: Recording, span: Span, margin_seconds: float = 0) -> Recording:
    """A span as a recording of its own, with its part of the video, and no labels."""
    start, stop = max(span[0] - margin_seconds, 0), span[1] + margin_seconds
    part = slice(round(start * recording.rate), round(stop * recording.rate))
    if video := recording.video:
        offset = video.sound_start_seconds + start
        video = replace(video, sound_start_seconds=offset, seconds=stop - start)
    name = f"{recording.name} from {span[0] // 60:.0f}:{int(span[0] % 60):02}"
    return Recording(taken(recording.samples, part), recording.rate, name, video)


def joined(
    pieces: Iterable[Array], spans: Sequence[Span], margin_seconds: float, rate: int
) -> Iterator[Array]:
    """Pieces that have their margins → the samples of each span, faded in from the one before."""
    tail = np.zeros(0)
    for samples, (start, stop) in zip(pieces, spans, strict=True):
        samples = samples[round(min(start, margin_seconds) * rate) :]
        length = round(stop * rate) - round(start * rate)
        own = np.resize(samples, length)
        own[: len(tail)] += np.linspace(1, 0, len(tail)) * (tail - own[: len(tail)])
        tail = samples[length : length + round(FADE_SECONDS * rate)]
        yield own
