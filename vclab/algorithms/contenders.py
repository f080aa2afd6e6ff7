"""A quicker E step: most components are so far from a frame that they need not be scored again.

The idea is the sparse EM of Neal and Hinton (1998).
"""

import numpy as np
from scipy import sparse

from vclab.algorithms.gmm import NEGLIGIBLE, Mixture
from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

REACH = 50.0  # a component within e⁵⁰ of a frame's best may yet win a share of it
OUTSIDE = 48.0


class Contenders:
    """Gives `Mixture.responsibilities` for one set of frames, at each step of EM in turn."""

    def __init__(self, frames: Array) -> None:
        self.frames = frames
        self.table = sparse.csc_array((0, 0))  # (frames, K): who contends for which frame
        self.outsiders = np.zeros(0, bool)  # the contenders near the end of the reach

    def responsibilities(self, mixture: Mixture) -> tuple[sparse.csc_array, Array]:
        if mixture.is_diagonal:  # one product scores them all
            return mixture.responsibilities(self.frames)
        if is_known := self.table.shape[1] == len(mixture):
            scores, best = self._below_best(self._scores(mixture))
        # Once an outsider wins a share, so might a component that was out of reach.
        if not is_known or (scores[self.outsiders] >= -NEGLIGIBLE).any():
            shares, log_likelihoods = mixture.responsibilities(self.frames, REACH)
            self.table = shares.tocsc()
            scores, best = self._below_best(
                np.log(self.table.data) + log_likelihoods[self.table.indices]
            )
            self.outsiders = scores < -OUTSIDE
        kept = np.flatnonzero(scores >= -NEGLIGIBLE)
        rows, weights = self.table.indices[kept], np.exp(scores[kept])
        totals = np.bincount(rows, weights)
        columns = weights / totals[rows], rows, np.searchsorted(kept, self.table.indptr)
        return sparse.csc_array(columns, shape=self.table.shape), best + np.log(totals)

    def _below_best(self, scores: Array) -> tuple[Array, Array]:
        best = np.full(len(self.frames), -np.inf, scores.dtype)
        np.maximum.at(best, self.table.indices, scores)
        return scores - best[self.table.indices], best

    def _scores(self, mixture: Mixture) -> Array:
        inverses, constants = mixture.inverse_factors
        contested = np.split(self.table.indices, self.table.indptr[1:-1])

        half = self.frames.shape[1] // 2

        def score(k: int) -> Array:
            mean, whitener = mixture.means[k].astype("f"), inverses[k].T.astype("f", order="C")
            distances = np.empty(len(contested[k]), np.float32)
            for part in chunks(len(distances), 1024):  # which stay in the processor's cache
                rows = self.frames.take(contested[k][part], axis=0, mode="clip")
                rows -= mean
                # The whitener is triangular, so its first half needs only half of each frame.
                first, second = rows[:, :half] @ whitener[:half, :half], rows @ whitener[:, half:]
                distances[part] = np.einsum("nd,nd->n", first, first) + np.einsum(
                    "nd,nd->n", second, second
                )
            return constants[k] + np.log(mixture.weights[k]) - distances / 2

        return np.concatenate(map_threads(score, range(len(mixture))))
