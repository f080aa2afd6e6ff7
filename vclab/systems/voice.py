"""What rendering needs to know about the target speaker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vclab.speech.features import Features, aperiodicity_of
from vclab.speech.pitch import PitchStatistics
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array

APERIODICITY_FRAMES = 3000


@dataclass(frozen=True, eq=False)
class Voice:
    pitch: PitchStatistics
    timbre_variance: Array  # of c1 … c24 within an utterance, (24,)
    aperiodicity: Array  # typical of voiced frames, (513,)

    @classmethod
    def of(cls, targets: Sequence[Features]) -> "Voice":
        pitch = PitchStatistics.of(target.f0 * target.is_speech for target in targets)
        variances = [target.timbre[target.is_speech].var(axis=0) for target in targets]
        enough = np.searchsorted(np.cumsum([len(one) for one in targets]), APERIODICITY_FRAMES) + 1
        shares = np.vstack(map_threads(aperiodicity_of, targets[: int(enough)]))
        periodic = shares[:, 0] < 0.5
        if not periodic.any():
            raise VclabError("The target's first recordings hold no voiced speech. Speak aloud.")
        return cls(pitch, np.mean(variances, axis=0), np.median(shares[periodic], axis=0))
