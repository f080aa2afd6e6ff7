from dataclasses import replace

import librosa
import numpy as np
import pytest

from vclab import VclabError
from vclab.evaluation.distortion import mcd
from vclab.speech import world
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.features import analyse, aperiodicity_of, as_recording, synthesise
from vclab.speech.pitch import PitchStatistics, estimate_pitch_range, map_pitch, with_voicing
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.speech.spectrum import magnitude_spectrum, mel_bands, mel_triangles


@pytest.mark.parametrize("rate", [8000, 16000])
def test_resynthesis_keeps_voicing_pitch_timbre_and_level(speech, rate):
    before = analyse(speech, Analysis(rate))
    aperiodicity = aperiodicity_of(before)
    after = analyse(synthesise(before, aperiodicity), Analysis(rate))
    voiced = (before.f0 > 0) & before.is_speech
    assert np.median(aperiodicity[voiced, 30]) < 0.1
    assert (after.f0[voiced] > 0).mean() > 0.9
    assert np.median(after.f0[voiced] / before.f0[voiced]) == pytest.approx(1, abs=0.01)
    assert mcd(after, before) < 4
    assert after.recording.samples.std() == pytest.approx(before.recording.samples.std(), rel=0.2)


@pytest.mark.parametrize(("rate", "count"), [(22050, 22050), (8000, 4640), (44100, 30011)])
def test_every_stream_shares_one_time_grid(rate, count):
    features = analyse(Recording(np.random.default_rng(0).normal(size=count), rate))
    assert len(features.spectrum) == len(features.envelope) == len(features.f0)
    assert len(features.is_speech) == len(features.recording.samples) // 80 + 1


def test_long_signals_go_through_in_pieces_with_the_same_result(speech, monkeypatch):
    whole = analyse(speech)
    expected = world.track_pitch(speech.samples, Analysis(), (120, 480))
    monkeypatch.setattr(world, "PIECE_FRAMES", 150)
    pieces = world.track_pitch(speech.samples, Analysis(), (120, 480))
    assert np.isclose(pieces, expected, rtol=0.01).mean() > 0.97
    assert mcd(analyse(synthesise(whole, aperiodicity_of(whole))), whole) < 4


def test_spectrum_agrees_with_librosa(speech):
    samples = speech.resampled(8000).samples
    theirs = np.abs(librosa.stft(samples, n_fft=512, hop_length=40, win_length=320)).T
    ours = magnitude_spectrum(samples, Analysis(8000)) * np.sqrt(320 * 3 / 8)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_unwarped_mel_bands_agree_with_librosa(speech):
    # Below 1 kHz librosa's mel scale is linear, as ours is with no warping.
    spectrum = magnitude_spectrum(speech.samples, Analysis())
    filters = librosa.filters.mel(sr=2000, n_fft=1024, n_mels=24, norm=1)
    np.testing.assert_allclose(mel_bands(spectrum, 24, 0), spectrum @ filters.T, rtol=1e-4)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_warped_bands_lie_near_librosas(rate):
    # An all-pass filter only approximates the mel scale, so the two cannot agree exactly.
    peaks_hz = mel_triangles(4097, 24, Analysis(rate).warping).argmax(axis=0) * rate / 8192
    places = 25 * librosa.hz_to_mel(peaks_hz) / librosa.hz_to_mel(rate / 2)
    np.testing.assert_allclose(places, np.arange(1, 25), atol=1.5)


def test_more_mel_bands_than_bins_stay_finite():
    assert np.isfinite(mel_bands(np.ones((3, 9)), 80, 0.42)).all()


@pytest.mark.oracle
@pytest.mark.parametrize("warping", [0.312, 0.42])
def test_mel_cepstra_agree_with_pysptk(pair, warping):
    import pysptk

    envelope = pair[0].envelope[::20].astype(float)
    theirs = pysptk.sp2mc(envelope, 24, warping)
    np.testing.assert_allclose(to_mel_cepstrum(envelope, 24, warping), theirs, atol=1e-6)
    rebuilt = pysptk.mc2sp(theirs, warping, 1024)
    np.testing.assert_allclose(to_envelope(theirs, 513, warping), rebuilt, rtol=1e-6)


def test_mel_cepstra_survive_a_round_trip():
    cepstrum = np.random.default_rng(0).normal(size=(5, 25)) / np.arange(1, 26)
    again = to_mel_cepstrum(to_envelope(cepstrum, 513, 0.42), 24, 0.42)
    np.testing.assert_allclose(again, cepstrum, atol=1e-9)


