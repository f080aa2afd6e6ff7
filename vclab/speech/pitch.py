"""A speaker's pitch range: finding it, and moving a contour into it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from vclab.speech import world
from vclab.speech.files.cleaning import cleaned
from vclab.speech.passages import main_passage, runs
from vclab.speech.recording import Recording
from vclab.speech.settings import WIDEST_PITCH_RANGE_HZ, Analysis
from vclab.speech.spectrum import magnitude_spectrum
from vclab.support.errors import VclabError
from vclab.support.types import Array

SURVEY = Analysis(rate=8000, hop_seconds=0.01, window_seconds=0.07)
SURVEY_FILES, SURVEY_SECONDS = 8, 30
NOTE_SECONDS = 0.2
LOST_SECONDS = 0.3  # no consonant is loud for this long


def estimate_pitch_range(recordings: Sequence[Recording]) -> tuple[float, float]:
    """Where to look for one speaker's F0, in Hz: around the pitch of their loudest speech."""
    surveyed = recordings[:: len(recordings) // SURVEY_FILES + 1]
    heard = np.concatenate([_survey(recording) for recording in surveyed])
    return _range_around(np.median(heard)) if len(heard) >= 10 else WIDEST_PITCH_RANGE_HZ


def follow_pitch(samples: Array, analysis: Analysis, range_hz: tuple[float, float]) -> Array:
    """`world.track_pitch`, with a range of its own for a stretch that leaves `range_hz`."""
    f0 = world.track_pitch(samples, analysis, range_hz)
    hop, loud = analysis.hop_samples, _is_loud(_power(samples, analysis))
    for run in runs(~ndimage.binary_opening(f0 > 0, np.ones(analysis.frames_in(0.1)))):
        if (seconds := loud[run].sum() * analysis.hop_seconds) < LOST_SECONDS:
            continue
        sound = samples[run.start * hop : run.stop * hop - 1]
        heard = _survey(Recording(sound, analysis.rate))
        outside = heard[(heard < range_hz[0]) | (heard > range_hz[1])]
        if len(outside) * SURVEY.hop_seconds > min(seconds, SURVEY_SECONDS) / 3:
            own = _range_around(np.median(outside))
            f0[run] = world.track_pitch(sound, analysis, own)
    return f0


def _survey(recording: Recording) -> Array:
    """The pitches of the louder frames, since hum in the pauses has a pitch too."""
    samples = main_passage(recording.resampled(SURVEY.rate).samples, SURVEY)
    samples = cleaned(Recording(samples, SURVEY.rate)).samples
    middle, reach = int(np.abs(samples).argmax()), SURVEY_SECONDS * SURVEY.rate // 2
    samples = samples[max(middle - reach, 0) : middle + reach]
    f0 = world.track_pitch(samples, SURVEY, WIDEST_PITCH_RANGE_HZ)
    strongest = _strongest_pitch(samples)
    held = _is_held(f0 * np.isclose(f0, strongest, rtol=0.2), SURVEY)
    loud = _is_loud(_power(samples, SURVEY) * ~held)
    heard, check = (pitch[loud & (pitch > 0)] for pitch in (f0, strongest))
    if len(check) < max(10, len(heard) / 2):
        return heard
    # DIO prefers the cleanest tone, even if that is a faint hum or a single harmonic.
    agrees = len(heard) >= 10 and 0.75 < np.median(heard) / np.median(check) < 1.33
    return heard if agrees else check


def _strongest_pitch(samples: Array) -> Array:
    """A rough F0, (frames,), by YIN (de Cheveigné and Kawahara, 2002) on the band below 1 kHz."""
    lowest_hz, highest_hz = WIDEST_PITCH_RANGE_HZ
    power = magnitude_spectrum(samples, SURVEY) ** 2
    power /= 1 + (np.linspace(0, SURVEY.rate / 2, power.shape[1]) / highest_hz) ** 8
    window = magnitude_spectrum(np.ones(SURVEY.rate), SURVEY)[50] ** 2
    lags = np.arange(1, round(SURVEY.rate / lowest_hz) + 1)
    alike = fft.irfft(power)[:, : len(lags) + 1] / fft.irfft(window)[: len(lags) + 1] + 1e-30
    unlike = np.maximum(1 - alike[:, 1:] / alike[:, :1], 1e-6)
    unlike *= lags / unlike.cumsum(axis=1)
    least = unlike.min(axis=1, keepdims=True)
    dips = (unlike < least + 0.1) & (unlike <= ndimage.minimum_filter1d(unlike, 3))
    return SURVEY.rate / lags[dips.argmax(axis=1)] * (least[:, 0] < 0.25)


def _range_around(pitch_hz: float) -> tuple[float, float]:
    low, high = np.clip(pitch_hz * np.array([0.55, 2.2]), *WIDEST_PITCH_RANGE_HZ).round()
    return float(low), float(high)


def _power(samples: Array, analysis: Analysis) -> Array:
    power = ndimage.uniform_filter1d(samples**2, analysis.rate // 25)
    return np.append(power, 0)[:: analysis.hop_samples]


def _is_loud(power: Array) -> Array:
    return power > 0.03 * np.percentile(power, 99)


def _is_held(f0: Array, analysis: Analysis) -> Array:
    """The frames of notes, which keep their pitch as no speech does. None, if there is no more."""
    width = analysis.frames_in(NOTE_SECONDS) | 1
    level = ndimage.maximum_filter1d(f0, width) < 1.005 * ndimage.minimum_filter1d(f0, width)
    held = ndimage.maximum_filter1d(level, 2 * width)  # with the slide from note to note
    return held & (np.count_nonzero(f0[~held]) > width)


@dataclass(frozen=True)
class PitchStatistics:
    """The mean and standard deviation of a speaker's natural-log F0. Lesson 03."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, contours: Iterable[Array]) -> PitchStatistics:
        """From F0 contours in Hz, each (frames,) and zero where unvoiced."""
        f0 = np.concatenate([one[~_is_held(one, Analysis())] for one in contours])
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
    slips = np.abs(log_f0 - ndimage.median_filter(log_f0, 31, mode="mirror"))
    steady = slips < slips.min() + 0.2
    contour = np.interp(np.arange(len(f0)), trusted[steady], log_f0[steady])
    return np.exp(ndimage.gaussian_filter1d(contour, 1.5)) * voiced
