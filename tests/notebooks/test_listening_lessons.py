"""What lessons 11 and 13 say will happen, under "Predict, then try"."""

from dataclasses import replace

import numpy as np
import pytest

from vclab.evaluation.listening import opinion_scores, published_ratings
from vclab.speech import analyse, aperiodicity_of, synthesise
from vclab.teaching import data
from vclab.teaching.lessons import listening_tests as lesson


def test_fewer_listeners_widen_the_intervals_and_less_confidence_narrows_them(monkeypatch):
    drawn = []
    monkeypatch.setattr(lesson, "opinion_figure", lambda *a: drawn.append(opinion_scores(*a)))
    controls = lesson.scores_widget().controls
    controls["confidence"].value = 50
    controls["confidence"].value, controls["listeners"].value = 95, 2
    usual, halved, two = drawn
    assert 6.5 < two.margin.mean() / usual.margin.mean() < 7
    assert ((two["mean"] + two.margin > 5.2) | (two["mean"] - two.margin < 1)).mean() > 0.5
    np.testing.assert_allclose(halved.margin / usual.margin, 0.27, atol=0.005)
    assert halved["mean"].equals(usual["mean"])


@pytest.mark.parametrize(
    ("question", "first", "slopes", "gain"),
    [
        ("similarity", "mapping, 1,720", [1] * 5, "+0.98 ± 0.48"),
        ("naturalness", "mapping, 3,440", [-1, -1, 0, 1, 1], "-0.06 ± 0.54"),
    ],
)
def test_the_listeners_lines(question, first, slopes, gain):
    widget, second = lesson.listeners_widget(), "mapping, 6,880"
    for name, value in {"question": question, "second": second, "first": first}.items():
        widget.controls[name].value = value
    assert gain in widget.screen.value
    scores = published_ratings().set_index(["question", "system", "listener"]).score.sort_index()
    assert sorted(np.sign(scores[question, second] - scores[question, first])) == slopes


def test_a_conversion_keeps_the_speakers_pace_and_melody():
    model, said = data.model("joint-gmm"), data.pair()[0]
    slowly = replace(said, f0=said.f0.repeat(2), envelope=said.envelope.repeat(2, axis=0))
    slow = synthesise(slowly.with_f0(slowly.f0), aperiodicity_of(said).repeat(2, axis=0))
    assert model.convert(slow).recording.seconds == pytest.approx(slow.seconds, abs=0.01)

    def rise(semitones):
        glide = np.median(said.f0[said.f0 > 0]) * 2 ** (np.linspace(0, semitones, len(said)) / 12)
        spoken = synthesise(said.with_f0(glide * (said.f0 > 0)), aperiodicity_of(said))
        heard = analyse(model.convert(spoken).recording)
        start, _, end = np.array_split(heard.f0[heard.f0 > 0], 3)
        return 12 * np.log2(np.median(end) / np.median(start))

    assert rise(-5) < -1 < 1 < rise(5)
