"""Fitting a Gaussian mixture by expectation–maximisation (EM). Lesson 07."""

from typing import Literal

import numpy as np
from scipy import sparse
lazy from sklearn.cluster import KMeans

from vclab.algorithms.contenders import Contenders
from vclab.algorithms.gmm import Mixture
from vclab.support.errors import VclabError
from vclab.support.parallel import chunks, map_threads, single_threaded_blas
from vclab.support.types import Array

LEAST_VARIANCE = 1e-8  # for a feature that never changes
K_MEANS_ITERATIONS = 4


def fit_mixture(
    frames: Array,
    count: int,
    *,
    covariance: Literal["full", "diagonal"] = "full",
    iterations: int = 30,
    tolerance: float = 1e-3,
    variance_floor: float | Array = 1e-6,
    least_frames: float = 1.0,
    seed: int = 0,
) -> Mixture:
    """Fit up to `count` Gaussians to frames (L, D).

    A component left with under `least_frames` frames is dropped, so fewer may come back. EM ends
    early once the log-likelihood per frame gains less than `tolerance`.
    """
    frames = np.asarray(frames, dtype=np.float32)
    if frames.ndim != 2 or frames.size == 0 or not np.isfinite(frames).all():
        raise VclabError("A mixture needs a table of finite numbers, one frame a row.")
    if count < 1:
        raise VclabError("A mixture needs at least one component.")
    is_diagonal = covariance == "diagonal"
    with single_threaded_blas():
        shares = k_means(frames, min(count, max(int(len(frames) / least_frames), 1)), seed)
        mixture = maximise(frames, shares, is_diagonal, variance_floor, least_frames)
        reached, contenders = -np.inf, Contenders(frames)
        for _ in range(iterations):
            shares, log_likelihoods = contenders.responsibilities(mixture)  # the E step
            mixture = maximise(frames, shares, is_diagonal, variance_floor, least_frames)
            if abs(log_likelihoods.mean() - reached) < tolerance:
                break
            reached = log_likelihoods.mean()
    return mixture


def maximise(
    frames: Array,
    shares: sparse.csr_array,
    is_diagonal: bool = False,
    variance_floor: float | Array = 1e-6,
    least_frames: float = 1.0,
) -> Mixture:
    """The M step: each component takes the mean and covariance of its share of the frames."""
    counts = shares.sum(axis=0)
    kept = np.flatnonzero(counts >= min(least_frames - 1e-3, counts.max()))
    members = shares.T.tocsr()[kept]
    # Rows sum to one. Dividing the whole table would copy it twice.
    members.data = np.repeat(1 / counts[kept], np.diff(members.indptr)) * members.data
    floor = np.broadcast_to(np.maximum(variance_floor, LEAST_VARIANCE), frames.shape[1])
    weights = counts[kept] / counts[kept].sum()
    if is_diagonal:
        means, variances = weighted_moments(frames, members)
        return Mixture(weights, means, np.maximum(variances, floor))

    def moments(component: int) -> tuple[Array, Array]:
        own = slice(*members.indptr[component : component + 2])
        rows, row_weights = (
            frames.take(members.indices[own], 0),
            members.data[own].astype(np.float32),
        )
        mean = row_weights @ rows
        rows -= mean
        rows *= np.sqrt(row_weights)[:, None]
        covariance = (rows.T @ rows).astype(float)
        # The second term outweighs float32's rounding, so the matrix stays positive definite.
        return mean, covariance + np.diag(floor + 1e-5 * covariance.diagonal())

    all_means, covariances = zip(*map_threads(moments, range(len(kept))), strict=True)
    return Mixture(weights, np.array(all_means, dtype=float), np.array(covariances))


def weighted_moments(values: Array, members: sparse.csr_array) -> tuple[Array, Array]:
    """Means and variances, (K, D) each, of values (L, D) under weights (K, L) that sum to one."""
    means, squares = np.empty((2, members.shape[0], values.shape[1]))
    for columns in chunks(values.shape[1], 8):  # a few at a time, as they go to double precision
        part = values[:, columns].astype(float)
        means[:, columns] = members @ part
        squares[:, columns] = members @ np.square(part, out=part)
    return means, np.maximum(squares - means**2, 0)


def k_means(frames: Array, count: int, seed: int) -> sparse.csr_array:
    """A start for EM: give each frame wholly to its nearest of `count` centres, (L, count)."""
    direction = np.linspace(1, 2, frames.shape[1])  # unequal frames differ along it
    shadows = np.concatenate([frames[part] @ direction for part in chunks(len(frames))])
    distinct = np.unique(shadows, return_index=True)[1]
    if len(distinct) <= count or count > 256:  # careful seeding would take longer than EM itself
        chosen = np.random.default_rng(seed).permutation(np.sort(distinct))[:count]
        start, count = frames[chosen], len(chosen)
    else:
        start = "k-means++"
    clusters = KMeans(count, init=start, n_init=1, max_iter=K_MEANS_ITERATIONS, random_state=seed)
    labels = clusters.fit_predict(frames)
    return sparse.csr_array((np.ones(len(frames)), (np.arange(len(frames)), labels)))
