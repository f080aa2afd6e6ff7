import numpy as np
import pytest

from vclab.speech import Analysis, analyse
from vclab.speech.envelope import spectral_envelope
from vclab.speech.world import pyworld


def cheaptrick(samples, f0, analysis):
    times = np.arange(len(f0)) * analysis.hop_seconds
    return pyworld.cheaptrick(samples.astype(float), f0, times, analysis.rate, fft_size=1024)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_speech_gets_the_envelope_that_world_gives_it(speech, rate):
    found = analyse(speech, Analysis(rate))
    gaps = np.log(found.envelope / cheaptrick(found.samples, found.f0, found.analysis))
    assert np.abs(gaps[found.is_speech]).max() < 0.01


@pytest.mark.parametrize("analysis", [Analysis(), Analysis(8000, 0.01)])
def test_so_does_noise_at_any_pitch_up_to_its_very_ends(analysis):
    random = np.random.default_rng(0)
    samples = random.normal(0.3, 1, 20_000).astype(np.float32)
    f0 = 2 ** random.uniform(4, 11, analysis.frame_count(len(samples)))
    f0[::5] = 0
    ours = spectral_envelope(samples, f0, analysis)
    np.testing.assert_allclose(ours, cheaptrick(samples, f0, analysis), rtol=0.005)
    some = spectral_envelope(samples, f0, analysis, slice(1, None, 2))
    np.testing.assert_allclose(some, ours[1::2], rtol=0.001)


def test_digital_silence_has_a_tiny_positive_envelope():
    envelope = spectral_envelope(np.zeros(800), np.zeros(11), Analysis())
    assert 0 < envelope.min() <= envelope.max() < 1e-15
