"""The target's mixtures as a stock of sounds (mapping paper §2.4, §2.6). Lesson 08."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage, sparse

from vclab.algorithms.em import weighted_moments
from vclab.algorithms.gmm import Mixture
from vclab.algorithms.mlpg import generate, with_deltas
from vclab.speech.features import Features
from vclab.support.types import Array

LEVEL_RANGE = 6.0  # of c0 below speech, in nepers, so that digital silence is an ordinary pause
VARIANCE_FLOOR = 0.01  # of the global variance
LEAST_FRAMES = 5

Prosody = Literal["mixtures", "source"]


def observations(features: Features) -> Array:
    """c0 … c24 with deltas and delta-deltas, (frames, 75), at a normalised level (§2.3)."""
    cepstrum = features.mel_cepstrum.astype(np.float32)
    cepstrum[:, 0] = np.maximum(cepstrum[:, 0] - features.speech_level, -LEVEL_RANGE)
    return with_deltas(cepstrum).astype(np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Codebook:
    """Diagonal Gaussians over `observations`, each with the pitch of the frames that it holds."""

    mixture: Mixture
    pitch_means: Array  # (K, 3): log F0, its delta and its delta-delta
    pitch_variances: Array  # (K, 3)
    voicing: Array  # (K,): the share of frames that were voiced

    def __len__(self) -> int:
        return len(self.mixture)

    @classmethod
    def of(cls, mixture: Mixture, shares: sparse.csr_array, f0: Array) -> Codebook:
        """Eq. 2, from the responsibilities (L, K) and the F0 in Hz (L,) of the training frames.

        The paper averages F0 over all frames. We take its logarithm, over the voiced ones.
        """
        voiced = np.flatnonzero(f0)
        # Interpolating across unvoiced frames keeps the deltas at the edges of a run sensible.
        contour = np.interp(np.arange(len(f0)), voiced, np.log(f0[voiced]))
        pitch = with_deltas(contour[:, None])[voiced]
        voiced_counts = shares[voiced].sum(axis=0)
        members = sparse.csr_array(shares[voiced].T / np.maximum(voiced_counts, 1e-12)[:, None])
        means, variances = weighted_moments(pitch, members)  # Eq. 2
        means[voiced_counts < 1e-6] = pitch.mean(axis=0)
        variances = np.maximum(variances, VARIANCE_FLOOR * pitch.var(axis=0) + 1e-10)
        return cls(mixture, means, variances, voiced_counts / np.maximum(shares.sum(axis=0), 1e-12))

    def speak(
        self, source: Features, selection: sparse.csr_array, smooth: bool, prosody: Prosody
    ) -> Features:
        """Features from the mixtures chosen for each frame: weights (frames, K) that sum to one."""

        def trajectory(means: Array, variances: Array) -> Array:
            return generate(means, variances) if smooth else np.hsplit(means, 3)[0]  # Eq. 6

        cepstrum = trajectory(selection @ self.mixture.means, selection @ self.mixture.covariances)
        if prosody == "source":
            return source.with_timbre(cepstrum[:, 1:])
        f0 = np.zeros(len(source))
        means, variances = selection @ self.pitch_means, selection @ self.pitch_variances
        for run in ndimage.find_objects(ndimage.label(selection @ self.voicing > 0.5)[0]):
            f0[run] = np.exp(trajectory(means[run], variances[run])[:, 0])
        spoken = source.with_mel_cepstrum(cepstrum).with_f0(f0)
        return spoken.with_power(spoken.power * source.power.mean() / spoken.power.mean())


def one_each(chosen: Array, count: int) -> sparse.csr_array:
    """Indices (frames,) as a selection (frames, count), with all weight on one mixture a frame."""
    rows = np.ones(len(chosen)), chosen, np.arange(len(chosen) + 1)
    return sparse.csr_array(rows, shape=(len(chosen), count))


def joined_pitch(targets: Sequence[Features]) -> Array:
    """The F0 of all recordings end to end, with hum in the pauses counted as unvoiced."""
    return np.concatenate([target.f0 * target.is_speech for target in targets])
