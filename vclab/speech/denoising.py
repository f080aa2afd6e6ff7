"""Taking noise out of a recording, with a small network that predicts a mask. Lesson 12."""

from dataclasses import replace

import numpy as np

from vclab.speech.autocorrelation import pitch_in_noise
from vclab.speech.detection import detect_speech
from vclab.speech.envelope import spectral_envelope
from vclab.speech.features import Features
from vclab.speech.filtering import filtered
from vclab.speech.mask_network import BANDS, MaskNetwork, shipped_network
from vclab.speech.pitch import estimate_pitch_range
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.speech.spectrum import magnitude_spectrum, mel_bands, mel_triangles

HEARING = Analysis(hop_seconds=0.01, window_seconds=0.032)
FIRMNESS = 1.4  # of the mask: hiss that is left in a pause would be converted into an "s"
LEAST_GAIN = 0.003


def denoised(sound: Recording, network: MaskNetwork | None = None) -> Recording:
    """The sound with each band turned down, every 10 ms, to the share of it that is speech."""
    spectrum = magnitude_spectrum(sound.resampled(HEARING.rate).samples, HEARING)
    mask = (network or shipped_network()).mask(mel_bands(spectrum**2, BANDS, HEARING.warping))
    triangles = mel_triangles(HEARING.spectrum_bins, BANDS, HEARING.warping)
    triangles[[0, -1], [0, -1]] = 1
    spread = (triangles / triangles.sum(axis=1, keepdims=True)).T.astype(np.float32)
    gains = np.maximum(mask**FIRMNESS, LEAST_GAIN) @ spread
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
    envelope = spectral_envelope(samples, f0, analysis)
    return replace(
        noisy, recording=sound, f0=f0, envelope=envelope, is_speech=is_speech | noisy.is_speech
    ).with_labels(snr_db=noisy.snr_db)