def test_mapped_pitch_has_the_targets_statistics():
    f0 = np.exp(np.random.default_rng(0).normal(4.7, 0.1, 500)) * (np.arange(500) % 5 > 0)
    mapped = map_pitch(f0, PitchStatistics.of([f0]), PitchStatistics(5.3, 0.15))
    np.testing.assert_array_equal(mapped > 0, f0 > 0)
    assert np.log(mapped[f0 > 0]).mean() == pytest.approx(5.3)
    assert np.log(mapped[f0 > 0]).std() == pytest.approx(0.15)


def test_lost_pitch_is_bridged_and_octave_errors_are_dropped():
    f0 = np.full(100, 120.0)
    f0[40:50], f0[70:73] = 0, 240
    voiced = np.arange(100) >= 10
    np.testing.assert_allclose(with_voicing(f0, voiced), 120 * voiced)


def test_two_pitches_an_octave_apart_are_bridged():
    f0 = with_voicing(np.array([100.0, 0, 0, 200]), np.ones(4, bool))
    assert (f0 > 99).all()
    assert (f0 < 201).all()


@pytest.mark.parametrize("pitch_hz", [660, 700, 950])
def test_high_pitches_are_tracked_at_8_khz(pitch_hz):
    phases = 2 * np.pi * pitch_hz * np.arange(8000) / 8000
    f0 = analyse(Recording(np.sin(phases) + np.sin(2 * phases) / 2, 8000), Analysis(8000)).f0
    assert np.isclose(f0, pitch_hz, rtol=0.01).mean() > 0.95


def test_a_peak_is_turned_down_only_where_it_is(speech):
    samples = 0.9 * speech.samples / np.abs(speech.samples).max()
    samples[16000] = 3
    limited = as_recording(samples, speech).samples
    assert np.abs(limited).max() == pytest.approx(0.99)
    far = np.abs(np.arange(len(samples)) - 16000) > 0.025 * speech.rate
    np.testing.assert_allclose(limited[far], samples[far], rtol=1e-5)


@pytest.mark.parametrize("pitch_hz", [65, 110, 220, 400])
def test_deep_voices_and_children_are_tracked_with_no_setting(pair, pitch_hz):
    source = pair[0]
    f0 = map_pitch(
        source.f0, PitchStatistics.of([source.f0]), PitchStatistics(np.log(pitch_hz), 0.08)
    )
    voice = synthesise(replace(source, f0=f0), aperiodicity_of(source))
    low, high = estimate_pitch_range([voice])
    assert low < 0.8 * pitch_hz < 1.5 * pitch_hz < high
    voiced = (f0 > 0) & source.is_speech
    assert np.isclose(analyse(voice).f0[voiced], f0[voiced], rtol=0.06).mean() > 0.7


@pytest.mark.parametrize("drone_hz", [60, 72])
def test_a_faint_drone_does_not_set_the_pitch_range(speech, drone_hz):
    drone = np.sin(2 * np.pi * drone_hz * np.arange(len(speech.samples)) / speech.rate)
    droning = replace(speech, samples=speech.samples + 0.02 * speech.samples.std() * drone)
    wanted = estimate_pitch_range([speech])
    assert estimate_pitch_range([droning]) == pytest.approx(wanted, rel=0.2)


def test_a_pitch_range_given_by_hand_is_used(speech):
    f0 = analyse(speech, speaker=Speaker(pitch_range_hz=(300, 600))).f0
    assert np.median(analyse(speech).f0) < 260 < np.median(f0[f0 > 0])


@pytest.mark.parametrize(
    ("samples", "message"),
    [([], "lasts under"), ([0.0] * 9000, "silent"), ([0.1] * 9000 + [np.nan], "NaN")],
)
def test_what_would_crash_world_is_refused(samples, message):
    with pytest.raises(VclabError, match=f"bad.wav: .*{message}"):
        analyse(Recording(np.array(samples), 16000, "bad.wav"))


def test_synthesis_checks_its_streams(pair):
    source, ones = pair[0], np.ones_like(pair[0].envelope)
    for broken in ({"f0": source.f0 * 1e3}, {"envelope": ones * np.nan}, {"envelope": ones[:, :9]}):
        with pytest.raises(VclabError):
            synthesise(replace(source, **broken), ones)
