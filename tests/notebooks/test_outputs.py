"""The comparison of outputs must pass what another machine would give, and little else."""

import base64
import io

import numpy as np
import pytest
import soundfile
from PIL import Image, ImageChops

from tests.notebooks.outputs import same_figure, same_sound, same_text
from vclab.display.players import mp3_address
from vclab.display.style import Picture, new_figure
from vclab.speech.recording import Recording


@pytest.mark.parametrize(
    ("stored", "fresh", "same"),
    [
        ("MCD 6.4 dB", "MCD 6.5 dB", True),
        ("MCD 6.4 dB", "MCD 6.6 dB", False),
        ("MCD 6.43 dB", "MCD 6.46 dB", True),
        ("MCD 6.43 dB", "MCD 6.52 dB", False),
        ("gain -0.00", "gain +0.01", True),
        ("gain -0.5", "gain +0.5", False),
        ("[ 9.99 4. ]", "[10.00 4. ]", True),
        ("2,144 exemplars", "2,150 exemplars", True),
        ("2,144 exemplars", "3,144 exemplars", False),
        ("sentences_01", "sentences_02", False),
        ("MCD 6.4 dB", "MCD nan dB", False),
        ("It is better.", "It is worse.", False),
    ],
)
def test_numbers_have_a_tolerance_and_words_have_none(stored, fresh, same):
    assert same_text(stored, fresh) == same


def test_the_strict_tolerance_sees_a_mel_warping_of_040_for_042():
    assert not same_text("8.2", "8.3", strict=True)
    assert not same_text("8.23", "8.27", strict=True)
    assert same_text("8.23", "8.24", strict=True)


def figure(curve):
    drawing, (left, right) = new_figure(1, 2)
    left.imshow(np.random.default_rng(0).random((60, 90)), aspect="auto")
    right.set(xlim=(0, 99), ylim=(-1, 1), xlabel="Time (s)")
    right.plot(curve)
    return Picture.of(drawing, "").png


def test_a_figure_may_shift_by_a_pixel_but_not_lose_or_change_a_curve():
    curve = np.sin(np.arange(100) / 9)
    stored = figure(curve)
    shifted = ImageChops.offset(Image.open(io.BytesIO(stored)).convert("RGB"), 1, 1)
    shifted.save(file := io.BytesIO(), "PNG")
    assert same_figure(stored, file.getvalue())
    assert not same_figure(stored, figure(curve * np.nan))
    assert not same_figure(stored, figure(-curve))


def test_a_sound_may_be_encoded_anew_but_not_be_silent_quieter_short_or_reversed(speech):
    def played(samples):
        return base64.b64decode(mp3_address(Recording(samples, speech.rate)).partition(",")[2])

    samples = speech.samples
    soundfile.write(file := io.BytesIO(), samples, speech.rate, format="OGG")
    assert same_sound(played(samples), file.getvalue())
    for wrong in (0 * samples, samples / 2, samples[: -speech.rate // 2], samples[::-1]):
        assert not same_sound(played(samples), played(wrong))
