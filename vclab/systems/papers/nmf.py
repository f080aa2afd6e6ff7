"""Exemplar-based conversion in noise, with or without lips (NMF paper §3). Lessons 03 to 05.

Eq. 3 is `kl_cost`, and Eqs. 4–6, the update, are `update_activity`, in `algorithms/nmf/update.py`.
Our copy of Eqs. 5–6 leaves the noise out of the model, and we put it in. Unless
`solver="multiplicative"`, a faster solver minimises the same cost. Eq. 8 is in
`evaluation/distortion.py`, and Eq. 9 in `evaluation/measures.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, TypedDict

import numpy as np
from scipy import sparse

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.nmf import Activity, Solver, unit_sum
from vclab.speech.detection import clear_of_speech
from vclab.speech.features import SILENT_POWER, Features
from vclab.support.errors import VclabError
from vclab.support.settings import Count, Weight
from vclab.support.types import Array
from vclab.systems.exemplars import Exemplars, evenly, sparse_activity
from vclab.systems.interface import Converted
from vclab.systems.training_speech import TrainingSpeech

NOISE_EXEMPLARS = 400  # at most
LipOffset = Literal["per-coefficient", "single"]


class Explanation(TypedDict):
    activity: sparse.csr_array  # (frames, J), of the speech exemplars
    noise_activity: sparse.csr_array  # (frames, K)
    noise_frames: Array  # (K,): the frames of the input that served as noise exemplars


@dataclass(frozen=True, eq=False, repr=False)
class ExemplarNmf:
    """Parallel dictionaries: row j of each describes the same sound."""

    NEEDS: ClassVar = ("source", "target", "lips")

    source_audio: Array  # (J, 257)
    target: Array  # (J, 513)
    source_lips: Array | None = None  # (J, 250)
    lip_offset: Array | None = None  # (50,)

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        lip_offset: LipOffset = "per-coefficient",
        max_exemplars: Count = 40_000,
    ) -> Self:
        """Build the dictionaries (§3.2). There is nothing to learn: the frames are the model."""
        exemplars = Exemplars(speech, max_exemplars)
        audio = exemplars.source_rows(lambda source: unit_sum(source.spectrum))
        target = exemplars.target_rows(twin_part)
        if not speech.has_lips:
            return cls(audio, target)
        offset = lift([source.lips for source in speech.all_sources], lip_offset)
        return cls(audio, target, exemplars.source_rows(lambda s: lip_part(s.lips, offset)), offset)

    @property
    def summary(self) -> str:
        return f"{len(self.target):,} exemplars"

    def convert(
        self,
        source: Features,
        *,
        audio_weight: Weight = 1.0,  # α
        lip_weight: Weight = 1.0,  # β
        sparsity: Weight = 0.1,  # λ
        solver: Solver = "active-set",
        use_noise_dictionary: bool = True,
    ) -> Converted[Explanation]:
        """Explain the input with source and noise exemplars, then rebuild it from the target's."""
        frames, dictionary = self.joint_problem(source, audio_weight, lip_weight)
        noise_frames = margins(source, NOISE_EXEMPLARS if use_noise_dictionary else 0)
        found = explain(frames, dictionary, noise_frames, sparsity, solver)
        return Converted(rebuild(source, found["activity"], self.target), found)

    def joint_problem(self, source: Features, alpha: float, beta: float) -> tuple[Array, Array]:
        """The input's frames (L, D) and the speech dictionary (J, D), with sound and lips."""
        streams = [(alpha, unit_sum(source.spectrum), self.source_audio)]
        if source.lips is not None and self.source_lips is not None:
            streams.append((beta, lip_part(source.lips, self.lip_offset), self.source_lips))
        return joined(streams)


def lift(lips: Iterable[Any], kind: LipOffset) -> Array:
    """What must be added to make the training coefficients non-negative, (50,). §3.2."""
    lowest = np.min([one.min(axis=0) for one in lips], axis=0)
    return -lowest if kind == "per-coefficient" else np.full_like(lowest, -lowest.min())


def lip_part(lips: Any, offset: Any, step: int = 1) -> Array:
    """Each frame's lips, with two frames on each side (§4.1), summing to one: (frames, 250)."""
    return unit_sum(stack_neighbours(np.maximum(lips + offset, 0), 2, step))


def twin_part(target: Features) -> Array:
    """Each frame's envelope as magnitudes that sum to one, (frames, 513)."""
    return unit_sum(np.sqrt(target.envelope))


def joined(streams: list[tuple[float, Array, Array]]) -> tuple[Array, Array]:
    """Weight each stream's frames and exemplars. Eq. 3 is plain NMF on [α·audio, β·lips]."""
    if not (used := [stream for stream in streams if stream[0] > 0]):
        raise VclabError("With no lips, an audio weight of zero leaves nothing to go by.")
    frames = np.hstack([weight * part for weight, part, _ in used])
    return frames, np.hstack([weight * part for weight, _, part in used])


def margins(source: Features, most: int) -> Array:
    """Frames from before and after the speech, to serve as noise exemplars (§3.2)."""
    return evenly(np.flatnonzero(clear_of_speech(source.is_speech, source.analysis)), most)


def explain(
    frames: Array,
    speech: Array,
    noise_frames: Array,
    sparsity: float,
    solver: Solver,
    rows: Array | slice = slice(None),
) -> Explanation:
    """Eq. 1: each frame, or some `rows`, as a sum of exemplars. Those of the noise go free of λ."""
    dictionary = np.vstack([speech, frames[noise_frames]])  # Eq. 2
    penalties = np.repeat([sparsity, 0], [len(speech), len(noise_frames)])
    activity = sparse_activity(frames[rows], dictionary, penalties, solver)  # minimises Eq. 3
    return Explanation(
        activity=activity[:, : len(speech)],
        noise_activity=activity[:, len(speech) :],
        noise_frames=noise_frames,
    )


def rebuild(source: Features, activity: Activity, target: Array) -> Features:
    """The target's envelopes, from the activities of the speech exemplars alone."""
    magnitudes = activity @ target  # Eq. 7
    # Every frame was scaled to sum to one. Give it back the sum that it had.
    sums = source.spectrum.mean(axis=1, keepdims=True) * magnitudes.shape[1]
    return source.with_envelope((magnitudes * sums) ** 2 + SILENT_POWER)
