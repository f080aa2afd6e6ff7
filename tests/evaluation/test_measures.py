from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from vclab.evaluation import judges, measures
from vclab.evaluation.intervals import estimate
from vclab.evaluation.words import count_errors, word_errors
from vclab.speech import add_noise

SAME = np.arange(4), np.arange(4)


@pytest.fixture
def made(pair):
    """Four frames of speech with the given c1, and pitch."""

    def features(c1=(0, 0, 0, 0), f0=(100, 100, 100, 100)):
        cepstrum = np.zeros((4, 25))
        cepstrum[:, 1] = c1
        plain = replace(pair[0], f0=np.array(f0, float), is_speech=np.ones(4, bool))
        return plain.with_mel_cepstrum(cepstrum)

    return features


def test_equation_9_is_distance_before_over_distance_after(made):
    source, converted = made([0.8, 0.4, 0.3, 9]), made([0.1, 0.2, 0.6, 0])
    phones = np.array(["AA", "IY", "S", "SIL"])
    ratios = measures.distortion_ratios(source, converted, made(), SAME, phones)
    assert ratios == pytest.approx((4, 0.5), rel=1e-3)


def test_jumps_pitch_and_voicing_on_numbers_worked_out_on_paper(made):
    assert measures.jump_db(made([0, 0.5, 0.5, 1.5])) == pytest.approx(3.0709, abs=1e-3)
    converted, target = made(f0=[200, 100, 0, 0]), made(f0=[100, 100, 100, 0])
    assert measures.f0_error_cents(converted, target, SAME) == pytest.approx(1200 / np.sqrt(2))
    assert measures.voicing_error(converted, target, SAME) == 0.25


def test_halving_every_coefficient_quarters_the_variance(pair):
    flat = pair[1].with_timbre(pair[1].timbre / 2)
    assert measures.variance_ratio(flat, pair[1]) == pytest.approx(0.25, rel=1e-3)


@pytest.mark.parametrize(
    ("said", "heard", "errors"),
    [
        ("kitten", "sitting", 3),
        ("sunday", "saturday", 3),
        ("", "ab", 2),
        ("ab", "", 2),
        ("ab", "ba", 2),
    ],
)
def test_word_errors_are_the_edit_distance(said, heard, errors):
    assert word_errors(list(said), list(heard)) == errors


@pytest.mark.judges
def test_spelling_is_no_error_and_a_runaway_counts_once():
    assert count_errors("Mr. Grey has two cats.", "mister gray has 2 cats") == (0, 5)
    assert count_errors("Go on.", "la " * 40) == (2, 2)


@pytest.mark.judges
def test_each_judge_tells_good_from_bad(sentences, speech):
    errors, words = count_errors(speech.text, judges.transcribe(speech.samples))
    assert errors <= 1 < words
    noisy = add_noise(speech, snr_db=0).samples
    assert judges.naturalness(speech.samples) > judges.naturalness(noisy) + 1
    his, hers = (judges.voice_print(one.load().samples) for one in sentences.development[1])
    assert (
        hers @ judges.voice_print(speech.samples) > his @ judges.voice_print(speech.samples) + 0.15
    )


def test_the_interval_agrees_with_scipy():
    values = np.random.default_rng(0).normal(size=7)
    assert estimate(values)[1:] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


@pytest.mark.parametrize("count", [3, 10])
def test_95_percent_intervals_cover_95_percent(count):
    random, means, rates = np.random.default_rng(0), [], []
    for _ in range(2000):
        _, low, high = estimate(random.normal(6, 1, count))
        means.append(low <= 6 <= high)
        words = random.integers(5, 16, count)
        errors = random.binomial(words, random.beta(3, 7, count))
        _, low, high = estimate(errors / words, words)
        rates.append(low <= 0.3 <= high)
    assert np.mean(means) == pytest.approx(0.95, abs=0.012)
    assert np.mean(rates) == pytest.approx(0.95, abs=0.025)
