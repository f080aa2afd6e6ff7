import numpy as np
import pytest
from scipy import ndimage

from tests.media import write_media
from vclab import VclabError
from vclab.speech.files.media import load_recording, read_pictures
from vclab.speech.recording import Box
from vclab.speech.video.lips import lip_coefficients, lips_at, rebuild_lips
from vclab.speech.video.mouth import MouthTrack, track_mouth


@pytest.fixture(scope="module")
def face(digits):
    return next(read_pictures(digits.development[0][0].load().video))[1]


def filmed(tmp_path, pictures, **options):
    times = np.arange(len(pictures)) / 30
    path = write_media(tmp_path / "clip.mp4", np.zeros((1, 16000)), pictures=pictures, times=times)
    return load_recording(path, **options).video


def test_the_box_follows_a_moving_head_through_missed_pictures(face, tmp_path):
    shifts = np.column_stack([6 * np.sin(np.arange(45) / 7), np.linspace(-12, 12, 45)])
    pictures = [ndimage.shift(face, shift, order=1, mode="nearest") for shift in shifts]
    pictures[20:23] = [np.full_like(face, 100)] * 3
    track = track_mouth(filmed(tmp_path, pictures))
    slip = track.boxes[:, [1, 0]] - shifts
    assert np.abs(slip - slip.mean(axis=0)).max() < 3
    assert np.abs(np.diff(slip[:19], axis=0)).max() < 0.5
    assert np.median(track.crops, axis=0).mean(axis=1).argmin() == pytest.approx(40, abs=4)


def test_no_face_is_an_error_that_a_box_set_by_hand_cures(tmp_path):
    ramp = [np.tile(np.arange(200, dtype=np.uint8), (120, 1))] * 10
    with pytest.raises(VclabError, match=r"clip.mp4: no face .*--mouth-box"):
        track_mouth(filmed(tmp_path, ramp))
    crops = track_mouth(filmed(tmp_path, ramp, mouth_box=Box(50, 20, 65, 40))).crops
    assert crops.shape == (10, 80, 130)
    np.testing.assert_allclose(crops[0, 0, [0, -1]], [50, 115], atol=3)


def test_coefficients_match_the_dct_formula_and_rebuild_the_picture():
    picture = np.random.default_rng(0).uniform(0, 255, (80, 130))
    across = np.cos(np.pi * (np.arange(130) + 0.5) / 130)
    expected = [picture.sum(), np.sqrt(2) * (picture * across).sum()] / np.sqrt(80 * 130)
    np.testing.assert_allclose(lip_coefficients(picture[None])[0, :2], expected, rtol=1e-3)
    everything = lip_coefficients(picture[None], 80 * 130)[0]
    np.testing.assert_allclose(rebuild_lips(everything), picture, atol=0.01)


def test_the_spline_runs_on_real_timestamps():
    times = np.array([0, 0.03, 0.05, 0.3, 0.34, 0.9])
    crops = 200 * times[:, None, None] * np.ones((80, 130))
    wanted = np.linspace(0, 1, 21)
    track = MouthTrack(times, None, crops, np.ones(6, bool))
    brightness = lips_at(track, wanted)[:, 0] / np.sqrt(80 * 130)
    np.testing.assert_allclose(brightness, 200 * np.minimum(wanted, 0.9), atol=0.01)
