"""Filtering, PSOLA, denoising and pitch in noise."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

import vclab
from vclab.evaluation import mcd
from vclab.evaluation.distortion import recording_mcd
from vclab.speech import Analysis, Recording, add_noise, analyse, synthesise
from vclab.speech.autocorrelation import pitch_in_noise
from vclab.speech.denoising import denoised
from vclab.speech.filtering import filtered
from vclab.speech.psola import pulse_times, with_pitch


@pytest.fixture(scope="module")
def model(sentences):
    return vclab.train("model-mapping", target=sentences.target_train[:8])


@pytest.mark.parametrize("rate", [16000, 22050, 48000])
def test_a_steady_filter_agrees_with_scipy(rate):
    b, a = signal.butter(2, 1000, fs=rate)
    sound = Recording(np.random.default_rng(0).normal(size=rate).astype(np.float32), rate)
    response = np.abs(signal.freqz(b, a, np.linspace(0, 8000, 513), fs=rate)[1]) ** 2
    ours = filtered(sound, np.tile(response, (201, 1)), Analysis())
    np.testing.assert_allclose(
        ours[300:-300], signal.filtfilt(b, a, sound.samples)[300:-300], atol=0.01
    )


def test_gains_act_at_their_own_frames():
    gains = np.repeat([1.0, 0.25], [100, 101])[:, None] * np.ones(513)
    result = filtered(Recording(np.ones(16000, np.float32), 16000), gains, Analysis())
    np.testing.assert_allclose(result[[0, 7920, 8000, 15999]], [1, 1, 0.25, 0.25], atol=1e-4)


def test_pulses_are_found_where_they_were_put():
    places = np.cumsum(np.linspace(150, 110, 120)).round().astype(int)
    ringing = signal.lfilter([1], [1, -1.6, 0.8], np.bincount(places, minlength=16000))
    found = pulse_times(analyse(Recording(0.1 * ringing, 16000))) * 16000
    assert np.median(np.abs(found[:, None] - places[10:-10]).min(axis=0)) < 8


@pytest.mark.parametrize("ratio", [0.6, 1, 1.7])
def test_psola_moves_the_pitch_and_leaves_the_envelope(pair, ratio):
    speech = pair[int(ratio < 1)]
    samples = with_pitch(speech.recording, speech, ratio * speech.f0)
    heard = analyse(replace(speech.recording, samples=samples))
    voiced = (speech.f0 > 0) & speech.is_speech
    assert np.isclose(heard.f0[voiced], ratio * speech.f0[voiced], rtol=0.05).mean() > 0.7
    assert mcd(heard, speech, aligned_by=speech) < 4


def test_autocorrelation_keeps_the_pitch_under_rumble(pair):
    clean = pair[1]
    f0 = pitch_in_noise(add_noise(clean.recording, "pink", snr_db=5), Analysis(), (110, 440))
    voiced = (clean.f0 > 0) & (clean.power > 0.1 * clean.power.mean())
    assert np.isclose(f0[voiced], clean.f0[voiced], rtol=0.06).mean() > 0.8


@pytest.mark.parametrize("noise", ["white", "pink"])
def test_the_denoiser_gains_five_decibels(speech, noise):
    noisy = add_noise(speech, noise, snr_db=5)
    before, after = (one.samples - speech.samples for one in (noisy, denoised(noisy)))
    assert 10 * np.log10(before.var() / after.var()) > 5


def test_noise_needs_no_flag_and_clean_input_is_left_alone(model, pair):
    plain, noisy = model.adjusted(denoise=False), add_noise(pair[0].recording, snr_db=5)
    ours, without = (
        recording_mcd(one.convert(noisy).recording, pair[1].recording) for one in (model, plain)
    )
    assert ours < without - 0.3
    np.testing.assert_array_equal(
        *(one.convert(pair[0]).recording.samples for one in (model, plain))
    )


def test_the_output_keeps_the_inputs_rate_and_top_unless_told(model, pair):
    wide = pair[0].recording.resampled(44100)
    wide = replace(
        wide, samples=wide.samples * (1 + 0.3 * np.cos(np.arange(len(wide.samples)) * 2))
    )
    result = model.convert(wide).recording
    assert (result.rate, len(result.samples)) == (44100, len(wide.samples))
    hertz, power = signal.welch(result.samples, 44100)
    assert power[hertz > 10000].sum() > 1e-3 * power.sum()
    assert model.adjusted(output_rate=16000).convert(wide).recording.rate == 16000


def test_a_sung_octave_stays_an_octave_and_semitones_add(model, pair):
    source = pair[0]
    is_high = np.arange(len(source)) > np.median(np.flatnonzero(source.is_speech))
    tune = np.where(is_high, 220.0, 110.0) * (source.f0 > 0)
    song = synthesise(source.with_f0(tune), np.full(source.envelope.shape, 0.01))

    def notes(**changes):
        f0 = analyse(model.adjusted(**changes).convert(song).recording).f0[: len(tune)]
        return 12 * np.log2(
            [np.median(f0[(f0 > 0) & (tune == hertz)]) / 110 for hertz in (110, 220)]
        )

    kept = notes(keep_melody=True)
    assert kept - round(kept[0]) == pytest.approx([0, 12], abs=0.2)
    assert notes(keep_melody=True, semitones=-3) == pytest.approx(kept - 3, abs=0.2)
