from dataclasses import replace

import numpy as np
import pytest

from vclab.evaluation.distortion import frame_distortion, mcd, recording_mcd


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
