import cv2
import numpy as np
import pytest
from scipy import ndimage

from tests.media import write_media
from vclab import VclabError
from vclab.speech.features import analyse, with_lips
from vclab.speech.files.media import load_recording, read_pictures
from vclab.speech.recording import Box
from vclab.speech.video import mouth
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


def refilmed(face, *, shift=0, tilt=0, scale=1):
    height, width = face.shape
    move = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, scale)
    move[0, 2] += shift
    return cv2.warpAffine(face, move, (width + 100, height + 20), borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"shift": 100}),
        ({}, {"shift": 30}),
        ({}, {"scale": 0.6}),
        ({}, {"tilt": 30}),
        ({"tilt": -30}, {"tilt": -30}),
        ({"tilt": 15}, {"tilt": 15}),
    ],
)
def test_crops_stay_the_same_across_a_cut_and_under_a_tilt(face, tmp_path, before, after):
    wanted = track_mouth(filmed(tmp_path, [refilmed(face)] * 5)).crops[0]
    pictures = [refilmed(face, **before)] * 13 + [refilmed(face, **after)] * 12
    track = track_mouth(filmed(tmp_path, pictures))
    assert track.sees_mouth.all()
    assert min(np.corrcoef(one.ravel(), wanted.ravel())[0, 1] for one in track.crops) > 0.85


@pytest.mark.parametrize("hidden", [np.s_[:], np.s_[140:]], ids=["face", "mouth"])
def test_a_hidden_mouth_is_marked_frame_by_frame(face, speech, tmp_path, hidden):
    pictures = np.array([face] * 45)
    pictures[12:27, hidden] = np.linspace(90, 200, face.shape[1])
    samples = speech.resampled(16000).samples[None, :24000]
    path = write_media(tmp_path / "clip.mp4", samples, pictures=pictures, times=np.arange(45) / 30)
    features = with_lips(analyse(load_recording(path)))
    assert np.isfinite(features.lips).all()
    lost = features.times[~features.sees_mouth]
    np.testing.assert_allclose([lost[0], lost[-1], len(lost) * 0.005], [0.4, 0.9, 0.5], atol=0.07)
    assert not features.with_f0(features.f0).sees_mouth.any()


def test_the_detector_loads_from_a_folder_with_any_name(face, tmp_path, monkeypatch):
    folder = tmp_path / "Zoë 声"
    folder.mkdir()
    monkeypatch.setattr(mouth, "CASCADE", mouth.CASCADE.copy_into(folder))
    assert mouth.follow_face(filmed(tmp_path, [face] * 5))[1].all()


def test_parted_lips_are_centred_whichever_is_darker():
    rows = []
    for upper, lower in [(60, 70), (70, 60)]:
        patch = np.full((80, 160), 180.0)
        patch[34:38, 55:105], patch[38:42, 55:105], patch[42:46, 55:105] = upper, 150, lower
        rows.append(mouth._lip_line(patch)[1])
    np.testing.assert_allclose(rows, 39.5, atol=2)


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
