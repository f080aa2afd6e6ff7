"""Automatic word and phone times, by forced alignment with pocketsphinx's English model.

Lesson 09.
"""

import functools
import re
import threading
from dataclasses import replace

import numpy as np
from pocketsphinx import Decoder

from vclab.speech.recording import Recording, Segment
from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.types import Array

SILENCE = "SIL"
RATE = 16000
FRAME_SECONDS = 0.01
_ONE_AT_A_TIME = threading.Lock()  # two threads in one decoder would end the process

type Segments = tuple[Segment, ...]


def spoken_words(text: str) -> list[str]:
    """The words of a transcript, without capitals or punctuation.

    >>> spoken_words("“Don’t,” he said - 'well-read' Tom.")
    ["don't", 'he', 'said', 'well', 'read', 'tom']
    """
    return re.findall(r"\w+(?:'\w+)*", text.lower().replace("’", "'"))


def with_phones(recording: Recording) -> Recording:
    """The recording with automatic times for its phones, and for its words if it has none."""
    if recording.phones:
        return recording
    words = spoken_words(recording.text)
    if not words:
        raise VclabError(f"{recording.name}: has no transcript to align.")
    try:
        with _ONE_AT_A_TIME:
            word_times, phone_times = _align(recording.resampled(RATE).samples, words)
    except VclabError as error:
        raise VclabError(f"{recording.name}: {error}") from None
    return replace(recording, words=recording.words or word_times, phones=phone_times)


def to_pcm(samples: Array) -> bytes:
    """16-bit samples at a healthy level, as pocketsphinx takes them."""
    return (samples / max(np.abs(samples).max(), 1e-9) * 30000).astype(np.int16).tobytes()


@functools.cache
def _decoder() -> Decoder:
    # The wide beams let the search get through long pauses and unusual voices.
    beams = {"beam": 1e-100, "wbeam": 1e-80, "pbeam": 1e-100}
    return Decoder(samprate=RATE, lm=None, bestpath=False, loglevel="FATAL", **beams)


@disk_cached
def _align(samples: Array, words: list[str]) -> tuple[Segments, Segments]:
    decoder = _decoder()
    if unknown := [word for word in words if decoder.lookup_word(word) is None]:
        raise VclabError(f"the pronouncing dictionary lacks {', '.join(map(repr, unknown))}.")

    def listen() -> None:
        decoder.reinit_feat()  # forget the last recording's noise and level
        decoder.start_utt()
        decoder.process_raw(to_pcm(samples), full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(" ".join(words))
        listen()  # once for the words
        decoder.set_alignment()
        listen()  # and again for the phones within them
    except RuntimeError:
        raise VclabError("the sound does not fit its transcript.") from None

    def timed(label: str, start: int, duration: int) -> Segment:
        return Segment(label, start * FRAME_SECONDS, (start + duration) * FRAME_SECONDS)

    word_times, phone_times = [], []
    for word in decoder.get_alignment():
        is_filler = word.name[0] in "<["
        if not is_filler:
            word_times.append(timed(word.name.partition("(")[0], word.start, word.duration))
        for phone in word:
            label = SILENCE if is_filler else phone.name
            phone_times.append(timed(label, phone.start, phone.duration))
    return tuple(word_times), tuple(phone_times)
