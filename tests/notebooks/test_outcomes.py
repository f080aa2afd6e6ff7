"""What each "What happens" says, against its widget. They hold for either `VCLAB_CORPUS`."""

import functools
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from vclab.algorithms import estimate_activity
from vclab.display.style import Picture
from vclab.evaluation import frame_phones, mcd
from vclab.teaching import data
from vclab.teaching.lessons import (
    activity_in_noise,
    encoders,
    gmm_conversion,
    multimodal_dictionaries,
    nmf_basics,
    parallel_dictionaries,
    si_sd_mapping,
    speech_as_numbers,
    widget_makers,
)
from vclab.teaching.plots import frame_at
from vclab.teaching.widgets import settings

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("[01]*.ipynb"))
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr(Picture, "of", lambda figure, alt: Picture(b"", alt))
    yield
    widget.cache_clear()


@functools.cache
def widget(name):
    (maker,) = (one for key, one in widget_makers().items() if key.endswith(f"{name}_widget"))
    return maker()


def panel(name, **changes):
    controls = widget(name).controls
    for key, value in changes.items():
        assert value in dict(settings(controls[key])).values()
    return widget(name).view(**{key: one.value for key, one in controls.items()} | changes)


def shown(name, **changes):
    """The numbers in the caption."""
    return np.array(NUMBER.findall(panel(name, **changes).caption), float)


def places():
    return np.array([frame_at(data.pair()[0], percent) for percent in range(0, 101, 2)])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_prediction_has_its_outcome(path):
    for cell in nbformat.read(path, 4).cells:
        if "**Predict, then try.**" in cell.source:
            assert "<details><summary>What happens</summary>\n\n" in cell.source


def test_01_window():
    short, middle, long, longest = (shown(".window", window_ms=ms) for ms in (4, 12, 40, 160))
    assert 0 < middle[0] < long[0] / 4
    assert 0 < middle[2] < short[2] / 2
    assert longest[1] < long[1]
    assert longest[0] > 10


def test_01_shift():
    (high, hers), (own, _) = (shown(".shift", semitones=n, formant_ratio=1) for n in (12, 0))
    assert high == pytest.approx(2 * own, abs=2)
    assert high > 1.2 * hers
    assert shown(".shift", semitones=0, formant_ratio=0.7)[0] == own
    speech = data.pair()[0]
    assert np.array_equal(speech_as_numbers.shifted(speech, 12, 1).envelope, speech.envelope)
    lowered = speech_as_numbers.shifted(speech, 0, 0.7)
    assert np.array_equal(lowered.envelope[:, 70], speech.envelope[:, 100])


def test_01_order():
    none, eight, full = (shown(".order", order=order)[1] for order in (0, 8, 24))
    assert none < 6
    assert eight - none > 2 * (full - eight)


def test_02_iterations():
    (start, _), (cost, match) = (shown(".iterations", iterations=n) for n in (0, 1))
    assert cost < start / 5
    assert match < 0.5
    frames = np.matmul(*nmf_basics.toy())
    parts = nmf_basics.factorise(frames, 3, 1)[1]
    assert np.corrcoef(frames.mean(axis=0), parts)[0].min() > 0.6
    for seed in range(5):
        assert shown(".iterations", iterations=200, seed=seed).tolist() == [0, 1]


def test_02_rank():
    one, sixteen, most = (shown(".rank", rank=rank)[0] for rank in (1, 16, 32))
    assert one > 8.9
    assert 0.15 < 1 - most / sixteen < 0.35


def test_03_frame():
    speech, top = data.pair()[0], parallel_dictionaries.top_exemplars
    hisses = places()[np.isin(frame_phones(speech)[places()], ["S", "SH", "F", "TH", "Z"])]
    voiced = places()[speech.f0[places()] > 0]
    in_hiss, in_voice = (
        np.mean([weights[best].sum() / weights.sum() for weights, best in map(top, frames)])
        for frames in (hisses, voiced)
    )
    assert in_hiss < 0.38 < in_voice < 0.55
    soon, later = (
        np.array([len({*top(frame)[1]} & {*top(frame + step)[1]}) for frame in voiced])
        for step in (1, 4)
    )
    assert np.mean(soon < 3) > 0.8
    assert np.mean(later == 0) > 0.5


def test_03_size():
    at = {n: shown("parallel_dictionaries.size", size=n)[0] for n in (3, 10, 100, 1000, 10000)}
    assert at[3] > mcd(*data.pair())
    assert at[10] - at[100] > 1
    assert at[1000] - at[10000] < 0.5


def test_04_scrub():
    words = multimodal_dictionaries.clip().recording.words
    times = np.array([value for _, value in settings(widget(".scrub").controls["seconds"])])

    def moved(seconds):
        return shown(".scrub", seconds=times[abs(times - seconds).argmin()])[0]

    early = moved(words[0].start_seconds - 0.1)
    assert early < 15 if data.corpus("audio-visual").is_synthetic else 30 < early < 70
    assert min(moved(word.start_seconds) for word in words[1:]) > 30


def test_04_rebuild():
    three, ten, fifty = (shown(".rebuild", count=count)[1] for count in (3, 10, 50))
    assert three < 50 < ten
    assert fifty > 80


def test_05_noise():
    usual, deaf, strict = (
        shown(".noise", beta=beta, sparsity=price) for beta, price in ((1, 0.1), (100, 0.1), (0, 1))
    )
    assert strict[2] < 0.1 < usual[2] < 0.7 < deaf[2]
    worse = deaf[1] - usual[1]
    assert worse < 0 if data.corpus("audio-visual").is_synthetic else worse > 1
    silent = panel(".noise", beta=0, sparsity=3).sounds
    assert silent["converted"].samples.std() < 0.03 * silent["input"].samples.std()


