"""The speaker-independent (SI) model, which recognises units (mapping paper §3.1). Lesson 09."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from vclab.algorithms.gmm import Mixture
from vclab.speech.features import Features
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.types import Array
from vclab.systems import storage
from vclab.systems.codebook import observations
from vclab.systems.si.classifier import Classifier
from vclab.systems.si.unit_mixtures import UnitMixtures
from vclab.systems.si.units import PHONES, frame_contexts

SHIPPED = Path(__file__).with_name("shipped")


@dataclass(frozen=True, eq=False, repr=False)
class SiModel:
    """Made by data_scripts/make_si_models.py, from speakers who are neither source nor target."""

    credit: str
    unit_table: Array  # see `units`
    mixtures: UnitMixtures
    classifier: Classifier | None = None  # recognises in place of the mixtures

    def __len__(self) -> int:
        return len(self.unit_phones)

    @functools.cached_property
    def unit_phones(self) -> Array:
        """The name of each unit's phone, (units,)."""
        first_places = np.unique(self.unit_table, return_index=True)[1]
        return np.array(PHONES)[np.unravel_index(first_places, self.unit_table.shape)[1]]

    def log_posteriors(self, features: Features, frame_step: int = 1) -> Array:
        """log P(unit | frame), (frames, units). The mixtures give every unit the same prior."""
        if features.analysis != Analysis():
            raise VclabError("The SI models need the default analysis, at 16000 Hz.")
        if self.classifier:
            return self.classifier.log_posteriors(features, frame_step)
        return log_softmax(self.mixtures.log_likelihoods(observations(features)), axis=1)

    def label(self, features: Features) -> Array:
        """Each frame's unit, (frames,): from phone times if there are any, else as recognised."""
        if features.recording.phones:
            return self.unit_table[tuple(frame_contexts(features).T)].astype(int)
        return self.log_posteriors(features).argmax(axis=1)


LAYOUTS: storage.Layouts = {
    "mixture": (Mixture, "weights:K means:K,D covariances:K,D"),
    "unit-mixtures": (UnitMixtures, "mixture:K owners:K"),
    "network": (Classifier, "weights:N biases:N"),
    "si-model": (SiModel, "credit unit_table:40,40,40,3 mixtures classifier?"),
}


@functools.cache
def _shipped(name: str) -> SiModel:
    return _read(SHIPPED / f"{name}.npz")


def load_si_model(name: str) -> SiModel:
    """One that ships with vclab, such as "phones-1720", or the path of one's own."""
    names = sorted(path.stem for path in SHIPPED.glob("*.npz"))
    if name in names:
        return _shipped(name)
    if not Path(name).is_file():
        raise VclabError(
            f"There is no SI model {name!r}. Give a file, or one of {', '.join(names)}."
        )
    return _read(Path(name))


def _read(path: Path) -> SiModel:
    return storage.read(path, LAYOUTS, lambda model: SiModel(**vars(model)))
