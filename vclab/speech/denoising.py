"""Taking noise out of a recording, with a small network that predicts a mask. Lesson 12."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage, special

from vclab.algorithms.alignment import stack_neighbours
from vclab.speech import world
from vclab.speech.autocorrelation import pitch_in_noise
from vclab.speech.detection import detect_speech
from vclab.speech.features import Features
from vclab.speech.filtering import filtered
from vclab.speech.pitch import estimate_pitch_range
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.speech.spectrum import magnitude_spectrum, mel_bands, mel_triangles
from vclab.support.types import Array

SHIPPED = Path(__file__).with_name("denoiser.npz")  # by data_scripts/make_denoiser.py
HEARING = Analysis(hop_seconds=0.01, window_seconds=0.032)
BANDS = 80
STEPS = (1, 1, 2, 4, 8, 16)  # between the three frames that each layer sees: 0.3 s on each side
FIRMNESS = 1.15  # of the mask: hiss that is left in a pause would be converted into an "s"
AROUND = 301  # frames within which the noise and the speech are taken to keep their levels


def relative_levels(bands: Array) -> Array:
    """Powers (frames, 80) → log levels over the noise floor and under the peak, (frames, 160)."""
    peak = ndimage.maximum_filter1d(bands.mean(axis=1), AROUND)[:, None] + 1e-20
    levels = np.log(bands / peak + 1e-8)
    steady = ndimage.uniform_filter1d(levels, 15, axis=0)
    is_silent = ndimage.maximum_filter1d(levels.max(axis=1) < -18, 21)  # digitally, not the room
    floor = ndimage.minimum_filter1d(np.where(is_silent[:, None], 0, steady), AROUND, axis=0)
    return np.hstack([levels - floor - 2, levels + 6], dtype=np.float32) / 3


@dataclass(frozen=True, eq=False, repr=False)
class Denoiser:
    """Layers that each add a correction to the last one's output."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    @property
    def is_whole(self) -> bool:
        shapes = [(6 * BANDS, 2 * BANDS)] * len(STEPS) + [(2 * BANDS, BANDS)]
        return [(len(w), len(b)) for w, b in zip(self.weights, self.biases, strict=True)] == shapes

    def mask(self, recording: Recording) -> Array:
        """How much of each band's magnitude to keep, (frames, 80), every 10 ms."""
        spectrum = magnitude_spectrum(recording.resampled(HEARING.rate).samples, HEARING)
        values = relative_levels(mel_bands(spectrum**2, BANDS, HEARING.warping))
        for step, weights, biases in zip(STEPS, self.weights, self.biases, strict=False):
            seen = stack_neighbours(values, 1, step)
            values = values + np.maximum(seen @ weights.astype(np.float32) + biases, 0)
        return special.expit(values @ self.weights[-1].astype(np.float32) + self.biases[-1])

    def denoised(self, sound: Recording) -> Recording:
        """The sound with each band turned down by its mask."""
        triangles = mel_triangles(HEARING.spectrum_bins, BANDS, HEARING.warping)
        triangles[[0, -1], [0, -1]] = 1
        spread = (triangles / triangles.sum(axis=1, keepdims=True)).T.astype(np.float32)
        gains = np.maximum(self.mask(sound) ** FIRMNESS, 0.003) @ spread
        return replace(sound, samples=filtered(sound, gains, HEARING))


def analysed_again(
    noisy: Features, denoised: Recording, speaker: Speaker | None = None
) -> Features:
    """The features of `noisy`, taken from its denoised sound. Lips, labels and the SNR stay."""
    analysis, speaker = noisy.analysis, speaker or Speaker()
    samples = np.resize(denoised.resampled(analysis.rate).samples, len(noisy.samples))
    sound = replace(noisy.recording, samples=samples)
    f0 = pitch_in_noise(sound, analysis, speaker.pitch_range_hz or estimate_pitch_range([sound]))
    is_speech = detect_speech(
        magnitude_spectrum(samples, analysis), analysis, speaker.speech_range_db
    )
    envelope = world.envelope(samples, f0, analysis)
    return replace(
        noisy, recording=sound, f0=f0, envelope=envelope, is_speech=is_speech | noisy.is_speech
    ).with_labels(snr_db=noisy.snr_db)


@functools.cache
def shipped_denoiser() -> Denoiser:
    with np.load(SHIPPED) as stored:
        layers = range(len(STEPS) + 1)
        return Denoiser(*(tuple(stored[f"{kind}{n}"] for n in layers) for kind in "wb"))
