"""Recognise with the SI model, speak with the target's SD model (mapping paper §3).

A unit is a phone in one kind of context, or part of one. The sum of Eq. 12 is `log_likelihoods` in
`systems/si/unit_mixtures.py`. Lesson 09.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self, TypedDict

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from vclab.speech.features import Features
from vclab.speech.labelling import with_phone_times
from vclab.support.errors import VclabError
from vclab.support.settings import Count, Iterations, Seed
from vclab.support.types import Array
from vclab.systems.codebook import (
    LEAST_FRAMES,
    Codebook,
    Prosody,
    joined_pitch,
    observations,
    one_each,
)
from vclab.systems.interface import Converted
from vclab.systems.si.model import SiModel, load_si_model
from vclab.systems.si.unit_mixtures import UnitMixtures
from vclab.systems.training_speech import TrainingSpeech

Shift = Literal["mean", "scaled", "none"]  # our copy of Eq. 13 is damaged: the first is our reading
Spread = Literal["unit", "mixture"]  # and so is the divisor of Eq. 14


class Recognition(TypedDict):
    units: Array  # (frames,): as the SI model hears them
    phones: Array  # (frames,): the names of those units' phones
    shifted: Array  # (frames, 75)
    mixtures: Array  # (frames,): the SD component that speaks each frame


@dataclass(frozen=True, eq=False, repr=False)
class ModelMapping:
    NEEDS: ClassVar = ("target",)

    si: SiModel
    codebook: Codebook  # the SD mixtures
    owners: Array  # (K,): the unit of each SD mixture
    mapping_list: Array  # (units,): SI unit → SD unit

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        si_model: str = "triphones-1720",  # its units, and its number of mixtures
        sd_mixtures: Count = 3440,
        iterations: Iterations = 4,
        seed: Seed = 0,
    ) -> Self:
        si, targets = load_si_model(si_model), speech.targets
        units = np.concatenate([si.label(target) for target in with_phone_times(targets)])
        codebook, owners, _ = train_sd_model(targets, units, sd_mixtures, iterations, seed)
        return cls(si, codebook, owners, counterparts(si, np.unique(owners)))

    @property
    def sd(self) -> UnitMixtures:
        return UnitMixtures(self.codebook.mixture, self.owners)

    @property
    def summary(self) -> str:
        return f"{len(self.owners):,} SD mixtures in {len(np.unique(self.owners))} units"

    def convert(
        self,
        source: Features,
        *,
        shift: Shift = "mean",
        spread: Spread = "unit",
        smooth: bool = True,
        prosody: Prosody = "mixtures",
    ) -> Converted[Recognition]:
        units = self.si.log_posteriors(source).argmax(
            axis=1
        )  # Eq. 12: all units are equally likely
        shifted = self.shift(observations(source), units, shift)
        chosen = self.select(shifted, units, spread)
        spoken = self.codebook.speak(source, one_each(chosen, len(self.owners)), smooth, prosody)
        phones = self.si.unit_phones[units]
        found = Recognition(units=units, phones=phones, shifted=shifted, mixtures=chosen)
        return Converted(spoken, found)

    def shift(self, frames: Array, units: Array, kind: Shift = "mean") -> Array:
        """Eq. 13: move each frame (L, 75) from its unit's SI model to the SD counterpart."""
        shifted = frames.copy()
        for unit in set(units.tolist()) if kind != "none" else ():
            si_mean, si_variance = self.si.mixtures.of_unit(unit).pooled()
            sd_mean, sd_variance = self.sd.of_unit(self.mapping_list[unit]).pooled()
            scale = np.sqrt(sd_variance / si_variance) if kind == "scaled" else 1
            shifted[units == unit] = sd_mean + scale * (frames[units == unit] - si_mean)
        return shifted

    def select(self, shifted: Array, units: Array, spread: Spread = "unit") -> Array:
        """Eq. 14: within each frame's SD unit, the mixture at the least normalised distance."""
        chosen, sd_units = np.zeros(len(units), int), self.mapping_list[units]
        for unit in np.unique(sd_units):
            mixture, frames = self.sd.of_unit(unit), shifted[sd_units == unit]
            # By each mixture's own variance, the widest one seems near to everything.
            variances = mixture.pooled()[1] if spread == "unit" else mixture.covariances
            distances = [((y - mixture.means) ** 2 / variances).sum(axis=1) for y in frames]
            # The paper prints argmax, which would pick the worst fit.
            chosen[sd_units == unit] = self.sd.components_of(unit).start + np.argmin(distances, 1)
        return chosen


def train_sd_model(
    targets: Sequence[Features], units: Array, mixtures: int, iterations: int, seed: int
) -> tuple[Codebook, Array, sparse.csr_array]:
    """A mixture for each of the frames' units (§3), as a codebook and its components' owners.

    The third result is each component's share of each frame, (frames, K).
    """
    said = np.bincount(units)[units] >= LEAST_FRAMES
    if not said.any():
        raise VclabError("There is too little speech to train on. Record several sentences.")
    frames = np.vstack([observations(target) for target in targets])[said]
    sd = UnitMixtures.fit(frames, units[said], mixtures, iterations, seed)
    shares = sd.responsibilities(frames, units[said])  # Eq. 1
    codebook = Codebook.of(sd.mixture, shares, joined_pitch(targets)[said])  # Eq. 2
    return codebook, sd.owners, one_each(np.flatnonzero(said), len(said)).T.tocsr() @ shares


def counterparts(si: SiModel, said: Array) -> Array:
    """The mapping list, (units,). A unit that the target never said goes to a near one."""
    means = np.array([si.mixtures.of_unit(unit).pooled()[0] for unit in range(len(si.unit_phones))])
    distances = cdist(means, means[said])
    other_phone = si.unit_phones[:, None] != si.unit_phones[said]
    # The penalty puts every unit of the same phone before any of another.
    return said[(distances + distances.max() * other_phone).argmin(axis=1)]
