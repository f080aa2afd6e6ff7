"""Deltas, and maximum-likelihood parameter generation (mapping paper Eqs. 4–11). Lesson 07."""

import numpy as np
from scipy.linalg import solveh_banded

from vclab.support.errors import VclabError
from vclab.support.parallel import chunks
from vclab.support.types import Array

WINDOWS = np.array([[0.0, 1.0, 0.0], [-0.5, 0.0, 0.5], [1.0, -2.0, 1.0]])  # static, Δ, ΔΔ


def with_deltas(frames: Array, order: int = 2) -> Array:
    """(L, D) → [static, Δ, ΔΔ] up to `order`, (L, (order + 1) * D). Eqs. 4–5.

    >>> with_deltas(np.array([[0.0], [1.0], [4.0]]))[1].tolist()
    [1.0, 2.0, 2.0]
    """
    padded = np.pad(frames, ((1, 1), (0, 0)), mode="edge")
    before, now, after = padded[:-2], frames, padded[2:]
    return np.hstack([a * before + b * now + c * after for a, b, c in WINDOWS[: order + 1]])


def generate(means: Array, variances: Array, order: int = 2) -> Array:
    """The path (L, D) whose statics and deltas best fit each frame's Gaussian. Eq. 6.

    Means and variances are laid out as `with_deltas` gives them, (L, (order + 1) * D).
    """
    if not (np.isfinite(means).all() and np.all(variances > 0)):
        raise VclabError("MLPG needs finite means and positive variances.")
    shape = len(means), order + 1, -1
    means, variances = means.reshape(shape), np.broadcast_to(variances, means.shape).reshape(shape)
    groups = chunks(means.shape[2], 4)  # dimensions are independent, so a few go at a time
    return np.hstack([_solve(means[..., group], variances[..., group]) for group in groups])


def _solve(means: Array, variances: Array) -> Array:
    """Solve W'PW c = W'P μ for the path c, (L, D). Means and variances are (L, streams, D).

    μ (Eq. 7) holds the means, and P (Eq. 8) has the precisions on its diagonal. W (Eqs. 9–11) is
    `with_deltas` as a matrix.
    """
    count, precisions = len(means), 1 / variances.astype(float)
    precisions[[0, -1], 1:] = 0  # the end frames lack a neighbour, so their deltas say nothing
    pulls = precisions * means  # P μ

    # W'PW has five diagonals. Frame t adds to the three rows t − 1, t and t + 1.
    bands: Array = np.zeros((3, count + 2, precisions.shape[2]))
    right = np.zeros(bands.shape[1:])
    for stream, window in enumerate(WINDOWS[: means.shape[1]]):
        for i in range(3):
            right[i : i + count] += window[i] * pulls[:, stream]
            for j in range(i, 3):
                bands[j - i, i : i + count] += window[i] * window[j] * precisions[:, stream]
    # The dimensions go end to end into one banded system.
    bands = bands[:, 1:-1].swapaxes(1, 2).reshape(3, -1)
    return solveh_banded(bands, right[1:-1].T.ravel(), lower=True).reshape(-1, count).T
