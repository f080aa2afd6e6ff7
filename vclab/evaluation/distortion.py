"""Mel-cepstral distortion (NMF paper Eq. 8)."""

import numpy as np

from vclab.speech.features import Features, analyse
from vclab.speech.files.bandwidth import USABLE_SHARE
from vclab.speech.pairing import shared_stretches
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.types import Array

RECIPE = (
    f"MCD in dB over c1-c24 of WORLD envelopes, held level above {USABLE_SHARE:.0%} of the band, "
    "mean over DTW-aligned speech frames"
)


def frame_distortion(first: Array, second: Array) -> Array:
    """Eq. 8 in dB, (frames,), for paired mel-cepstra (frames, 25). It leaves c0 out. Lesson 01."""
    difference = first[:, 1:] - second[:, 1:]
    return 10 / np.log(10) * np.sqrt(2 * (difference**2).sum(axis=1))


def paired_frames(converted: Features, target: Features) -> tuple[Array, Array]:
    """The frames that MCD compares: word by word where word times are known, else all speech."""
    stretches = [stretch.aligned() for stretch in shared_stretches(converted, target)]
    if not stretches:
        names = converted.recording.name, target.recording.name
        raise VclabError(f"{names[0]} and {names[1]}: do not start with the same words.")
    return (
        np.concatenate([stretch.source_frames for stretch in stretches]),
        np.concatenate([stretch.target_frames for stretch in stretches]),
    )


def mcd(converted: Features, target: Features, *, aligned_by: Features | None = None) -> float:
    """The mean distortion in dB between two readings of the same words. Lesson 01.

    A conversion keeps its source's timing. Passing the clean source as `aligned_by` therefore
    scores every system on the same frames, where a DTW of its own would forgive it some errors.
    """
    if converted.analysis.rate != target.analysis.rate:
        raise VclabError("MCD needs both recordings analysed at one sample rate.")
    return mean_distortion(converted, target, paired_frames(aligned_by or converted, target))


def mean_distortion(converted: Features, target: Features, alignment: tuple[Array, Array]) -> float:
    """MCD in dB over frames that have been paired already."""
    rows, columns = alignment
    distortion = frame_distortion(converted.mel_cepstrum[rows], target.mel_cepstrum[columns])
    return float(distortion.mean())


def recording_mcd(converted: Recording, target: Recording) -> float:
    """`mcd` of two recordings, over the band that both of them have."""
    analysis = Analysis(rate=shared_rate(converted.rate, target.rate))
    return mcd(*(without_band_edge(analyse(one, analysis)) for one in (converted, target)))


def shared_rate(*rates: int) -> int:
    """The highest analysis rate that recordings of all these rates can fill, in Hz."""
    return 16000 if min(rates, default=16000) >= 16000 else 8000


def without_band_edge(features: Features) -> Features:
    """Hold the top of the envelope level. It shows a file's resampling filter, not the voice."""
    envelope = features.envelope.copy()
    edge = int(USABLE_SHARE * envelope.shape[1])
    envelope[:, edge:] = np.exp(np.log(envelope[:, edge - 16 : edge]).mean(axis=1, keepdims=True))
    return features.with_envelope(envelope)
