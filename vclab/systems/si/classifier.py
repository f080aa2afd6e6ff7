"""A small neural network that tells units apart better than Gaussians can. Lesson 12."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.special import log_softmax

from vclab.algorithms.alignment import stack_neighbours
from vclab.speech.features import Features
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array

NEIGHBOURS, STEP = 8, 3  # 120 ms on each side
LEAST_LOG_POSTERIOR = -8.0  # below this, how unlikely a unit is says little
LEVEL_RANGE = 5.0  # of c0, in nepers: a quieter pause is no more of a pause


def normalised_cepstrum(features: Features) -> Array:
    """Mel-cepstra (frames, 25) less their mean over speech: the voice and the microphone."""
    cepstrum = features.mel_cepstrum - features.mel_cepstrum[features.is_speech].mean(axis=0)
    cepstrum[:, 0] = np.maximum(features.mel_cepstrum[:, 0] - features.speech_level, -LEVEL_RANGE)
    return cepstrum.astype(np.float32)


def phone_evidence(log_posteriors: Array, features: Features) -> Array:
    """Log posteriors (frames, units), less what the SI model hears in this voice all the time."""
    evidence = np.maximum(log_posteriors, LEAST_LOG_POSTERIOR, dtype=np.float32)
    return evidence - evidence[features.is_speech].mean(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Layers of weights and biases, with a rectifier between each two."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __len__(self) -> int:
        return len(self.biases[-1])

    @property
    def is_whole(self) -> bool:
        sizes = [(2 * NEIGHBOURS + 1) * 25, *map(len, self.biases)]
        return [one.shape for one in self.weights] == [*pairwise(sizes)]

    def log_posteriors(self, features: Features, frame_step: int = 1) -> Array:
        """log P(unit | the sound around a frame), (frames, units), found for every nth frame."""
        if features.analysis != Analysis():
            raise VclabError("The SI classifier needs the default analysis, at 16000 Hz.")
        segments = stack_neighbours(normalised_cepstrum(features), NEIGHBOURS, STEP)
        parts = np.array_split(segments[::frame_step], len(segments) // (128 * frame_step) + 1)
        found = np.vstack(map_threads(self._forward, parts))
        held = found.repeat(frame_step, axis=0)[: len(features)]
        return ndimage.uniform_filter1d(held, frame_step, 0, origin=-(frame_step // 2))  # in ramps

    @cached_property
    def _single_weights(self) -> list[Array]:
        return [weights.astype(np.float32) for weights in self.weights]  # stored at half precision

    def _forward(self, values: Array) -> Array:
        for layer, (weights, biases) in enumerate(
            zip(self._single_weights, self.biases, strict=True)
        ):
            values = (np.maximum(values, 0) if layer else values) @ weights + biases
        return log_softmax(values, axis=1)
