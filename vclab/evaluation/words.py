"""Word errors, as a speech recogniser makes them. They stand in for a listener's. Lesson 10."""

import functools
from collections.abc import Sequence

import numpy as np
from pocketsphinx import Decoder

from vclab.evaluation.judges import whisper_processor
from vclab.speech.phones import RATE, spoken_words, to_pcm
from vclab.speech.recording import Recording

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


def count_errors(said: str, heard: str) -> tuple[int, int]:
    """(errors, words), once both are spelt in Whisper's way: "Mr." as "mister", "two" as "2".

    A sentence counts as at most wholly wrong, so one runaway transcript cannot swamp the rest.
    """
    wanted, given = (
        whisper_processor().tokenizer.normalize(text).split() for text in (said, heard)
    )
    return min(word_errors(wanted, given), len(wanted)), len(wanted)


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
