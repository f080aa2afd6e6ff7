from dataclasses import replace

import numpy as np
import pytest

from vclab.speech.detection import clear_of_speech
from vclab.speech.features import analyse
from vclab.speech.noise import add_noise, speech_span
from vclab.speech.recording import Recording


@pytest.mark.parametrize("snr_db", [-5, 0, 20])
@pytest.mark.parametrize("noise", ["white", "rumble", Recording(np.sin(np.arange(999.0)), 8000)])
def test_the_ratio_holds_over_the_speech(speech, noise, snr_db):
    span = speech_span(speech)
    added = add_noise(speech, noise, snr_db=snr_db).samples - speech.samples
    measured = 10 * np.log10(speech.samples[span].var() / added[span].var())
    assert measured == pytest.approx(snr_db, abs=0.01)


def test_noise_is_seeded(speech):
    first, again, other = (add_noise(speech, snr_db=0, seed=seed).samples for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("noise", "snr_db"), [("white", 0), ("pink", 10), ("white", 80)])
def test_margins_are_found_and_hold_no_words(digits, noise, snr_db):
    features = analyse(add_noise(digits.development[0][0].load(), noise, snr_db=snr_db))
    clear = clear_of_speech(features.is_speech, features.analysis)
    in_words = np.concatenate([features.frames_of(word) for word in features.recording.words])
    assert clear.sum() > 100
    assert clear[in_words].mean() < 0.05


def test_speech_with_no_margins_is_not_taken_for_noise(speech):
    features = analyse(replace(speech, samples=speech.samples[speech_span(speech)]))
    assert features.is_speech.mean() > 0.9
    clear = clear_of_speech(features.is_speech, features.analysis)
    assert features.power[clear].sum() < 1e-4 * features.power.sum()
