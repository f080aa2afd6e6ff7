"""Sound and video in, features out, and back again."""

lazy from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
lazy from vclab.speech.features import (
    Features,
    analyse,
    aperiodicity_of,
    as_recording,
    synthesise,
    with_lips,
)
lazy from vclab.speech.files.media import load_recording, save_recording
lazy from vclab.speech.mlsa import excitation, mlsa_filter
lazy from vclab.speech.noise import add_noise
lazy from vclab.speech.pairing import Stretch, pair_up, parallel_stretches, sentence_keys
lazy from vclab.speech.pitch import PitchStatistics, map_pitch
lazy from vclab.speech.recording import Box, Recording, Segment
lazy from vclab.speech.settings import Analysis, Speaker
lazy from vclab.speech.spectrum import decibels, magnitude_spectrum, mel_bands
lazy from vclab.speech.video.lips import lip_coefficients, lips_at, rebuild_lips

__all__ = [
    "Analysis",
    "Box",
    "Features",
    "PitchStatistics",
    "Recording",
    "Segment",
    "Speaker",
    "Stretch",
    "add_noise",
    "analyse",
    "aperiodicity_of",
    "as_recording",
    "decibels",
    "excitation",
    "lip_coefficients",
    "lips_at",
    "load_recording",
    "magnitude_spectrum",
    "map_pitch",
    "mel_bands",
    "mlsa_filter",
    "pair_up",
    "parallel_stretches",
    "rebuild_lips",
    "save_recording",
    "sentence_keys",
    "synthesise",
    "to_envelope",
    "to_mel_cepstrum",
    "with_lips",
]
