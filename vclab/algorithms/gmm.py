"""Gaussian mixtures, full or diagonal, and what they say about frames. Lesson 07."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dtrtri

from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

NEGLIGIBLE = 12.0  # a component e¹² times less likely than the best gets no share of a frame
CHUNK_CELLS = 500_000  # frames × components scored at a time
BAND = 24  # dimensions whitened at a time


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """K Gaussians in D dimensions."""

    weights: Array  # (K,)
    means: Array  # (K, D)
    covariances: Array  # (K, D, D), or the diagonals alone, (K, D)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return "<Mixture of {} Gaussians in {} dimensions>".format(*self.means.shape)

    @property
    def is_diagonal(self) -> bool:
        return self.covariances.ndim == 2

    def log_densities(self, frames: Array) -> Array:
        """log N(frame | mean, covariance) with no weights, (frames, K). Mind its size."""
        centred = (frames - self._centre).astype(np.float32)  # float32 is accurate near zero
        ones = np.ones((len(frames), 1), np.float32)
        if self.is_diagonal:
            return np.hstack([ones, centred, centred**2]) @ self._quadratic_form
        whiteners, constants = self._whiteners
        columns = np.hstack([ones, centred]).T
        distances = np.zeros((len(self), len(frames)), np.float32)
        for part in chunks(len(frames), 256):  # small enough to stay in the processor's cache
            for whitener in whiteners:
                white = whitener @ columns[: whitener.shape[1], part]
                white = white.reshape(-1, len(self), white.shape[1])
                distances[:, part] += np.einsum("dkn,dkn->kn", white, white)
        return constants - 0.5 * distances.T

    def responsibilities(
        self, frames: Array, reach: float = NEGLIGIBLE
    ) -> tuple[sparse.csr_array, Array]:
        """The E step (mapping paper Eq. 1): each component's share of each frame, (frames, K).

        Also returns each frame's log-likelihood, (frames,). Few components have a share worth
        keeping, so the table is sparse, and memory does not grow with frames × K.
        """
        log_weights = np.log(self.weights).astype(np.float32)

        def share_out(part: slice) -> tuple[sparse.csr_array, Array]:
            scores = self.log_densities(frames[part])
            scores += log_weights
            best = scores.max(axis=1)
            kept = np.flatnonzero(scores >= (best - reach)[:, None])
            rows, columns = np.divmod(kept.astype(np.int32), len(self))  # for a smaller table
            shares = np.exp(scores[rows, columns] - best[rows])
            totals = np.bincount(rows, shares)
            table = sparse.csr_array((shares / totals[rows], (rows, columns)), shape=scores.shape)
            return table, best + np.log(totals)

        tables, likelihoods = zip(*map_threads(share_out, self._chunks_of(frames)), strict=True)
        return sparse.vstack(tables, format="csr"), np.concatenate(likelihoods)

    def scored(self, frames: Array, reduce: Callable[[Array], Array]) -> Array:
        """`reduce(log_densities(frames))`, a few frames at a time and on all cores."""
        parts = self._chunks_of(frames)
        return np.concatenate(map_threads(lambda p: reduce(self.log_densities(frames[p])), parts))

    def _chunks_of(self, frames: Array) -> list[slice]:
        """Slices of `frames` for which `log_densities` is of a handy size."""
        self.log_densities(frames[:1])  # prepare once, before the threads start
        return chunks(len(frames), int(np.clip(CHUNK_CELLS // len(self), 128, 2048)))

    def pooled(self) -> tuple[Array, Array]:
        """The mean (D,) and variance (D,) of a diagonal mixture taken as a whole."""
        mean = np.average(self.means, axis=0, weights=self.weights)
        spreads = self.covariances + (self.means - mean) ** 2
        return mean, np.average(spreads, axis=0, weights=self.weights)

    @cached_property
    def _centre(self) -> Array:
        return np.average(self.means, axis=0, weights=self.weights)

    @cached_property
    def _quadratic_form(self) -> Array:
        """A diagonal log density is linear in 1, x and x², so one product scores everything."""
        means, precisions = self.means - self._centre, 1 / self.covariances
        constants = -0.5 * (np.log(2 * np.pi / precisions) + means**2 * precisions).sum(axis=1)
        return np.vstack([constants, (means * precisions).T, -0.5 * precisions.T], dtype=np.float32)

    @cached_property
    def _whiteners(self) -> tuple[list[Array], Array]:
        """Maps from [1, x] to whitened x, for all components at once, and the log normalisers.

        The maps are triangular. Cutting them into bands skips most of the zeros.
        """
        inverses, constants = self.inverse_factors
        shifts = -inverses @ (self.means - self._centre)[:, :, None]
        maps = np.concatenate([shifts, inverses], axis=2, dtype=np.float32).swapaxes(0, 1)
        bands = [maps[b, :, : b.stop + 1].reshape(-1, b.stop + 1) for b in chunks(len(maps), BAND)]
        return bands, constants

    @cached_property
    def inverse_factors(self) -> tuple[Array, Array]:
        """The inverse of each covariance's Cholesky factor, and its log density at the mean."""
        factors = np.linalg.cholesky(self.covariances)
        diagonals = np.diagonal(factors, axis1=1, axis2=2)
        constants = -np.log(np.sqrt(2 * np.pi) * diagonals).sum(axis=1).astype(np.float32)
        return np.array([dtrtri(factor, lower=True)[0] for factor in factors]), constants


def heaviest(shares: sparse.csr_array) -> Array:
    """The column of each row's largest share, (frames,). scipy's `argmax` loops in Python."""
    rows = np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))
    return shares.indices[np.lexsort((shares.indices, -shares.data, rows))[shares.indptr[:-1]]]
