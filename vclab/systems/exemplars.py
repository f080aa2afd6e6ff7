"""What an exemplar is made of, and the parallel dictionaries (NMF paper §3.2). Lessons 03, 04."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.nmf import Solver, unit_sum
from vclab.speech.features import Features
from vclab.speech.pairing import Stretch
from vclab.speech.spectrum import mel_bands, mel_triangles
from vclab.support.errors import VclabError
from vclab.support.types import Array

FOCUS_DECAY = 0.25  # from one audio neighbour to the next, on clean input
LEAST_WEIGHT = 0.01  # a neighbour that counts for less is not worth its time
LIP_NEIGHBOURS = 2  # on each side (§4.1)


@dataclass(frozen=True)
class NmfSettings:
    """The defaults are the paper's system. Lesson 12 turns the others on, one at a time."""

    audio_weight: float = 1.0  # α
    lip_weight: float | None = 1.0  # β, the best of 1 to 10 on GRID; None chooses it by the SNR
    sparsity: float = 0.1  # λ for speech exemplars; noise exemplars go free
    solver: Solver = "active-set"
    use_noise_dictionary: bool = True
    lip_offset: Literal["per-coefficient", "single"] = "per-coefficient"
    lip_step: int = 1  # frames between the neighbours in a segment
    remove_lip_mean: bool = False
    mel_bands: int | None = None  # None keeps every FFT bin
    audio_neighbours: int = 0  # on each side
    audio_step: int = 4
    audio_decay: float = 1.0  # in weight, from one neighbour to the next
    flattening: float = 0.0  # 1 would make the average speech spectrum flat
    focus_when_clean: bool = False
    log_domain: bool = False  # mix the target's mel-cepstra in place of its magnitudes
    smoothing_seconds: float = 0.0
    exemplar_voicing: bool = False
    max_exemplars: int = 40_000

    def __post_init__(self) -> None:
        if (
            self.max_exemplars < 1
            or not 1 <= (1 if self.mel_bands is None else self.mel_bands) <= 80
        ):
            raise VclabError("A dictionary needs at least one exemplar, and 1 to 80 mel bands.")
        if self.audio_decay > 1:
            raise VclabError("audio_decay is a share, from 0 to 1.")


def audio_bands(features: Features, settings: NmfSettings) -> Array:
    """The magnitudes that exemplars are made from, (frames, bins or mel bands)."""
    if settings.mel_bands is None:
        return features.spectrum
    return mel_bands(features.spectrum, settings.mel_bands, features.analysis.warping)


def band_widths(features: Features, settings: NmfSettings) -> Array:
    """The share of the frequency axis that each column of `audio_bands` stands for."""
    bins = features.analysis.spectrum_bins
    if settings.mel_bands is None:
        return np.full(bins, 1 / bins)
    return mel_triangles(bins, settings.mel_bands, features.analysis.warping).mean(axis=0)


def audio_part(bands: Array, band_gains: Array, settings: NmfSettings) -> Array:
    """Each frame's audio as an exemplar, (frames, D), summing to one. Lesson 03."""
    segments = stack_neighbours(bands * band_gains, settings.audio_neighbours, settings.audio_step)
    return unit_sum(segments)


def taper(clean: float, settings: NmfSettings) -> Array:
    """The weight of each audio neighbour, for input that is `clean` from 0 to 1. Lesson 12.

    With no noise to see through, far neighbours only stand in the way of a close match.
    """
    focus = clean * settings.focus_when_clean
    decay = settings.audio_decay ** (1 - focus) * FOCUS_DECAY**focus
    offsets = np.arange(-settings.audio_neighbours, settings.audio_neighbours + 1)
    weights = decay ** np.abs(offsets)
    return weights[weights > LEAST_WEIGHT].astype(np.float32)


def tapered(audio: Array, weights: Array, settings: NmfSettings) -> Array:
    """Audio parts (rows, D) under a `taper`, less the neighbours that it has dropped."""
    segments = audio.reshape(len(audio), 2 * settings.audio_neighbours + 1, -1)
    first = settings.audio_neighbours - len(weights) // 2
    kept = segments[:, first : first + len(weights)] * weights[:, None]
    return unit_sum(kept.reshape(len(audio), -1))


def signed_lips(features: Features, settings: NmfSettings) -> Array:
    """The mouth's DCT coefficients before the offset, (frames, 50)."""
    assert features.lips is not None
    return features.lips - settings.remove_lip_mean * features.lips.mean(axis=0)


def lip_offset(sources: Sequence[Features], settings: NmfSettings) -> Array:
    """What must be added to make the training coefficients non-negative, (50,). Lesson 04."""
    lowest = np.min([signed_lips(source, settings).min(axis=0) for source in sources], axis=0)
    return (
        -lowest if settings.lip_offset == "per-coefficient" else np.full_like(lowest, -lowest.min())
    )


def lip_part(lips: Array, offset: Array, settings: NmfSettings) -> Array:
    """Each frame's lips as an exemplar, (frames, 250), summing to one. Lesson 04."""
    non_negative = np.maximum(lips + offset, 0)
    return unit_sum(stack_neighbours(non_negative, LIP_NEIGHBOURS, settings.lip_step))


def target_part(features: Features, frames: Array, settings: NmfSettings) -> Array:
    """Target exemplars: unit-sum magnitudes (frames, 513), or c1 … c24 (frames, 24). Lesson 03."""
    if settings.log_domain:
        return features.mel_cepstrum[frames, 1:].astype(np.float32)
    return unit_sum(np.sqrt(features.envelope[frames]))


def twin_averager(pairs: Sequence[Stretch]) -> tuple[dict[Features, Array], sparse.csr_array]:
    """The distinct source frames of aligned stretches, and a matrix that averages their twins.

    DTW may pair one source frame with several target frames. Equal exemplars get equal activity
    under Eq. 4, so one exemplar with the mean of its twins gives the same result for less work.
    The matrix is (distinct source frames, paired target frames).
    """
    sources = list(dict.fromkeys(pair.source for pair in pairs))
    numbers = {source: number for number, source in enumerate(sources)}
    stride = max(map(len, sources))
    keys = np.concatenate([numbers[pair.source] * stride + pair.source_frames for pair in pairs])
    distinct, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
    frames = {source: distinct[distinct // stride == n] % stride for source, n in numbers.items()}
    shares = (1 / counts[rows]).astype(np.float32)
    return frames, sparse.csr_array((shares, (rows, np.arange(len(rows)))))
