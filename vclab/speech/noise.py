"""Making noise, and adding it to speech at a stated signal-to-noise ratio."""

from dataclasses import replace

import numpy as np

from vclab.speech.detection import detect_speech
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.speech.spectrum import magnitude_spectrum
from vclab.support.errors import VclabError
from vclab.support.types import Array

POWER_SLOPES = {"white": 0, "pink": 1, "rumble": 2}  # power falls as frequency ** -slope


def coloured_noise(colour: str, sample_count: int, rate: int, seed: int = 0) -> Array:
    """Synthetic noise of variance 1, (samples,): white, pink or rumble. Lesson 05."""
    if colour not in POWER_SLOPES:
        raise VclabError(f"There is no {colour!r} noise. Choose from {', '.join(POWER_SLOPES)}.")
    spectrum = np.fft.rfft(np.random.default_rng(seed).standard_normal(sample_count))
    hertz = np.maximum(np.fft.rfftfreq(sample_count, 1 / rate), 100)
    noise = np.fft.irfft(spectrum * hertz ** (-POWER_SLOPES[colour] / 2), sample_count)
    return noise / noise.std()


def add_noise(
    speech: Recording, noise: str | Recording = "white", *, snr_db: float, seed: int = 0
) -> Recording:
    """Mix in a colour of noise, or a seeded stretch of a recorded one. Lesson 05.

    The ratio holds from the first word to the last, over the whole band of `speech`.
    So resample first, then add noise.
    """
    count = len(speech.samples)
    if isinstance(noise, str):
        samples = coloured_noise(noise, count, speech.rate, seed)
    else:
        loop = noise.resampled(speech.rate).samples
        start = np.random.default_rng(seed).integers(max(len(loop) - count, 1))
        samples = np.resize(loop[start:], count)
    span = speech_span(speech)
    if not samples[span].var() > 0:
        raise VclabError("The noise is silent where the speech is. Choose another noise file.")
    gain = np.sqrt(speech.samples[span].var() / samples[span].var()) * 10 ** (-snr_db / 20)
    return replace(speech, samples=(speech.samples + gain * samples).astype(np.float32))


def speech_span(speech: Recording) -> slice:
    """The samples from the start of the first word to the end of the last."""
    if speech.words:
        start, end = speech.words[0].start_seconds, speech.words[-1].end_seconds
    else:
        analysis = Analysis()
        spectrum = magnitude_spectrum(speech.resampled(analysis.rate).samples, analysis)
        frames = np.flatnonzero(detect_speech(spectrum, analysis))
        if len(frames) == 0:
            raise VclabError(f"{speech.name}: no speech was found to set the noise level by.")
        start, end = frames[[0, -1]] * analysis.hop_seconds
    return slice(round(start * speech.rate), round(end * speech.rate))
