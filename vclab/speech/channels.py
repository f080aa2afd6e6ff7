"""From samples as they are stored to one channel with full scale at ±1."""

from collections.abc import Sequence

import numpy as np

from vclab.support.types import Array

# Speech is in the centre or the front pair, so either keeps its level. FFmpeg's channel names.
SURROUND_WEIGHTS = {"FC": 1.0, "FL": 0.5, "FR": 0.5, "LFE": 0.0}
REAR_WEIGHT = 0.35


def as_float(samples: Array) -> Array:
    """Integers scaled by their type's range. Unsigned ones have their zero in its middle.

    >>> as_float(np.array([0, 128, 192], np.uint8)).tolist()
    [-1.0, 0.0, 0.5]
    """
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    full_scale = 2.0 ** (8 * samples.itemsize - 1)
    return samples.astype(np.float32) / full_scale - (samples.dtype.kind == "u")


def mixed_down(samples: Array, names: Sequence[str] = ()) -> Array:
    """(samples, channels) → (samples,): the mean, or a weighted sum for surround sound."""
    count = samples.shape[1]
    if count == 1:
        return samples[:, 0]
    weights = np.full(count, 1 / count)
    if "FC" in names:
        weights = np.array([SURROUND_WEIGHTS.get(name, REAR_WEIGHT) for name in names])
    some = samples[:: 1 + len(samples) // 100_000]
    if np.isfinite(some).all() and np.ptp(some, axis=0).any():
        covariance = np.cov(some.T)
        power = covariance.diagonal()
        first = np.argmax(power > 0)
        # A channel that a cable has turned upside down would cancel the first.
        weights[covariance[first] < -0.5 * np.sqrt(power[first] * power)] *= -1
        # One sound in all the channels would add up to more than it is in any.
        weights /= np.sqrt(max(1, weights @ covariance @ weights / power.max()))
    return samples @ weights.astype(samples.dtype)
