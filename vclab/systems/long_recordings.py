"""Converting a long recording in pieces, so that memory does not grow with it."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vclab.speech.features import Features, check_has_speech
from vclab.speech.pieces import Span, joined, piece_of, spans_of
from vclab.speech.recording import Recording
from vclab.speech.settings import Speaker
from vclab.support.errors import VclabError
from vclab.support.notices import unrepeated
from vclab.support.parallel import attempt_all, chunks, map_threads, progress
from vclab.support.spool import spooled
from vclab.support.types import Array
lazy from vclab.systems.model import Model

LONGEST_WHOLE_SECONDS = 45
MARGIN_SECONDS = 1  # of context on each side of a piece
AT_ONCE = 2  # pieces, however many cores there are
OVERVIEW_PIECES = 4


class Overview(NamedTuple):
    """What all pieces must share, or the pitch and the background would jump between them."""

    melody: Array  # the F0 of speech from all over the recording
    snr_db: float


def converted_in_pieces(
    model: Model, recording: Recording, lips: bool, speaker: Speaker | None
) -> Recording:
    """The converted sound. Its samples are spooled."""
    spans, rate = spans_of(recording), model.rendering.rate_for(recording.rate, model.analysis)

    @functools.lru_cache(OVERVIEW_PIECES)  # a few pieces need be analysed only once
    def analysed(span: Span) -> Features:
        return model.analyse(piece_of(recording, span, MARGIN_SECONDS), lips=lips, speaker=speaker)

    def converted(span: Span) -> Array:
        piece = piece_of(recording, span, MARGIN_SECONDS)
        if np.ptp(piece.samples) == 0:
            return np.zeros(round(piece.seconds * rate))
        return model.converted(analysed(span), piece, speaker, whole).recording.samples

    def all_converted() -> Iterator[Array]:
        for part in chunks(len(spans), AT_ONCE):
            yield from map_threads(converted, spans[part])

    with unrepeated():
        if not (whole := _overview(model, analysed, spans, speaker)):
            raise VclabError(f"{recording.name}: no speech was found. Check that the file plays.")
        pieces = progress(all_converted(), "Converting", len(spans))
        samples = spooled(joined(pieces, spans, MARGIN_SECONDS, rate))
    return replace(recording, samples=samples, rate=rate)


def _overview(
    model: Model, analysed: Callable[[Span], Features], spans: list[Span], speaker: Speaker | None
) -> Overview | None:
    def heard(span: Span) -> Overview:
        source = check_has_speech(analysed(span))
        features, _ = model.heard(source, source.recording, speaker)
        return Overview(features.f0 * features.is_speech, source.snr_db)

    # In this order, any first few are spread evenly.
    spread = [spans[i] for i in np.argsort(np.arange(len(spans)) * 0.618 % 1)]
    found: list[Overview] = []
    for part in chunks(len(spread), AT_ONCE):
        found += attempt_all(heard, spread[part])[0] if len(found) < OVERVIEW_PIECES else []
    if not found:
        return None
    melodies, ratios = zip(*found, strict=True)
    weights = [np.count_nonzero(melody) + 1 for melody in melodies]
    return Overview(np.concatenate(melodies), float(np.average(ratios, weights=weights)))
