"""How sure a mean is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 10_000


class Estimate(NamedTuple):
    """A mean, and its 95% interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def bootstrap(values: ArrayLike, weights: ArrayLike = 1.0, seed: int = 0) -> Estimate:
    """The percentile bootstrap. For a paired comparison, pass the differences. Lesson 06.

    >>> f"{bootstrap([1, 2, 3, 4, 5, 6]):.1f}"
    '3.5 [2.2, 4.8]'
    """
    values, weights = np.broadcast_arrays(np.asarray(values, float), weights)
    draws = np.random.default_rng(seed).integers(len(values), size=(RESAMPLES, len(values)))
    low, high = np.percentile(
        np.average(values[draws], axis=1, weights=weights[draws]), [2.5, 97.5]
    )
    return Estimate(float(np.average(values, weights=weights)), float(low), float(high))
