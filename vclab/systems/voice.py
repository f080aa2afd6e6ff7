"""What rendering needs to know about the target speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vclab.algorithms.neighbours import nearest
from vclab.speech.cepstrum import to_mel_cepstrum
from vclab.speech.features import Features, aperiodicity_of
from vclab.speech.pitch import PitchStatistics
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array

APERIODICITY_FRAMES = 3000
KEPT_FRAMES, NEIGHBOURS = 6000, 12
FINE_ORDER = 64  # 24 coefficients blur the formants


@dataclass(frozen=True, eq=False)
class Voice:
    pitch: PitchStatistics
    timbre_variance: Array  # of c1 … c24 within an utterance, (24,)
    aperiodicity: Array  # typical of voiced frames, (513,)
    frames: Array | None = None  # some of the speech, (J, 65): its `log_level`, and c1 … c64

    @classmethod
    def of(cls, targets: Sequence[Features]) -> Voice:
        pitch = PitchStatistics.of(target.f0 * target.is_speech for target in targets)
        variances = [target.timbre[target.is_speech].var(axis=0) for target in targets]
        enough = np.searchsorted(np.cumsum([len(one) for one in targets]), APERIODICITY_FRAMES) + 1
        shares = np.vstack(map_threads(aperiodicity_of, targets[: int(enough)]))
        periodic = shares[:, 0] < 0.5
        if not periodic.any():
            raise VclabError("The target's first recordings hold no voiced speech. Speak aloud.")
        some = targets[:: len(targets) // 50 + 1]
        step = sum(one.is_speech.sum() for one in some) // KEPT_FRAMES + 1
        frames = np.vstack([_described(one, np.flatnonzero(one.is_speech)[::step]) for one in some])
        return cls(pitch, np.mean(variances, axis=0), np.median(shares[periodic], axis=0), frames)

    def frames_like(self, timbre: Array) -> Array:
        """For each of (L, 24), the mean of the target's nearest `frames`, (L, 65). Lesson 12."""
        assert self.frames is not None
        own = self.frames[:, 1 : timbre.shape[1] + 1]
        mean = own.mean(axis=0)
        return nearest(timbre - mean, own - mean, NEIGHBOURS, step=3) @ self.frames


def log_level(features: Features) -> Array:
    """The logarithm of each frame's power over the mean power of the speech, (frames,)."""
    power = features.power + 1e-30
    return np.log(power / power[features.is_speech].mean())


def fine_cepstrum(envelope: Array, analysis: Analysis) -> Array:
    """An envelope (frames, 513) as c0 … c64."""
    order = max(FINE_ORDER, analysis.cepstrum_order)
    return to_mel_cepstrum(envelope + 1e-30, order, analysis.warping).astype(np.float32)


def _described(target: Features, rows: Array) -> Array:
    frames = fine_cepstrum(target.envelope[rows], target.analysis)
    frames[:, 0] = log_level(target)[rows]
    return frames
