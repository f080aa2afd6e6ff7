"""Word errors, as a speech recogniser makes them. They stand in for a listener's. Lesson 10."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pocketsphinx import Decoder

from vclab.speech.phones import RATE, spoken_words, to_pcm
from vclab.speech.recording import Recording
from vclab.support.extras import require_extra
from vclab.support.parallel import chunks

WHISPER = "openai/whisper-base"
MOST_TOKENS = 48  # on garbled speech Whisper may otherwise repeat itself for ever
GRID_GRAMMAR = """#JSGF V1.0; grammar grid;
public <sentence> = (bin | lay | place | set) (blue | green | red | white) (at | by | in | with)
(a | b | c | d | e | f | g | h | i | j | k | l | m | n | o | p | q | r | s | t | u | v | x | y | z)
(zero | one | two | three | four | five | six | seven | eight | nine)
(again | now | please | soon);"""


def word_errors(said: Sequence[str], heard: Sequence[str]) -> int:
    """The fewest substitutions, deletions and insertions that turn one list into the other.

    >>> word_errors("set red at b".split(), "set at d now".split())
    3
    """
    costs = list(range(len(heard) + 1))
    for row, word in enumerate(said, start=1):
        above, costs = costs, [row]
        for column, other in enumerate(heard):
            costs.append(min(above[column] + (word != other), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1]


def whisper_errors(recordings: Sequence[Recording]) -> list[tuple[int, int]]:
    """(errors, words) for each recording against its `text`. Needs the neural extra.

    A sentence counts as at most wholly wrong, so one runaway transcript cannot swamp the rest.
    """
    transcribe, normalise = _whisper()
    results = []
    for recording, text in zip(recordings, transcribe(recordings), strict=True):
        said, heard = (normalise(one).split() for one in (recording.text, text))
        results.append((min(word_errors(said, heard), len(said)), len(said)))
    return results


def grid_errors(recording: Recording) -> tuple[int, int]:
    """(errors, words) for a GRID sentence, recognised within GRID's grammar by pocketsphinx."""
    decoder, samples = _grid_decoder(), recording.resampled(RATE).samples
    # The recogniser was trained on rooms, and stumbles over digital silence.
    hiss = np.random.default_rng(0).normal(0, 1e-3 * np.abs(samples).max(), len(samples))
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(to_pcm(samples + hiss), full_utt=True)
    decoder.end_utt()
    said, heard = spoken_words(recording.text), decoder.hyp()
    return word_errors(said, heard.hypstr.split() if heard else []), len(said)


@functools.cache
def _grid_decoder() -> Decoder:
    beams = {"beam": 1e-100, "wbeam": 1e-80, "pbeam": 1e-100}
    decoder = Decoder(samprate=RATE, lm=None, bestpath=False, loglevel="FATAL", **beams)
    decoder.add_jsgf_string("grid", GRID_GRAMMAR)
    decoder.activate_search("grid")
    return decoder


@functools.cache
def _whisper() -> tuple[Callable[[Sequence[Recording]], list[str]], Any]:
    require_extra("neural", "Word error rate")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    processor = transformers.WhisperProcessor.from_pretrained(WHISPER)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER).eval()

    def transcribe(recordings: Sequence[Recording]) -> list[str]:
        texts = []
        for part in chunks(len(recordings), 10):
            sounds = [one.resampled(RATE).samples for one in recordings[part]]
            spectra = processor(sounds, sampling_rate=RATE, return_tensors="pt").input_features
            tokens = model.generate(spectra, language="en", max_new_tokens=MOST_TOKENS)
            texts += processor.batch_decode(tokens, skip_special_tokens=True)
        return texts

    return transcribe, processor.tokenizer.normalize
