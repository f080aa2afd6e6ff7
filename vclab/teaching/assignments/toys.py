"""Made-up speech and models, so small that a whole converter is checked in a moment."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from vclab.speech.cepstrum import to_envelope
from vclab.speech.features import Features
from vclab.speech.pairing import Stretch
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.types import Array
from vclab.systems.training_speech import TrainingSpeech

type Seed = int | np.random.Generator
ANALYSIS = Analysis(rate=8000, hop_seconds=0.02, window_seconds=0.004, cepstrum_order=3)
PAUSE_FRAMES = 12


def sentence(seed: Seed, frames: int = 50) -> Features:
    """Random features with three coefficients of timbre, two of lips, and a pause at each end."""
    random = np.random.default_rng(seed)
    cepstrum = random.normal(0, 0.3, (frames, ANALYSIS.cepstrum_order + 1)) + random.random()
    envelope = to_envelope(cepstrum, 513, ANALYSIS.warping)
    sound = Recording(random.normal(0, 0.1, (frames - 1) * ANALYSIS.hop_samples), ANALYSIS.rate)
    is_speech = np.pad(np.ones(frames - 2 * PAUSE_FRAMES, bool), PAUSE_FRAMES)
    lips = random.normal(size=(frames, 2))
    return Features(sound, ANALYSIS, 120.0 * is_speech, envelope, is_speech, lips)


def task(seed: Seed) -> tuple[TrainingSpeech, Features]:
    """Three pairs of sentences to train on, and one more sentence to convert."""
    random = np.random.default_rng(seed)
    *sources, unheard = (sentence(random) for _ in range(4))
    targets = [sentence(random, 56) for _ in sources]
    speech, pairs = TrainingSpeech(sources, targets), [*zip(sources, targets, strict=True)]
    stretches = [Stretch(x, y, _some_speech(random, x), _some_speech(random, y)) for x, y in pairs]
    vars(speech).update(pairs=pairs, stretches=stretches)  # as if paired and aligned already
    return speech, unheard


def mixture(seed: Seed, count: int, size: int) -> tuple[Array, Array, Array]:
    """Weights (count,), means (count, size) and full covariances."""
    random = np.random.default_rng(seed)
    roots = random.normal(size=(count, size, size))
    covariances = roots @ roots.mT / size + np.eye(size)
    return random.dirichlet(np.full(count, 3)), random.normal(size=(count, size)), covariances


def unit_model(seed: Seed, units: Iterable[int], size: int) -> tuple[Array, Array, Array, Array]:
    """Weights, means, diagonal variances and owners of two to four Gaussians for each unit."""
    random = np.random.default_rng(seed)
    weights = {unit: random.dirichlet(np.full(random.integers(2, 5), 3)) for unit in units}
    owners = np.repeat([*weights], [*map(len, weights.values())])
    shape = len(owners), size
    means, variances = random.normal(0, 0.3, shape), random.uniform(0.1, 0.3, shape)
    return np.concatenate([*weights.values()]), means, variances, owners


def network(seed: Seed, sizes: list[int]) -> list[Array]:
    """Each layer's weights and then its biases, none of them zero."""
    random = np.random.default_rng(seed)
    return [random.normal(size=shape) for n, m in pairwise(sizes) for shape in [(n, m), (m,)]]


def _some_speech(random: np.random.Generator, features: Features) -> Array:
    return np.sort(random.choice(np.flatnonzero(features.is_speech), 40))
