"""Conversion with a mixture of the target alone (mapping paper §2). Lesson 08.

Eq. 1 is in `algorithms/gmm.py`, Eq. 2 in `systems/codebook.py`, and Eqs. 4–11 in
`algorithms/mlpg.py`.
"""

from dataclasses import dataclass
from typing import ClassVar, Self, TypedDict

import numpy as np

from vclab.algorithms.em import fit_mixture
from vclab.speech.features import Features
from vclab.support.settings import Count, Iterations, Seed
from vclab.support.types import Array
from vclab.systems.codebook import (
    LEAST_FRAMES,
    VARIANCE_FLOOR,
    Codebook,
    Prosody,
    joined_pitch,
    observations,
    one_each,
)
from vclab.systems.interface import Converted
from vclab.systems.training_speech import TrainingSpeech


class Choice(TypedDict):
    mixtures: Array  # (frames,): the component that speaks each frame


@dataclass(frozen=True, eq=False, repr=False)
class TargetGmm:
    NEEDS: ClassVar = ("target",)

    codebook: Codebook

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        mixtures: Count = 1720,
        iterations: Iterations = 4,
        seed: Seed = 0,
    ) -> Self:
        """Cluster on the spectrum alone, then give each mixture its frames' pitch (§2.4)."""
        frames = np.vstack([observations(target) for target in speech.targets])
        mixture = fit_mixture(
            frames,
            mixtures,
            covariance="diagonal",
            iterations=iterations,
            variance_floor=VARIANCE_FLOOR * frames.var(axis=0),
            least_frames=LEAST_FRAMES,
            seed=seed,
        )
        shares, _ = mixture.responsibilities(frames)  # Eq. 1
        return cls(Codebook.of(mixture, shares, joined_pitch(speech.targets)))  # Eq. 2

    @property
    def summary(self) -> str:
        return f"{len(self.codebook.mixture):,} mixtures"

    def convert(
        self, source: Features, *, smooth: bool = True, prosody: Prosody = "mixtures"
    ) -> Converted[Choice]:
        chosen = self.select(observations(source))
        selection = one_each(chosen, len(self.codebook.mixture))
        spoken = self.codebook.speak(source, selection, smooth, prosody)  # Eqs. 4–11
        return Converted(spoken, Choice(mixtures=chosen))

    def select(self, frames: Array) -> Array:
        """Eq. 3: the likeliest mixture of each frame (L, 75), with no regard to its weight."""
        return self.codebook.mixture.scored(frames, lambda densities: densities.argmax(axis=1))
