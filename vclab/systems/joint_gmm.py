"""Regression from a joint Gaussian mixture (Kain and Macon, 1998; Toda et al., 2007). Lesson 07."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from vclab.algorithms.em import fit_mixture
from vclab.algorithms.mlpg import generate, with_deltas
from vclab.algorithms.neighbours import nearest
from vclab.algorithms.regression import Regression
from vclab.speech.features import Features
from vclab.speech.pairing import Stretch, parallel_stretches
from vclab.speech.world import BINS
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array
from vclab.systems.interface import Mapping
from vclab.systems.si.classifier import Classifier, phone_evidence
from vclab.systems.si.model import load_si_model

EVIDENCE_SCALE = 0.12  # brings phone evidence to about the size of the cepstra beside it
NEIGHBOURS = 24
MOST_FRAMES = 120_000


@dataclass(frozen=True)
class JointGmmSettings:
    """The defaults are the NMF paper's baseline. Lessons 07 and 12 turn the others on."""

    mixtures: int = 32
    iterations: int = 30
    least_frames: int = 50  # for a mixture to be kept
    deltas: bool = False  # and with them MLPG
    realign: bool = False
    ensemble: int = 1  # mixtures of Gaussians to train from different starts, and average
    source_floor: float = 0.0  # added to the source's variances, as a share of the global ones
    phone_dimensions: int = 0  # of the SI classifier's evidence, as more input
    exemplar_share: float = 0.0  # how far to pull the result towards real target frames
    trusted_band: float = 1.0  # of the input: resampling and codecs each cut the top differently
    seed: int = 0

    def __post_init__(self) -> None:
        if (
            min(self.ensemble, self.least_frames) < 1
            or max(self.exemplar_share, self.trusted_band) > 1
        ):
            raise VclabError("ensemble and least_frames start at 1, and shares end at 1.")


@dataclass(frozen=True, eq=False, repr=False)
class JointGmm:
    NEEDS_SOURCE: ClassVar = True
    ADJUSTABLE: ClassVar = frozenset[str]()

    settings: JointGmmSettings
    regressions: tuple[Regression, ...] = ()
    classifier: Classifier | None = None
    phone_axes: Array | None = None  # (units, phone_dimensions)
    exemplars: Array | None = None  # (J, n): target features, then their source's phone evidence

    @classmethod
    def fit(
        cls, sources: Sequence[Features], targets: Sequence[Features], settings: JointGmmSettings
    ) -> Self:
        """Align, stack each source frame with its target twin, and fit a mixture to the stacks."""
        stretches = parallel_stretches(sources, targets)
        sources = list(dict.fromkeys(stretch.source for stretch in stretches))
        system, evidence = cls(settings), [np.zeros((len(source), 0)) for source in sources]
        if settings.phone_dimensions:
            system, evidence = system._with_phone_axes(sources)
        inputs = {
            s: np.hstack([system._heard(s), e]) for s, e in zip(sources, evidence, strict=True)
        }
        outputs = {target: system._timbre(target) for target in targets}

        def stacked(pairs: Sequence[Stretch]) -> tuple[Array, Array]:
            x = np.vstack([inputs[pair.source][pair.source_frames] for pair in pairs])
            y = np.vstack([outputs[pair.target][pair.target_frames] for pair in pairs])
            return x[:: len(x) // MOST_FRAMES + 1], y[:: len(x) // MOST_FRAMES + 1]

        x, y = stacked([stretch.aligned() for stretch in stretches])
        if settings.realign:
            # Two voices are easier to align once they sound alike, even roughly.
            rough = _regress(
                x[::3], y[::3], replace(settings, mixtures=4, iterations=3, ensemble=1)
            )
            guesses = {s: np.pad(rough[0].predict(inputs[s])[0], ((0, 0), (1, 0))) for s in sources}
            order = sources[0].mel_cepstrum.shape[1]
            x, y = stacked([one.aligned(guesses[one.source][:, :order]) for one in stretches])
        exemplars = np.hstack([y, x[:, y.shape[1] :]])[::2].astype(np.float32)
        return replace(
            system,
            regressions=_regress(x, y, settings),
            exemplars=exemplars if settings.exemplar_share else None,
        )

    @property
    def summary(self) -> str:
        return " + ".join(str(len(one.source)) for one in self.regressions) + " mixtures"

    def convert(self, source: Features) -> Mapping:
        evidence = np.zeros((len(source), 0))
        if self.classifier and self.phone_axes is not None:
            evidence = (
                phone_evidence(self.classifier.log_posteriors(source), source) @ self.phone_axes
            )
        frames = np.hstack([self._heard(source), evidence])
        each_mean, each_variance, chosen = zip(
            *(r.predict(frames) for r in self.regressions), strict=True
        )
        means, variances = np.mean(each_mean, axis=0), np.mean(each_variance, axis=0)
        order = int(self.settings.deltas)
        timbre = generate(means, variances, order)  # with no deltas, this returns the means
        if self.exemplars is not None:
            guess, centre = (
                np.hstack([with_deltas(timbre, order), evidence]),
                self.exemplars.mean(0),
            )
            selection = nearest(guess - centre, self.exemplars - centre, NEIGHBOURS)
            real = selection @ self.exemplars[:, : means.shape[1]]
            timbre = generate(
                means + self.settings.exemplar_share * (real - means), variances, order
            )
        details = {"mixtures": chosen[0], "means": means, "variances": variances}
        return Mapping(source.with_timbre(timbre), details)

    def _timbre(self, features: Features) -> Array:
        return with_deltas(features.mel_cepstrum[:, 1:], int(self.settings.deltas))

    def _heard(self, source: Features) -> Array:
        """The source's timbre, with the envelope held level above the trusted band."""
        envelope, edge = source.envelope.copy(), round(self.settings.trusted_band * (BINS - 1))
        envelope[:, edge:] = envelope[:, [edge]]
        return self._timbre(replace(source, envelope=envelope))

    def _with_phone_axes(self, sources: Sequence[Features]) -> tuple[Self, list[Array]]:
        """Find the evidence's principal axes. Also returns each source's evidence along them."""
        si = load_si_model("classifier-118")
        heard = map_threads(
            lambda source: phone_evidence(si.log_posteriors(source), source), sources
        )
        spoken = np.vstack([e[source.is_speech] for e, source in zip(heard, sources, strict=True)])
        axes = (
            EVIDENCE_SCALE
            * np.linalg.eigh(spoken.T @ spoken)[1][:, -self.settings.phone_dimensions :]
        )
        return replace(self, classifier=si.classifier, phone_axes=axes), [e @ axes for e in heard]


def _regress(x: Array, y: Array, settings: JointGmmSettings) -> tuple[Regression, ...]:
    floor = np.append(settings.source_floor * x.var(axis=0), np.zeros(y.shape[1])) + 1e-6
    mixtures = [
        fit_mixture(
            np.hstack([x, y]),
            settings.mixtures,
            iterations=settings.iterations,
            variance_floor=floor,
            least_frames=settings.least_frames,
            seed=settings.seed + member,
        )
        for member in range(settings.ensemble)
    ]
    return tuple(Regression.from_joint(mixture, x.shape[1]) for mixture in mixtures)
