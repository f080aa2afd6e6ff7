"""The judge of speaker similarity. It takes no part in any system."""

import functools
from collections.abc import Sequence

import numpy as np
from resemblyzer import VoiceEncoder, preprocess_wav

from vclab.speech.recording import Recording
from vclab.support.types import Array

_encoder = functools.cache(lambda: VoiceEncoder("cpu", verbose=False))


def voice_prints(recordings: Sequence[Recording]) -> Array:
    """Resemblyzer's unit-length embeddings, (recordings, 256)."""
    sounds = [preprocess_wav(one.resampled(16000).samples) for one in recordings]
    return np.array([_encoder().embed_utterance(sound) for sound in sounds])


def similarity(recordings: Sequence[Recording], reference_prints: Array) -> Array:
    """Each recording's cosine to the mean print of other target recordings, (recordings,)."""
    speaker = reference_prints.mean(axis=0)
    return voice_prints(recordings) @ speaker / np.linalg.norm(speaker)
