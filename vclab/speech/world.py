"""The WORLD vocoder (Morise, Yokomori and Ozawa, 2016), guarded against what crashes it.

WORLD works in double precision on whole signals, so long ones go through it in pieces.
"""

import warnings
from itertools import pairwise

import numpy as np
import soxr

from vclab.speech.envelope import BINS, FFT_SIZE
from vclab.speech.settings import Analysis
from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message="pkg_resources is deprecated")
    import pyworld

D4C_RATE = 16000
PIECE_FRAMES = 2000
OVERLAP_FRAMES = 40


def track_pitch(samples: Array, analysis: Analysis, range_hz: tuple[float, float]) -> Array:
    """F0 in Hz, (frames,), zero where unvoiced, by DIO and StoneMask. Lesson 01."""
    hop, rate = analysis.hop_samples, analysis.rate

    def track(part: slice) -> Array:
        first = max(part.start - OVERLAP_FRAMES, 0)
        piece = _checked(samples[first * hop : (part.stop + OVERLAP_FRAMES) * hop], "samples")
        rough, times = pyworld.dio(piece, rate, *range_hz, frame_period=1000 * hop / rate)
        # StoneMask drops any pitch above a twelfth of the rate.
        f0 = np.where(rough > rate / 12, rough, pyworld.stonemask(piece, rough, times, rate))
        f0 = np.append(f0, 0.0)  # DIO counts frames in floating point, and can come out one short
        return f0[part.start - first : part.stop - first]

    parts = chunks(analysis.frame_count(len(samples)), PIECE_FRAMES)
    return np.concatenate(map_threads(track, parts))


@disk_cached
def aperiodicity(samples: Array, f0: Array, analysis: Analysis) -> Array:
    """How noisy each frequency is, (frames, 513), from 0 (periodic) to 1 (noise). Lesson 01."""
    # Below 16 kHz, D4C calls almost everything noise and the output whispers.
    wide = soxr.resample(_checked(samples, "samples"), analysis.rate, D4C_RATE)
    f0, times = _checked(f0, "pitch"), np.arange(len(f0)) * analysis.hop_seconds
    size, result = FFT_SIZE * D4C_RATE // analysis.rate, np.empty((len(f0), BINS), np.float32)

    def estimate(part: slice) -> None:
        result[part] = pyworld.d4c(wide, f0[part], times[part], D4C_RATE, fft_size=size)[:, :BINS]

    map_threads(estimate, chunks(len(f0), min(len(f0) // 2 + 1, PIECE_FRAMES)))
    return result


def synthesise(f0: Array, envelope: Array, aperiodicity: Array, analysis: Analysis) -> Array:
    """Samples from WORLD's three streams: (frames,), (frames, 513), (frames, 513). Lesson 01."""
    if not envelope.shape == aperiodicity.shape == (len(f0), BINS) or len(f0) < 2:
        raise VclabError(f"WORLD needs two or more frames, each with a pitch and {BINS} bins.")
    if f0.max() >= analysis.rate / 2:
        raise VclabError(f"A pitch of {f0.max():.0f} Hz is too high for {analysis.rate} Hz audio.")

    def piece(bounds: tuple[int, int]) -> Array:
        part = slice(*bounds)
        samples = pyworld.synthesize(
            _checked(f0[part], "pitch"),
            np.maximum(_checked(envelope[part], "envelope"), 1e-20),  # WORLD takes its logarithm
            _checked(aperiodicity[part], "aperiodicity"),
            analysis.rate,
            1000 * analysis.hop_seconds,
        )
        length = (part.stop - part.start) * analysis.hop_samples
        return np.append(samples, 0.0)[:length].astype(np.float32)

    # Pieces meet at quiet frames, where the join cannot be heard.
    power, reach = envelope.mean(axis=1), PIECE_FRAMES // 2
    starts = range(reach, len(f0) - 2 * reach, PIECE_FRAMES)
    joins = [start + int(power[start : start + reach].argmin()) for start in starts]
    return np.concatenate(map_threads(piece, list(pairwise([0, *joins, len(f0)]))))


def _checked(values: Array, name: str) -> Array:
    if values.size == 0 or not np.isfinite(values).all():
        raise VclabError(f"WORLD cannot use the {name}: empty, or not all finite.")
    return np.ascontiguousarray(values, dtype=np.float64)
