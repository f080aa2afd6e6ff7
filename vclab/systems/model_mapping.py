"""Recognise with the SI model, speak with the target's SD model (mapping paper §3). Lesson 09."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from scipy.spatial.distance import cdist

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.neighbours import nearest, unit_length
from vclab.speech.features import Features
from vclab.speech.labelling import with_phone_times
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array
from vclab.systems.codebook import (
    LEAST_FRAMES,
    Codebook,
    Prosody,
    joined_pitch,
    observations,
    one_each,
)
from vclab.systems.interface import Mapping
from vclab.systems.si.classifier import phone_evidence
from vclab.systems.si.model import SiModel, load_si_model
from vclab.systems.si.unit_mixtures import UnitMixtures

SIGNATURE_STEP = 5  # frames


@dataclass(frozen=True)
class ModelMappingSettings:
    """The defaults are the paper's system. Lesson 12 turns the others on, one at a time."""

    si_model: str = "triphones-1720"  # its units, and its number of mixtures
    sd_mixtures: int = 3440
    use_transcripts: bool = True
    iterations: int = 4
    shift: Literal["mean", "scaled", "none"] = "mean"
    match: Literal["spectrum", "posteriors"] = "spectrum"
    neighbours: int = 1  # mixtures to average, when matching posteriors
    smooth: bool = True
    prosody: Prosody = "mixtures"
    seed: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class ModelMapping:
    NEEDS_SOURCE: ClassVar = False
    ADJUSTABLE: ClassVar = frozenset({"shift", "neighbours", "smooth", "prosody"})

    settings: ModelMappingSettings
    si: SiModel
    codebook: Codebook  # the SD mixtures
    owners: Array  # (K,): the unit of each SD mixture
    mapping_list: Array  # (units,): SI unit → SD unit
    signatures: Array | None  # (K, n): how the SI model hears each SD mixture

    @classmethod
    def fit(
        cls,
        sources: Sequence[Features],
        targets: Sequence[Features],
        settings: ModelMappingSettings,
    ) -> Self:
        si = load_si_model(settings.si_model)
        heard = map_threads(si.log_posteriors, targets) if settings.match == "posteriors" else []
        if settings.use_transcripts:
            units = np.concatenate([si.label(target) for target in with_phone_times(targets)])
        else:
            units = np.concatenate(
                [one.argmax(axis=1) for one in heard or map(si.log_posteriors, targets)]
            )
        said = np.bincount(units)[units] >= LEAST_FRAMES
        if not said.any():
            raise VclabError("There is too little speech to train on. Record several sentences.")
        frames, units = np.vstack([observations(target) for target in targets])[said], units[said]

        sd = UnitMixtures.fit(
            frames, units, settings.sd_mixtures, settings.iterations, settings.seed
        )
        shares = sd.responsibilities(frames, units)
        codebook = Codebook.of(sd.mixture, shares, joined_pitch(targets)[said])
        signatures = None
        if settings.match == "posteriors":
            each = np.vstack([signature(*one) for one in zip(heard, targets, strict=True)])[said]
            signatures = unit_length(shares.T.astype(np.float32) @ each).astype(np.float16)
        mapping_list = counterparts(si, np.unique(units))
        return cls(settings, si, codebook, sd.owners, mapping_list, signatures)

    @property
    def sd(self) -> UnitMixtures:
        return UnitMixtures(self.codebook.mixture, self.owners)

    @property
    def summary(self) -> str:
        return (
            f"{len(self.owners):,} SD mixtures of {self.settings.sd_mixtures:,} asked for, "
            f"in {len(np.unique(self.owners))} of {len(self.mapping_list)} units"
        )

    def convert(self, source: Features) -> Mapping:
        log_posteriors = self.si.log_posteriors(source)
        units = log_posteriors.argmax(axis=1)  # Eq. 12
        details = {"units": units, "phones": self.si.unit_phones[units]}
        if self.signatures is None:
            details["shifted"] = self.shift(observations(source), units)
            selection = one_each(self.select(details["shifted"], units), len(self.owners))
        else:
            heard = signature(log_posteriors, source)
            selection = nearest(heard, self.signatures, self.settings.neighbours)
        converted = self.codebook.speak(
            source, selection, smooth=self.settings.smooth, prosody=self.settings.prosody
        )
        return Mapping(converted, details | {"mixtures": selection.argmax(axis=1)})

    def shift(self, frames: Array, units: Array) -> Array:
        """Eq. 13: move each frame (L, 75) from its unit's SI model to the SD counterpart."""
        shifted = frames.copy()
        for unit in set(units.tolist()) if self.settings.shift != "none" else ():
            si_mean, si_variance = self.si.mixtures.of_unit(unit).pooled()
            sd_mean, sd_variance = self.sd.of_unit(self.mapping_list[unit]).pooled()
            scale = np.sqrt(sd_variance / si_variance) if self.settings.shift == "scaled" else 1
            shifted[units == unit] = sd_mean + scale * (frames[units == unit] - si_mean)
        return shifted

    def select(self, shifted: Array, units: Array) -> Array:
        """Eq. 14: within each frame's SD unit, the mixture at the least normalised distance."""
        chosen, sd_units = np.zeros(len(units), int), self.mapping_list[units]
        for unit in np.unique(sd_units):
            mixture, frames = self.sd.of_unit(unit), shifted[sd_units == unit]
            # By each mixture's own variance, the widest one would seem near to everything.
            _, variance = mixture.pooled()
            distances = cdist(frames, mixture.means, "seuclidean", V=variance)
            chosen[sd_units == unit] = self.sd.components_of(unit).start + distances.argmin(axis=1)
        return chosen


def counterparts(si: SiModel, said: Array) -> Array:
    """The mapping list, (units,). A unit that the target never said goes to a near one."""
    means = np.array([si.mixtures.of_unit(unit).pooled()[0] for unit in range(len(si.unit_phones))])
    distances = cdist(means, means[said])
    other_phone = si.unit_phones[:, None] != si.unit_phones[said]
    return said[(distances + distances.max() * other_phone).argmin(axis=1)]


def signature(log_posteriors: Array, features: Features) -> Array:
    """What the SI model hears before, in and after each frame, (frames, 3 × units). Lesson 12."""
    return unit_length(
        stack_neighbours(phone_evidence(log_posteriors, features), 1, SIGNATURE_STEP)
    )
