"""Each part of a changing recording must be analysed as it is alone."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from vclab.evaluation.distortion import frame_distortion
from vclab.speech.features import analyse, analyse_all, aperiodicity_of, synthesise
from vclab.speech.noise import add_noise, speech_span
from vclab.speech.passages import split_passages
from vclab.speech.pitch import PitchStatistics, map_pitch
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis, Speaker

RATE, HOP = 16000, 80


def joined(*parts):
    return Recording(np.concatenate(parts).astype(np.float32), RATE)


def notes(pitches_hz, seconds):
    phases = 2 * np.pi * np.cumsum(np.repeat(pitches_hz, round(seconds * RATE))) / RATE
    return 0.4 * (np.sin(phases) + np.sin(2 * phases))


MUSIC = {
    "tone": notes([523], 6),
    "plucked tune": notes([523, 587, 659, 784] * 3, 0.5) * np.tile(0.9996 ** np.arange(8000), 12),
}


@pytest.fixture(scope="module")
def said(sentences):
    """Three sentences of the man's, each a whole number of frames long."""
    sounds = [source.load().resampled(RATE).samples for source in sentences.source_train[:3]]
    return [sound[: len(sound) // 160 * 160] for sound in sounds]


def assert_as_alone(whole, start, alone):
    frames = np.flatnonzero(alone.is_speech[:-1])
    moved = frames + start // HOP
    assert whole.is_speech[moved].mean() > 0.97
    assert whole.is_speech[start // HOP :][: len(alone)].sum() < 1.1 * len(frames)
    assert np.isclose(whole.f0[moved], alone.f0[frames], rtol=0.03).mean() > 0.85
    assert frame_distortion(whole.mel_cepstrum[moved], alone.mel_cepstrum[frames]).mean() < 1
    assert np.median(whole.speech_level[moved]) == pytest.approx(alone.speech_level[0], abs=0.15)


@pytest.mark.parametrize("snr_db", [0, 10, 20, 40, 80])
@pytest.mark.parametrize("noise", ["white", "rumble"])
def test_one_sentence_is_one_passage(said, noise, snr_db):
    for sound in said:
        noisy = add_noise(joined(np.pad(sound, 3 * RATE)), noise, snr_db=snr_db)
        assert len(split_passages(noisy.samples, Analysis())) == 1


@pytest.mark.parametrize(("softer_db", "pauses"), [(30, True), (35, False), (-35, True)])
def test_a_sentence_much_softer_or_louder_than_its_neighbours(said, softer_db, pauses):
    if not pauses:
        said = [sound[speech_span(joined(sound))] for sound in said]
    first, middle = said[0][: len(said[0]) // HOP * HOP], said[1] * 10 ** (-softer_db / 20)
    whole = analyse(joined(first, middle, said[2]))
    assert_as_alone(whole, len(first), analyse(joined(middle)))
    assert whole.snr_db > 30


def test_noise_that_sets_in_is_not_speech(said):
    noisy = add_noise(joined(np.pad(said[1], RATE)), snr_db=10)
    whole, alone = analyse(joined(said[0], noisy.samples)), analyse(noisy)
    assert_as_alone(whole, len(said[0]), alone)
    assert alone.snr_db < whole.snr_db < analyse(joined(said[0])).snr_db


def test_a_breath_in_a_pause_is_no_passage(said):
    breath = np.random.default_rng(0).normal(0, said[0].std() / 30, RATE) * np.hanning(RATE)
    assert len(analyse(joined(said[0], np.pad(breath, RATE), said[1])).passages) == 1


@pytest.mark.parametrize("music", MUSIC)
def test_music_sets_neither_the_pitch_range_nor_the_speakers_pitch(said, music):
    takes = analyse_all([joined(MUSIC[music], sound) for sound in said[:2]])
    plain = analyse_all([joined(sound) for sound in said[:2]])
    assert_as_alone(takes[0], len(MUSIC[music]), plain[0])
    found, wanted = (PitchStatistics.of(f.f0 * f.is_speech for f in x) for x in (takes, plain))
    assert found.mean == pytest.approx(wanted.mean, abs=0.02)
    assert takes[0].snr_db > 25


@pytest.mark.parametrize("kind", ["speech", "sung note"])
def test_a_stretch_outside_the_speakers_range_keeps_its_pitch(said, kind):
    high = notes([392], 3) / 4
    if kind == "speech":
        low = analyse(joined(said[2]))
        f0 = map_pitch(low.f0, PitchStatistics.of([low.f0]), PitchStatistics(np.log(392), 0.05))
        high = synthesise(replace(low, f0=f0), aperiodicity_of(low)).samples
    recording, part = joined(*said, high), slice(sum(map(len, said)) // HOP, None)
    features = analyse(recording)
    spoken = features.f0[part][features.is_speech[part]]
    assert len(spoken) > 200
    assert np.isclose(spoken, 392, rtol=0.15).mean() > 0.55
    assert analyse(recording, speaker=Speaker((60, 250))).f0.max() < 330


@pytest.mark.parametrize("hop_seconds", [0.003, 0.02])
@pytest.mark.parametrize("rate", [8000, 11025])
def test_passages_share_one_time_grid(said, rate, hop_seconds):
    samples = signal.resample_poly(np.append(said[0], said[1] / 50), rate, RATE)
    features = analyse(Recording(samples, rate), Analysis(hop_seconds=hop_seconds))
    assert len(features.passages) == 2
    assert len(features.spectrum) == len(features.envelope) == len(features.is_speech)
    assert features.recording.seconds == pytest.approx(len(samples) / rate, abs=1e-3)
