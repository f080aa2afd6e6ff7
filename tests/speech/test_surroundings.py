from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve

from vclab.speech.features import analyse
from vclab.speech.files.screening import concerns
from vclab.speech.noise import add_noise
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis


def in_a_room(speech, seconds):
    """A synthetic room: an echo as strong as the direct sound, that falls 60 dB in `seconds`."""
    decay = np.logspace(0, -3, round(seconds * speech.rate))
    response = np.random.default_rng(0).normal(size=len(decay)) * decay
    response[0] = np.linalg.norm(response)
    samples = fftconvolve(speech.samples, response)
    return replace(speech, samples=(0.5 * samples / np.abs(samples).max()).astype(np.float32))


def tune():
    times = np.arange(8000) / 16000
    notes = [
        sum(np.sin(2 * np.pi * hertz * k * times) / k for k in (1, 2, 3)) * np.exp(-2 * times)
        for hertz in (262, 330, 392, 523) * 3
    ]
    return Recording(np.concatenate(notes).astype(np.float32) / 4, 16000)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_a_room_and_music_are_each_named(speech, rate):
    def found(recording):
        return " ".join(concerns(analyse(recording, Analysis(rate))))

    assert found(speech) == found(in_a_room(speech, 0.1)) == ""
    room, music = found(in_a_room(speech, 0.6)), found(add_noise(speech, tune(), snr_db=15))
    assert ("reverberant" in room, "music" in room) == (True, False)
    assert ("reverberant" in music, "music" in music) == (False, True)


@pytest.mark.parametrize("colour", ["white", "pink", "rumble"])
@pytest.mark.parametrize("silence", [0, 8000])
def test_plain_noise_is_only_noise(speech, colour, silence):
    noisy = add_noise(speech, colour, snr_db=5)
    (concern,) = concerns(analyse(replace(noisy, samples=np.pad(noisy.samples, silence))))
    assert "above its noise" in concern


def test_the_shortest_recording_has_no_room_to_judge(speech):
    found = concerns(analyse(replace(speech, samples=speech.samples[16000:17600])))
    assert not any("reverberant" in one or "music" in one for one in found)
