"""The target's frames as exemplars, found by a pretrained encoder. Lesson 12.

It joins the two papers: the encoder is the SI model, and the target's frames are the dictionary.
The idea is that of kNN-VC (Baas, van Niekerk and Kamper, 2023), on mel-cepstra.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar, Self, TypedDict

import numpy as np
from pydantic import Field
from scipy import sparse

from vclab.algorithms.mlpg import generate, with_deltas
from vclab.algorithms.neighbours import nearest, unit_length
from vclab.speech.features import Features
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.parallel import progress
from vclab.support.settings import Neighbours
from vclab.support.types import Array
from vclab.systems.interface import Converted
from vclab.systems.si.encoder import DEFAULT_ENCODER, HOP, RATE, encode, fetch_encoder
from vclab.systems.training_speech import TrainingSpeech


class Lookup(TypedDict):
    activity: sparse.csr_array  # (vectors, J): equal weights on the nearest exemplars


@dataclass(frozen=True, eq=False, repr=False)
class NeuralExemplar:
    NEEDS: ClassVar = ("target",)

    layer: int
    keys: Array  # (J, n): the encoder's vector for every 20 ms of the target, along the `axes`
    places: Array  # (J,): the row of `timbre` at the centre of each key
    timbre: Array  # (frames, 24): c1 … c24 of all the target's recordings, end to end
    axes: Array | None = None  # (768, n): the principal ones of those vectors

    @staticmethod
    def prepare(encoder: str | None = None, **_: object) -> None:
        """Gets the settings that the user has named, as opposed to a model file."""
        require_extra("neural", "neural-exemplar")
        if encoder:
            fetch_encoder(encoder)

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        encoder: str = DEFAULT_ENCODER,
        layer: Annotated[int, Field(ge=0, le=48)] = 5,
        key_dimensions: Annotated[int, Field(ge=1, le=4096)] = 192,
        half_precision: bool = True,
    ) -> Self:
        targets = speech.targets
        waiting = progress(targets, "Encoding", len(targets))
        encoded = (_keys(target, encoder, layer, half_precision) for target in waiting)
        keys, places = zip(*encoded, strict=True)
        starts = np.cumsum([0, *map(len, targets)])
        rows = np.concatenate([start + own for start, own in zip(starts, places, strict=False)])
        timbre = np.vstack([target.timbre for target in targets], dtype=np.float32)
        some = np.vstack(keys[:: len(keys) // 64 + 1], dtype=np.float32)
        axes = np.linalg.eigh(some.T @ some)[1][:, -key_dimensions:].copy()
        return cls(
            layer, np.vstack([one @ axes for one in keys], dtype=np.float16), rows, timbre, axes
        )

    @property
    def summary(self) -> str:
        return f"{len(self.keys):,} exemplars"

    def convert(
        self,
        source: Features,
        *,
        encoder: str = DEFAULT_ENCODER,
        neighbours: Neighbours = 8,
        half_precision: bool = True,
    ) -> Converted[Lookup]:
        queries, centres = _keys(source, encoder, self.layer, half_precision)
        if queries.shape[1] != (self.keys.shape[1] if self.axes is None else len(self.axes)):
            raise VclabError(f"{encoder}: is not the encoder that this model was trained with.")
        queries = queries if self.axes is None else queries @ self.axes
        keys, dynamics, variances = self._tables
        selection = nearest(queries, keys, neighbours, are_unit=True)

        # A match brings the frames around it along, and fades into the next match.
        reach = source.analysis.frames_in(HOP / RATE)
        totals, weights = np.zeros((len(source), dynamics.shape[1])), np.zeros((len(source), 1))
        for offset in range(1 - reach, reach):
            inside = (centres + offset >= 0) & (centres + offset < len(source))
            brought = selection @ dynamics[np.clip(self.places + offset, 0, len(dynamics) - 1)]
            totals[centres[inside] + offset] += (reach - abs(offset)) * brought[inside]
            weights[centres[inside] + offset] += reach - abs(offset)
        timbre = generate(totals / weights, variances)
        return Converted(source.with_timbre(timbre), Lookup(activity=selection))

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array]:
        dynamics = with_deltas(self.timbre).astype(np.float32)
        return unit_length(self.keys), dynamics, dynamics.var(axis=0)


def _keys(
    features: Features, encoder: str, layer: int, half_precision: bool
) -> tuple[Array, Array]:
    """The encoder's vectors less their mean over speech, and the frame at the centre of each."""
    samples = features.recording.resampled(RATE).samples
    vectors = encode(samples, encoder, layer, half_precision).astype(np.float32)
    seconds = np.arange(len(vectors)) * HOP / RATE
    centres = np.minimum(
        (seconds / features.analysis.hop_seconds).round(), len(features) - 1
    ).astype(int)
    return (vectors - vectors[features.is_speech[centres]].mean(axis=0)).astype(np.float16), centres
