"""Several small joint mixtures that also hear phones, corrected by real frames. Lesson 12."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from vclab.algorithms.mlpg import generate, with_deltas
from vclab.algorithms.neighbours import nearest, unit_length
from vclab.algorithms.regression import Regression
from vclab.speech.envelope import BINS
from vclab.speech.features import Features
from vclab.speech.pairing import parallel_stretches
from vclab.support.parallel import map_threads
from vclab.support.settings import Count, FrameStep, Iterations, Neighbours, Seed, Share, Weight
from vclab.support.types import Array
from vclab.systems.interface import Converted
from vclab.systems.papers.joint_gmm import MOST_FRAMES, Mixtures, Prediction, regress
from vclab.systems.rendering import noisiness
from vclab.systems.si.classifier import Classifier, phone_evidence
from vclab.systems.si.model import load_si_model
from vclab.systems.training_speech import TrainingSpeech, paired_rows

EVIDENCE_SCALE = 0.12  # brings phone evidence to about the size of the cepstra beside it


@dataclass(frozen=True, eq=False, repr=False)
class EnsembleGmm:
    deltas: bool
    trusted_band: float
    classifier: Classifier | None = None
    phone_axes: Array | None = None  # (units, phone_dimensions)
    regressions: tuple[Regression, ...] = ()
    exemplars: Array | None = None  # (J, n): target features, then their source's phone evidence

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        mixtures: Mixtures = 16,
        iterations: Iterations = 2,
        least_frames: Count = 300,
        deltas: bool = True,
        ensemble: Annotated[int, Field(ge=1, le=64)] = 4,  # trained from different starts
        source_floor: Weight = 0.01,
        phone_dimensions: Neighbours = 32,  # of the SI classifier's evidence, as more input
        trusted_band: Share = 0.9,  # of the input: resampling and codecs each cut the top their way
        realign: bool = True,
        seed: Seed = 0,
    ) -> Self:
        unaligned = parallel_stretches(speech.all_sources, speech.all_targets)
        frames = sum(len(one.source_frames) for one in unaligned)
        unaligned = unaligned[:: frames // (2 * MOST_FRAMES) + 1]  # whole sentences, then frames
        sources = [*dict.fromkeys(one.source for one in unaligned)]
        system = cls(deltas, trusted_band)
        if phone_dimensions:
            system = system._with_phone_axes(sources, phone_dimensions)
        inputs = dict(zip(sources, map_threads(system._inputs, sources), strict=True))

        def stacked(cepstrum_of: Callable[[Features], Array]) -> tuple[Array, Array]:
            pairs = map_threads(lambda one: one.aligned(cepstrum_of(one.source)), unaligned)
            return paired_rows(
                pairs, inputs.__getitem__, lambda one: with_deltas(one.timbre, deltas), MOST_FRAMES
            )

        x, y = stacked(lambda one: one.mel_cepstrum)
        if realign:  # two voices are easier to align once they sound alike, even roughly
            rough = regress(x[::3], y[::3], 4, 3, least_frames, seed, source_floor)
            order = sources[0].timbre.shape[1]
            guesses = {
                s: np.pad(rough.predict(inputs[s])[0][:, :order], ((0, 0), (1, 0))) for s in sources
            }
            x, y = stacked(guesses.__getitem__)
        regressions = tuple(
            regress(x, y, mixtures, iterations, least_frames, (seed + n) % 2**32, source_floor)
            for n in range(ensemble)
        )
        exemplars = np.hstack([y, x[:, y.shape[1] :]], dtype=np.float32)[::2]
        return replace(system, regressions=regressions, exemplars=exemplars)

    @property
    def summary(self) -> str:
        return " + ".join(str(len(one.source)) for one in self.regressions) + " mixtures"

    def convert(
        self,
        source: Features,
        *,
        exemplar_share: Share = 1.0,  # how far to pull the result towards real target frames
        neighbours: Neighbours = 6,
        frame_step: FrameStep = 1,
        doubt_in_noise: Share = 0.0,  # how much less to pull there: a clear wrong sound costs words
    ) -> Converted[Prediction]:
        frames = self._inputs(source, frame_step)
        predictions = map_threads(lambda one: one.predict(frames), self.regressions)
        each_mean, each_variance, chosen = zip(*predictions, strict=True)
        means, variances = np.mean(each_mean, axis=0), np.mean(each_variance, axis=0)
        timbre, size = generate(means, variances, self.deltas), means.shape[1]
        exemplar_share *= 1 - doubt_in_noise * noisiness(source)
        if exemplar_share and self.exemplars is not None:
            guess = np.hstack([with_deltas(timbre, self.deltas), frames[:, size:]])
            centre, keys = self._centred
            selection = nearest(guess - centre, keys, neighbours, step=frame_step, are_unit=True)
            pull = selection @ self.exemplars[:, :size] - means
            timbre = generate(means + exemplar_share * pull, variances, self.deltas)
        found = Prediction(means=means, variances=variances, mixtures=chosen[0])
        return Converted(source.with_timbre(timbre), found)

    @cached_property
    def _centred(self) -> tuple[Array, Array]:
        exemplars: Any = self.exemplars
        return exemplars.mean(axis=0), unit_length(exemplars - exemplars.mean(axis=0))

    def _inputs(self, source: Features, frame_step: int = 1) -> Array:
        """The timbre, with the envelope held level above the trusted band, and phone evidence."""
        envelope, edge = source.envelope.copy(), round(self.trusted_band * (BINS - 1))
        envelope[:, edge:] = envelope[:, [edge]]
        timbre = with_deltas(source.with_envelope(envelope).timbre, self.deltas)
        if self.classifier is None:
            return timbre
        evidence = phone_evidence(self.classifier.log_posteriors(source, frame_step), source)
        return np.hstack([timbre, evidence @ self.phone_axes])

    def _with_phone_axes(self, sources: Sequence[Features], count: int) -> Self:
        """Find the principal axes of the evidence. A minute or two of speech shows them."""
        si, some = load_si_model("classifier-118"), sources[:: len(sources) // 64 + 1]
        heard = map_threads(lambda s: phone_evidence(si.log_posteriors(s), s)[s.is_speech], some)
        spoken = np.vstack(heard)
        axes = EVIDENCE_SCALE * np.linalg.eigh(spoken.T @ spoken)[1][:, -count:]
        return replace(self, classifier=si.classifier, phone_axes=axes)
