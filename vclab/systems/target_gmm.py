"""Conversion with a mixture of the target alone (mapping paper §2). Lesson 08."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from vclab.algorithms.em import fit_mixture
from vclab.speech.features import Features
from vclab.support.parallel import map_threads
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
from vclab.systems.interface import Mapping


@dataclass(frozen=True)
class TargetGmmSettings:
    """The defaults are the paper's system."""

    mixtures: int = 1720
    iterations: int = 4
    smooth: bool = True
    prosody: Prosody = "mixtures"
    seed: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class TargetGmm:
    NEEDS_SOURCE: ClassVar = False
    ADJUSTABLE: ClassVar = frozenset({"smooth", "prosody"})

    settings: TargetGmmSettings
    codebook: Codebook

    @classmethod
    def fit(
        cls, sources: Sequence[Features], targets: Sequence[Features], settings: TargetGmmSettings
    ) -> Self:
        """Cluster on the spectrum alone, then give each mixture its frames' pitch (§2.4)."""
        frames = np.vstack([observations(target) for target in targets])
        mixture = fit_mixture(
            frames,
            settings.mixtures,
            covariance="diagonal",
            iterations=settings.iterations,
            variance_floor=VARIANCE_FLOOR * frames.var(axis=0),
            least_frames=LEAST_FRAMES,
            seed=settings.seed,
        )
        shares, _ = mixture.responsibilities(frames)  # Eq. 1
        return cls(settings, Codebook.of(mixture, shares, joined_pitch(targets)))

    @property
    def summary(self) -> str:
        return f"{len(self.codebook.mixture):,} mixtures of {self.settings.mixtures:,} asked for"

    def convert(self, source: Features) -> Mapping:
        chosen = self.select(observations(source))
        selection = one_each(chosen, len(self.codebook.mixture))
        converted = self.codebook.speak(
            source, selection, smooth=self.settings.smooth, prosody=self.settings.prosody
        )
        return Mapping(converted, {"mixtures": chosen})

    def select(self, frames: Array) -> Array:
        """Eq. 3: the likeliest mixture of each frame (L, 75), with no regard to its weight."""
        mixture = self.codebook.mixture

        def likeliest(part: slice) -> Array:
            return mixture.log_densities(frames[part]).argmax(axis=1)

        return np.concatenate(map_threads(likeliest, mixture.chunks_of(frames)))