def test_05_noise_gives_no_advice_on_microphones(caplog):
    assert panel(".noise", noise="pink", snr_db=-10).caption == activity_in_noise.DROWNED
    assert not caplog.text


def test_05_solvers():
    early, late = (np.divide(*shown(".solvers", iterations=n)) for n in (10, 300))
    assert early > 1.3
    assert late < 1.1
    frames, dictionary, prices = activity_in_noise.small_problem()
    unused = estimate_activity(frames[[3]], dictionary, prices).toarray()[0] == 0
    after = activity_in_noise._one_frame_activities()
    assert after[10][unused].sum() > 0.9 * after[10].sum()
    assert 0.25 < after[300][unused].sum() / after[300].sum() < 0.45
    assert (after[300][unused] > 1e-8).sum() > 200 > (after[3000][unused] > 1e-8).sum() > 20


def test_07_em():
    points, after = gmm_conversion.points(), gmm_conversion.after_steps
    assert after(1, 1).covariances[0] == pytest.approx(np.cov(points.T), rel=0.01)
    early, late = after(6, 5), after(6, 40)
    assert 0 < np.mean(late.responsibilities(points)[1] - early.responsibilities(points)[1]) < 0.05
    assert abs(late.means - early.means).max() > 0.2


def test_07_regression():
    curves = {n: gmm_conversion.regression_curve(n)[2] for n in (1, 2, 4, 8, 16, 40)}
    assert abs(curves[40] - curves[4]).argmax() < 150
    heights = gmm_conversion.points()[:, 1]
    assert all(heights.min() < ys.min() and ys.max() < heights.max() for ys in curves.values())


def test_07_trajectory():
    low, usual, high = (shown(".trajectory", delta_trust=trust) for trust in (0.001, 1, 10000))
    assert low[0] < 0.005
    assert all(high > 3 * usual)


def test_07_variance():
    none, half, full, most = (shown(".variance", strength=one) for one in (0, 0.5, 1, 3))
    assert 2 < (full[1] - half[1]) / (half[1] - none[1]) < 5
    assert most[0] > 5
    assert most[1] > mcd(*data.pair()) + 3


def test_08_selection():
    few, usual, many = (shown(".selection", mixtures=count) for count in (16, 430, 1720))
    rough = shown(".selection", smooth=False)
    assert 2.4 < rough[0] / usual[0] < 3.2
    assert abs(rough[1] - usual[1]) < 5
    assert usual[1] > 1.8 * few[1]
    assert abs(many[1] - usual[1]) < 6
    assert many[1] < many[2] - 12


def test_08_filter():
    usual = shown(".filter")
    whisper, low = (shown(".filter", kind=kind) for kind in ("noise only", "pulses at 100 Hz"))
    assert whisper[2] > 0.75 * usual[2]
    assert whisper[0] < 0.6 * whisper[1]
    assert low[0] < 2.5
    assert low[1] > 8


def test_09_frame():
    speech, system = data.pair()[0], si_sd_mapping.mapping_model().system
    best = np.argsort(-system.si.log_posteriors(speech)[places()])[:, :5]
    right = system.si.unit_phones[best] == frame_phones(speech)[places(), None]
    assert 0.55 < np.mean(~right[:, 0]) < 0.78
    assert 0.4 < right[~right[:, 0]].any(axis=1).mean() < 0.7
    units = np.array([[*system.si.unit_phones].index(phone) for phone in ("AA", "S")])
    vowel, hiss = system.shift(np.zeros((2, 75)), units)[:, 1]
    assert vowel > hiss + 0.1


def test_09_size():
    small, usual, large = (shown("mapping.size", sd_mixtures=n) for n in (40, 860, 3440))
    assert small[0] == usual[0] == large[0]
    assert small[1] - 0.2 > usual[1] < large[1]
    crude = shown("mapping.size", si_model="phones-40")
    assert crude[0] < 0.6 * usual[0]
    assert crude[1] > usual[1]


def test_14_interval():
    twenty, eighty = (shown(".interval", sentences=count) for count in (20, 80))
    apart = shown(".interval", sentences=20, paired=False)
    assert [twenty[0], eighty[0]] == pytest.approx([95, 95], abs=2)
    assert twenty[2] / eighty[2] == pytest.approx(2, abs=0.2)
    assert [twenty[1], apart[1]] == pytest.approx([88, 10], abs=4)
    assert apart[2] / twenty[2] == pytest.approx(5, abs=0.6)


def test_14_context():
    many, few = (
        np.array([shown(".context", sentences=count, reach=n) for n in (0, 1, 2, 4, 8)]).T
        for count in (16, 2)
    )
    assert all(np.diff(many[0]) < 0)
    assert many[1].argmin() in (1, 2)
    assert many[1, -1] > many[1, 0]
    assert few[0, -1] < many[0, -1]
    assert all(np.diff(few[1]) > 0)


def test_15_lookup():
    one, eight, most = (shown(".lookup", neighbours=count) for count in (1, 8, 256))
    assert one[1] > eight[1] < most[1]
    assert one[2] > eight[2] > most[2]
    plain = shown(".lookup", keys="mel-cepstra")
    assert plain[1] > eight[1]


def test_15_embedding():
    same, backwards, pitch, formants, dull = (
        shown(".embedding", change=change)[0] for change in encoders.CHANGES
    )
    assert backwards == pytest.approx(same, abs=0.03)
    assert pitch > formants
    assert max(formants, dull) < same - 0.1
