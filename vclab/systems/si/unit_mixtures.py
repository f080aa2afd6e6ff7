"""One Gaussian mixture for each unit, as both the SI and the SD model have. Lesson 09."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from vclab.algorithms.em import fit_mixture
from vclab.algorithms.gmm import Mixture
from vclab.support.parallel import single_threaded_blas
from vclab.support.types import Array
from vclab.systems.codebook import LEAST_FRAMES, VARIANCE_FLOOR


@dataclass(frozen=True, eq=False, repr=False)
class UnitMixtures:
    """A small diagonal mixture for each unit, stored end to end."""

    mixture: Mixture  # the weights sum to one within each unit
    owners: Array  # (K,): the unit of each component, in rising order

    @classmethod
    def fit(
        cls, frames: Array, units: Array, total: int, iterations: int, seed: int
    ) -> UnitMixtures:
        """Share `total` components evenly among the units (L,) of the frames (L, D)."""
        present, floor = np.unique(units), VARIANCE_FLOOR * frames.var(axis=0)
        with single_threaded_blas():
            parts = [
                fit_mixture(
                    frames[units == unit],
                    max(total // len(present), 1),
                    covariance="diagonal",
                    iterations=iterations,
                    variance_floor=floor,
                    least_frames=LEAST_FRAMES,
                    seed=seed,
                )
                for unit in present
            ]
        return cls.joined(dict(zip(present, parts, strict=True)))

    @classmethod
    def joined(cls, parts: dict[int, Mixture]) -> UnitMixtures:
        tables = zip(
            *((one.weights, one.means, one.covariances) for one in parts.values()), strict=True
        )
        whole = Mixture(*(np.concatenate(table, dtype=np.float32) for table in tables))
        return cls(whole, np.repeat([*parts], [len(one) for one in parts.values()]))

    def components_of(self, unit: int) -> slice:
        return slice(*np.searchsorted(self.owners, [unit, unit + 1]))

    def of_unit(self, unit: int) -> Mixture:
        own, whole = self.components_of(unit), self.mixture
        return Mixture(whole.weights[own], whole.means[own], whole.covariances[own])

    def log_likelihoods(self, frames: Array) -> Array:
        """Eq. 12 for every unit: frames (L, D) → (L, units)."""
        starts = np.unique(self.owners, return_index=True)[1]

        def score(log_densities: Array) -> Array:
            scores = log_densities + np.log(self.mixture.weights)
            best = scores.max(axis=1, keepdims=True)
            totals = np.add.reduceat(np.exp(np.maximum(scores - best, -60)), starts, axis=1)
            return best + np.log(totals)

        return self.mixture.scored(frames, score)

    def responsibilities(self, frames: Array, units: Array) -> sparse.csr_array:
        """Eq. 1, (L, K), where each frame is shared only among its own unit's components."""
        tables = [self.of_unit(u).responsibilities(frames[units == u])[0] for u in np.unique(units)]
        places = np.argsort(np.argsort(units, kind="stable"))
        return sparse.csr_array(sparse.block_diag(tables, format="csr"))[places]
