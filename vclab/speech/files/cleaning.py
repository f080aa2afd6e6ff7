"""Taking out what a microphone adds and analysis would take for speech."""

from dataclasses import replace

import numpy as np
import soxr
from scipy import fft, ndimage

from vclab.speech.recording import Recording
from vclab.support.types import Array

FRAMES_PER_SECOND = 100
BUMP_SECONDS = 0.3  # in all
BUMP_RATIO = 40  # of power, 16 dB: no syllable stands this far above the next loudest ones
MAINS_HZ = np.add.outer([50, 60], np.linspace(-0.5, 0.5, 501)).ravel()
HARMONICS = np.arange(1, 15)
HUM_RATE = 2000
HUM_BLOCK_SECONDS = 6  # the mains keeps its frequency for this long
HUM_POWERS = (1e-4, 0.25)  # over the loudest speech's: less is harmless, more is the sound itself


def cleaned(recording: Recording) -> Recording:
    """The recording without an offset, bumps or mains hum."""
    samples, rate = recording.samples, recording.rate
    samples = without_bumps(without_hum(without_offset(samples, rate), rate), rate)
    return replace(recording, samples=samples)


def without_offset(samples: Array, rate: int) -> Array:
    """Take out a constant or slowly drifting offset, which would pass for loud sound."""
    drift, width = samples, rate // 20 + 1
    for _ in range(2):
        drift = ndimage.uniform_filter1d(drift, width)
    return (samples - drift).astype(np.float32)


def without_bumps(samples: Array, rate: int) -> Array:
    """Turn a knock on the microphone down, or it would make all the speech seem faint."""
    hop = rate // FRAMES_PER_SECOND
    power = (samples[: len(samples) // hop * hop].reshape(-1, hop) ** 2).mean(axis=1)
    if len(power) < FRAMES_PER_SECOND:
        return samples
    speech = np.sort(power)[-round(FRAMES_PER_SECOND * BUMP_SECONDS)]
    is_bump = power > BUMP_RATIO * speech
    # One short word stands out just as much, so there must be other speech to compare it with.
    spoken_seconds = (power > 0.03 * speech).sum() / FRAMES_PER_SECOND
    has_speech = spoken_seconds > 0.8 and speech > 30 * np.percentile(power, 10)
    if not (is_bump.any() and has_speech):
        return samples
    stretches, _ = ndimage.label(ndimage.maximum_filter1d(power, 3) > 2 * speech)
    gains = np.ones(len(power))
    for stretch in (stretches == number for number in np.unique(stretches[is_bump])):
        gains[stretch] = np.sqrt(0.1 * speech / power[stretch].max())  # not to 0: it may be a word
    gains = np.interp(np.arange(len(samples)) / hop, np.arange(len(gains)) + 0.5, gains)
    return (samples * gains).astype(np.float32)


def without_hum(samples: Array, rate: int) -> Array:
    """Subtract mains hum, which the pitch tracker would follow in place of the voice."""
    low = soxr.resample(samples, rate, HUM_RATE).astype(float)
    power = ndimage.uniform_filter1d(low**2, HUM_RATE // 20)
    loud, result = np.percentile(power, 99), samples.copy()
    blocks = len(low) // (HUM_BLOCK_SECONDS * HUM_RATE) + 1
    for block in np.array_split(np.arange(len(low)), blocks):
        if hum := _fit_hum(low[block] / np.sqrt(loud + 1e-30), power[block] / (loud + 1e-30)):
            frequency, amplitudes = hum
            start, stop = (edge * rate // HUM_RATE for edge in (block[0], block[-1] + 1))
            part = result[start:stop]
            times = np.arange(start, start + len(part)) / rate - block[0] / HUM_RATE
            # Digital silence has no hum in it.
            part -= np.sqrt(loud) * (_waves(frequency, times) @ amplitudes) * (part != 0)
    return result


def _fit_hum(samples: Array, power: Array) -> tuple[float, Array] | None:
    """The frequency and the amplitudes of `_waves`, if hum is most of what the pauses hold."""
    audible = ndimage.minimum_filter1d(power, HUM_RATE // 10) > 1e-8
    if not audible.any() or (quiet := np.percentile(power[audible], 10)) < HUM_POWERS[0]:
        return None
    weights = audible / np.maximum(power, quiet) ** 2  # listen in the pauses
    weights /= weights.sum()
    size = 2**18
    line_powers = 2 * np.abs(fft.rfft((weights * samples).astype(np.float32), size)) ** 2
    bins = np.outer(MAINS_HZ, HARMONICS) * size / HUM_RATE
    hum_powers = line_powers[bins.round().astype(int)].sum(axis=1)
    if not max(0.5 * weights @ samples**2, HUM_POWERS[0]) < hum_powers.max() < HUM_POWERS[1]:
        return None
    frequency = MAINS_HZ[hum_powers.argmax()]
    waves = _waves(frequency, np.arange(len(samples)) / HUM_RATE)
    weighted = waves.T * weights
    return frequency, np.linalg.lstsq(weighted @ waves, weighted @ samples)[0]


def _waves(frequency: float, times: Array) -> Array:
    """A cosine and a sine for each harmonic, (times, 2 × harmonics)."""
    phases = (2 * np.pi * (np.outer(frequency * times, HARMONICS) % 1)).astype(np.float32)
    return np.hstack([np.cos(phases), np.sin(phases)])
