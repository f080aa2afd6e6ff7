import numpy as np
import pytest

from vclab.speech.cepstrum import to_envelope
from vclab.speech.features import analyse
from vclab.speech.mlsa import excitation, mlsa_filter
from vclab.speech.settings import Analysis


@pytest.mark.parametrize("steepness", [1, 4])
def test_the_impulse_response_has_the_cepstrums_envelope(pair, steepness):
    cepstrum = steepness * pair[0].mel_cepstrum[pair[0].power.argmax()]
    response = mlsa_filter(np.eye(1, 8192)[0], np.tile(cepstrum, (2, 1)), Analysis())
    wanted = to_envelope(cepstrum, 4097, 0.42)
    error_db = 10 * np.log10(np.abs(np.fft.rfft(response)) ** 2 / wanted)
    assert np.abs(error_db[wanted > 1e-15 * wanted.max()]).max() < 0.1


def test_telephone_band_speech_stays_at_its_level(speech):
    features = analyse(speech.resampled(8000).resampled(16000))
    samples = mlsa_filter(excitation(features.f0, Analysis()), features.mel_cepstrum, Analysis())
    assert samples.std() == pytest.approx(speech.samples.std(), rel=0.3)


def test_excitation_has_the_pitch_and_unit_power():
    signal = excitation(np.repeat([200.0, 0], 200), Analysis())
    assert np.diff(np.flatnonzero(signal[:15000])).mean() == pytest.approx(80, abs=0.1)
    assert np.mean(signal[:16000] ** 2) == pytest.approx(1, abs=0.05)
    assert signal[16000:].var() == pytest.approx(1, abs=0.05)


@pytest.mark.oracle
def test_agrees_with_pysptk(pair):
    import pysptk
    from pysptk.synthesis import MLSADF, Synthesizer

    cepstrum, signal = pair[0].mel_cepstrum, excitation(pair[0].f0, Analysis())
    # pysptk glides towards a frame's coefficients during that frame; vclab has them at its start.
    taps = pysptk.mc2b(np.roll(cepstrum, -1, axis=0), 0.42)
    theirs = Synthesizer(MLSADF(24, 0.42, pd=7), 80).synthesis(signal, taps)
    ours = mlsa_filter(signal, cepstrum, Analysis())
    assert (ours - theirs)[800:-800].std() < 0.05 * theirs.std()
