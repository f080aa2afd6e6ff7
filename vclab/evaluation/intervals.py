"""How sure a mean is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Estimate(NamedTuple):
    """A mean, and its 95% interval. One value alone has no interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        mean = "" if np.isnan(self.mean) else f"{self.mean:{spec}}"
        return mean if np.isnan(self.low) else f"{mean} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: ArrayLike, weights: ArrayLike = 1.0) -> Estimate:
    """Student's interval. For a paired comparison, pass the differences. Lesson 06.

    To pool error rates, weight each by its number of words.

    >>> f"{estimate([1, 2, 3, 4, 5, 6]):.1f}"
    '3.5 [1.5, 5.5]'
    """
    values, weights = np.broadcast_arrays(np.asarray(values, float), np.asarray(weights, float))
    values, weights = values[np.isfinite(values)], weights[np.isfinite(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else np.nan, np.nan, np.nan)
    mean, shares = float(np.average(values, weights=weights)), weights / weights.sum()
    # The jackknife's standard error, which for equal weights is the usual s / √n.
    left_out = (mean - shares * values) / (1 - shares)
    error = left_out.std() * np.sqrt(len(values) - 1)
    margin = float(stats.t.ppf(0.975, len(values) - 1) * error)
    return Estimate(mean, mean - margin, mean + margin)
