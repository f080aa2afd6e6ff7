"""The target's frames as exemplars, found by a pretrained encoder. Lesson 12.

It joins the two papers: the encoder is the SI model, and the target's frames are the dictionary.
The idea is that of kNN-VC (Baas, van Niekerk and Kamper, 2023), with WORLD as the vocoder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from vclab.algorithms.mlpg import generate, with_deltas
from vclab.algorithms.neighbours import nearest
from vclab.speech.features import Features
from vclab.support.parallel import progress
from vclab.support.types import Array
from vclab.systems.interface import Mapping
from vclab.systems.si import encoder


@dataclass(frozen=True)
class NeuralExemplarSettings:
    encoder: str = "facebook/wav2vec2-base-960h"  # a model's name, or a folder
    layer: int = 5
    neighbours: int = 8


@dataclass(frozen=True, eq=False, repr=False)
class NeuralExemplar:
    NEEDS_SOURCE: ClassVar = False
    ADJUSTABLE: ClassVar = frozenset({"encoder", "neighbours"})

    settings: NeuralExemplarSettings
    keys: Array  # (J, 768): the encoder's vector for every 20 ms of the target
    places: Array  # (J,): the row of `timbre` at the centre of each key
    timbre: Array  # (frames, 24): c1 … c24 of all the target's recordings, end to end

    @classmethod
    def fit(
        cls,
        sources: Sequence[Features],
        targets: Sequence[Features],
        settings: NeuralExemplarSettings,
    ) -> Self:
        waiting = progress(targets, "Encoding", len(targets))
        keys, places = zip(*(_keys(target, settings) for target in waiting), strict=True)
        starts = np.cumsum([0, *map(len, targets)])
        rows = np.concatenate([start + own for start, own in zip(starts, places, strict=False)])
        timbre = np.vstack([target.mel_cepstrum[:, 1:] for target in targets], dtype=np.float32)
        return cls(settings, np.vstack(keys), rows, timbre)

    @property
    def summary(self) -> str:
        return f"{len(self.keys):,} exemplars"

    def convert(self, source: Features) -> Mapping:
        queries, centres = _keys(source, self.settings)
        selection = nearest(queries, self.keys, self.settings.neighbours)
        dynamics = with_deltas(self.timbre).astype(np.float32)

        # A match brings the frames around it along, and fades into the next match.
        reach = source.analysis.frames_in(encoder.HOP / encoder.RATE)
        totals, weights = np.zeros((len(source), dynamics.shape[1])), np.zeros((len(source), 1))
        for offset in range(1 - reach, reach):
            inside = (centres + offset >= 0) & (centres + offset < len(source))
            brought = selection @ dynamics[np.clip(self.places + offset, 0, len(dynamics) - 1)]
            totals[centres[inside] + offset] += (reach - abs(offset)) * brought[inside]
            weights[centres[inside] + offset] += reach - abs(offset)
        timbre = generate(totals / weights, dynamics.var(axis=0))
        return Mapping(source.with_timbre(timbre), {"activity": selection})


def _keys(features: Features, settings: NeuralExemplarSettings) -> tuple[Array, Array]:
    """The encoder's vectors less their mean over speech, and the frame at the centre of each."""
    samples = features.recording.resampled(encoder.RATE).samples
    vectors = encoder.encode(samples, settings.encoder, settings.layer).astype(np.float32)
    seconds = np.arange(len(vectors)) * encoder.HOP / encoder.RATE
    centres = np.minimum(
        (seconds / features.analysis.hop_seconds).round(), len(features) - 1
    ).astype(int)
    return (vectors - vectors[features.is_speech[centres]].mean(axis=0)).astype(np.float16), centres
