"""Predicting one half of a joint Gaussian mixture from the other. Lesson 07."""

from dataclasses import dataclass

import numpy as np

from vclab.algorithms.gmm import Mixture, heaviest
from vclab.support.types import Array


@dataclass(frozen=True, eq=False)
class Regression:
    """One straight line for each component, and a mixture that says which line applies."""

    source: Mixture  # over x alone
    slopes: Array  # (K, X, Y)
    target_means: Array  # (K, Y)
    variances: Array  # (K, Y): what is left of y once x is known

    @classmethod
    def from_joint(cls, joint: Mixture, source_size: int) -> Regression:
        """Split a full-covariance mixture over [x, y], where x has `source_size` dimensions."""
        x, y = slice(source_size), slice(source_size, None)
        covariances = joint.covariances
        slopes = np.linalg.solve(covariances[:, x, x], covariances[:, x, y])
        left_over = covariances[:, y, y] - covariances[:, y, x] @ slopes
        source = Mixture(joint.weights, joint.means[:, x], covariances[:, x, x])
        return cls(source, slopes, joint.means[:, y], np.diagonal(left_over, axis1=1, axis2=2))

    def predict(self, frames: Array) -> tuple[Array, Array, Array]:
        """The minimum mean-square error estimate of y from frames (L, X).

        Returns its means (L, Y), its variances (L, Y), and each frame's likeliest component (L,).
        """
        shares = self.source.responsibilities(frames)[0]
        members = shares.T.tocsr()
        means = shares @ self.target_means
        for k, slope in enumerate(self.slopes):
            own = slice(*members.indptr[k : k + 2])
            rows, weights = members.indices[own], members.data[own, None]
            means[rows] += weights * ((frames[rows] - self.source.means[k]) @ slope)
        return means, shares @ self.variances, heaviest(shares)
