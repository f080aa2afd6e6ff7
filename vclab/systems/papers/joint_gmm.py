"""The NMF paper's baseline (§4.1): regression from a joint Gaussian mixture. Lesson 07.

The method is that of Kain and Macon (1998). With deltas, it is that of Toda et al. (2007).
"""

from dataclasses import dataclass
from typing import Annotated, Self, TypedDict

import numpy as np
from pydantic import Field

from vclab.algorithms.em import fit_mixture
from vclab.algorithms.mlpg import generate, with_deltas
from vclab.algorithms.regression import Regression
from vclab.speech.features import Features
from vclab.support.settings import Count, Iterations, Seed
from vclab.support.types import Array
from vclab.systems.interface import Converted
from vclab.systems.training_speech import TrainingSpeech

Mixtures = Annotated[int, Field(ge=1, le=2048)]
MOST_FRAMES = 120_000


class Prediction(TypedDict):
    means: Array  # (frames, 24), or 48 with deltas
    variances: Array
    mixtures: Array  # (frames,): the likeliest component


@dataclass(frozen=True, eq=False, repr=False)
class JointGmm:
    regression: Regression
    deltas: bool

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        mixtures: Mixtures = 32,
        iterations: Iterations = 30,
        least_frames: Count = 50,  # for a mixture to be kept
        deltas: bool = False,  # and with them MLPG
        seed: Seed = 0,
    ) -> Self:
        x, y = speech.aligned(lambda one: with_deltas(one.timbre, order=deltas), MOST_FRAMES)
        return cls(regress(x, y, mixtures, iterations, least_frames, seed), deltas)

    @property
    def summary(self) -> str:
        return f"{len(self.regression.source)} mixtures"

    def convert(self, source: Features) -> Converted[Prediction]:
        means, variances, chosen = self.regression.predict(with_deltas(source.timbre, self.deltas))
        timbre = generate(means, variances, order=self.deltas)  # with no deltas: the means
        found = Prediction(means=means, variances=variances, mixtures=chosen)
        return Converted(source.with_timbre(timbre), found)


def regress(
    x: Array,
    y: Array,
    mixtures: int,
    iterations: int,
    least_frames: int,
    seed: int,
    x_floor: float = 0,
) -> Regression:
    """Stack each source frame with its twin, fit a mixture to the stacks, and split it again.

    `x_floor` is added to the source's variances, as a share of the global ones.
    """
    floor = np.append(x_floor * x.var(axis=0), np.zeros(y.shape[1])) + 1e-6
    joint = fit_mixture(
        np.hstack([x, y]),
        mixtures,
        iterations=iterations,
        variance_floor=floor,
        least_frames=least_frames,
        seed=seed,
    )
    return Regression.from_joint(joint, x.shape[1])
