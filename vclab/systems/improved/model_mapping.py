"""Model mapping that keeps its doubts: it matches posteriors, not the best unit. Lesson 12."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self, TypedDict

import numpy as np

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.gmm import heaviest
from vclab.algorithms.neighbours import nearest, unit_length
from vclab.speech.features import Features
from vclab.support.parallel import chunks, map_threads
from vclab.support.settings import Count, FrameStep, Iterations, Neighbours, Seed
from vclab.support.types import Array
from vclab.systems.codebook import Codebook, Prosody
from vclab.systems.interface import Converted
from vclab.systems.papers.model_mapping import train_sd_model
from vclab.systems.si.classifier import phone_evidence
from vclab.systems.si.model import SiModel, load_si_model
from vclab.systems.training_speech import TrainingSpeech

SIGNATURE_STEP = 5  # frames


class Match(TypedDict):
    phones: Array  # (frames,): the SI model's first choice
    mixtures: Array  # (frames,): one of the components that speak each frame


@dataclass(frozen=True, eq=False, repr=False)
class PosteriorMapping:
    NEEDS: ClassVar = ("target",)

    si: SiModel
    codebook: Codebook
    signatures: Array  # (K, n): how the SI model hears each SD mixture

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        si_model: str = "classifier-118",
        sd_mixtures: Count = 13760,
        iterations: Iterations = 1,
        seed: Seed = 0,
    ) -> Self:
        si, targets = load_si_model(si_model), speech.targets
        heard = map_threads(lambda one: si.log_posteriors(one).astype(np.float16), targets)
        units = np.concatenate([one.argmax(axis=1) for one in heard])  # so it needs no transcripts
        codebook, _, shares = train_sd_model(targets, units, sd_mixtures, iterations, seed)
        totals, starts = np.zeros(1, np.float32), np.cumsum([0, *map(len, targets)])
        for part in chunks(len(targets), 16):
            each = np.vstack([*map(signature, heard[part], targets[part], strict=True)])
            totals = totals + shares[starts[part.start] : starts[part.stop]].T.astype("f") @ each
        return cls(si, codebook, unit_length(totals).astype(np.float16))

    @property
    def summary(self) -> str:
        return f"{len(self.signatures):,} SD mixtures"

    def convert(
        self,
        source: Features,
        *,
        neighbours: Neighbours = 8,
        frame_step: FrameStep = 1,
        smooth: bool = True,
        prosody: Prosody = "source",
    ) -> Converted[Match]:
        heard = self.si.log_posteriors(source, frame_step)
        queries = signature(heard, source)
        selection = nearest(queries, self._keys, neighbours, step=frame_step, are_unit=True)
        found = Match(
            phones=self.si.unit_phones[heard.argmax(axis=1)], mixtures=heaviest(selection)
        )
        return Converted(self.codebook.speak(source, selection, smooth, prosody), found)

    @cached_property
    def _keys(self) -> Array:
        return unit_length(self.signatures)


def signature(log_posteriors: Array, features: Features) -> Array:
    """What the SI model hears before, in and after each frame, (frames, 3 × units)."""
    evidence = phone_evidence(log_posteriors, features)
    return unit_length(stack_neighbours(evidence, 1, SIGNATURE_STEP))
