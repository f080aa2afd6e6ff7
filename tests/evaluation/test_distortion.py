from dataclasses import replace

import numpy as np
import pytest
import soundfile

from vclab.evaluation.distortion import frame_distortion, mcd, recording_mcd
from vclab.evaluation.scoring import score_files


def test_equation_8_on_numbers_worked_out_on_paper():
    first = np.zeros((1, 25))
    first[0, :3] = 99, 0.3, 0.4
    assert frame_distortion(first, np.zeros((1, 25))) == pytest.approx(3.0709, abs=1e-4)


@pytest.mark.oracle
def test_agrees_with_nnmnkwii():
    from nnmnkwii.metrics import melcd

    first, second = np.random.default_rng(0).normal(size=(2, 50, 25))
    assert frame_distortion(first, second).mean() == pytest.approx(
        melcd(first[:, 1:], second[:, 1:])
    )


def test_level_and_delay_do_not_count_but_the_speaker_does(speech, pair):
    plain = replace(speech, words=())
    later = replace(plain, samples=np.append(speech.samples[:1600], speech.samples) / 5)
    assert recording_mcd(later, plain) < 0.3
    assert mcd(*pair) > 6


@pytest.mark.parametrize(("rate", "copy_rate"), [(16000, 44100), (16000, 48000), (8000, 44100)])
def test_a_copy_at_another_rate_scores_as_the_same_sound(speech, rate, copy_rate):
    hiss = np.random.default_rng(0).normal(0, 0.003, len(speech.resampled(rate).samples))
    original = replace(speech, samples=speech.resampled(rate).samples + hiss, rate=rate)
    assert recording_mcd(original.resampled(copy_rate), original) < 0.3


def test_scoring_at_8_khz_is_announced(speech, tmp_path, caplog):
    for rate in (11025, 16000, 44100):
        soundfile.write(tmp_path / f"{rate}.wav", speech.resampled(rate).samples, rate)
    score_files(tmp_path / "44100.wav", tmp_path / "16000.wav")
    assert caplog.text == ""
    score_files(tmp_path / "44100.wav", tmp_path / "11025.wav")
    assert "Scored at 8 kHz" in caplog.text
