"""What lesson 12 says that its widgets do."""

import pytest

from vclab.teaching.lessons import beyond_the_papers as lesson


def test_refiltering_follows_the_semitones_and_differential_filtering_does_not():
    assert lesson.vocoder_pitch("refilter", 5) / lesson.vocoder_pitch(
        "refilter", 0
    ) == pytest.approx(1.33, abs=0.05)
    assert lesson.vocoder_pitch("differential", 5) == lesson.vocoder_pitch("differential", 0) < 150


def test_source_detail_moves_the_sound_towards_him_but_not_all_the_way():
    (him_before, her_before), (him, her) = map(lesson.detail_distances, (0, 1))
    assert her > her_before
    assert 4 < him < him_before


def test_the_denoiser_quietens_pauses_and_leaves_clean_input_alone():
    assert lesson.noise_scores(5, False)[1] > lesson.noise_scores(5, True)[1] + 15
    assert lesson.noise_scores(40, False) == lesson.noise_scores(40, True)
