"""A speaker's pitch range: finding it, and moving a contour into it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from vclab.speech import world
from vclab.speech.files.cleaning import cleaned
from vclab.speech.recording import Recording
from vclab.speech.settings import WIDEST_PITCH_RANGE_HZ, Analysis
from vclab.support.errors import VclabError
from vclab.support.types import Array

SURVEY = Analysis(rate=8000, hop_seconds=0.01)
SURVEY_FILES, SURVEY_SECONDS = 8, 30


def estimate_pitch_range(recordings: Sequence[Recording]) -> tuple[float, float]:
    """Where to look for one speaker's F0, in Hz: around the pitch of their loudest sounds."""
    pitches = []
    for recording in recordings[:: len(recordings) // SURVEY_FILES + 1]:
        samples = cleaned(recording.resampled(SURVEY.rate)).samples
        middle, reach = int(np.abs(samples).argmax()), SURVEY_SECONDS * SURVEY.rate // 2
        samples = samples[max(middle - reach, 0) : middle + reach]
        f0 = world.track_pitch(samples, SURVEY, WIDEST_PITCH_RANGE_HZ)
        # Hum in the pauses has a pitch too, so only the louder frames count.
        power = ndimage.uniform_filter1d(samples**2, 4 * SURVEY.hop_samples)
        power = np.append(power, 0)[:: SURVEY.hop_samples]
        pitches.append(f0[(f0 > 0) & (power > 0.03 * np.percentile(power, 99))])
    heard = np.concatenate(pitches)
    if len(heard) < 10:
        return WIDEST_PITCH_RANGE_HZ
    low, high = np.clip(np.median(heard) * np.array([0.55, 2.2]), *WIDEST_PITCH_RANGE_HZ).round()
    return float(low), float(high)


@dataclass(frozen=True)
class PitchStatistics:
    """The mean and standard deviation of a speaker's natural-log F0. Lesson 03."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, contours: Iterable[Array]) -> "PitchStatistics":
        """From F0 contours in Hz, each (frames,) and zero where unvoiced."""
        f0 = np.concatenate(list(contours))
        if np.count_nonzero(f0) < 10:
            raise VclabError("There is no voiced speech to take a pitch from. Speak aloud.")
        log_f0 = np.log(f0[f0 > 0])
        # Octave errors and mains hum would otherwise widen the range.
        log_f0 = log_f0[np.abs(log_f0 - np.median(log_f0)) < 0.8 * np.log(2)]
        return cls(float(log_f0.mean()), max(float(log_f0.std()), 0.02))


def map_pitch(f0: Array, source: PitchStatistics, target: PitchStatistics) -> Array:
    """Give F0 (frames,), in Hz, the target's mean and spread on a log scale. Lesson 03."""
    voiced = f0 > 0
    standard = (np.log(f0[voiced]) - source.mean) / source.deviation
    mapped = np.zeros_like(f0)
    mapped[voiced] = np.exp(target.mean + target.deviation * np.clip(standard, -5, 5))
    return mapped


def with_voicing(f0: Array, voiced: Array) -> Array:
    """F0 (frames,) for exactly the `voiced` frames, bridging what the tracker lost. Lesson 12."""
    trusted = np.flatnonzero(voiced & (f0 > 0))
    if len(trusted) == 0:
        return np.zeros_like(f0)
    log_f0 = np.log(f0[trusted])
    steady = np.abs(log_f0 - ndimage.median_filter(log_f0, 31, mode="mirror")) < 0.2
    contour = np.interp(np.arange(len(f0)), trusted[steady], log_f0[steady])
    return np.exp(ndimage.gaussian_filter1d(contour, 1.5)) * voiced
