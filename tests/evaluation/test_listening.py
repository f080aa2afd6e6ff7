"""The scores in this file are made up, to test the code."""

from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from vclab import VclabError
from vclab.evaluation.listening import statistics
from vclab.evaluation.listening.design import (
    ANCHOR,
    REFERENCE,
    Sentence,
    design_test,
    level_matched,
)
from vclab.evaluation.listening.tables import merge_answers, read_answers
from vclab.teaching.listening_booth import ListeningBooth

KEY = pd.DataFrame({"clip": ["clip-a", "clip-b"], "system": ["one", "two"], "sentence": [0, 0]})
CLEAN = "listener,clip,question,score\nby Zoë,clip-a,similarity,4\nby 007,clip-b,similarity,2\n"


@pytest.fixture(scope="module")
def test(pair):
    source, target = (one.recording for one in pair)
    return design_test([Sentence(source, target, {"=system": source})], ["naturalness"])


def merged(tmp_path, *texts):
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return merge_answers(tmp_path, KEY)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        normalize("NFD", CLEAN),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Class B;;\n\n" + CLEAN.replace(",", ";").replace("4", "4,0"),
        CLEAN.replace(",", ", ").replace("score", "Score ").replace("\n", ",\n"),
    ],
)
def test_files_that_went_through_a_spreadsheet(tmp_path, text):
    rows = merged(tmp_path, text, CLEAN)[["listener", "system", "score"]].to_numpy().tolist()
    assert rows == [["Zoë", "one", 4], ["007", "two", 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4", "6"), "line 2: the score '6'"),
        (CLEAN.replace("4", "4,5").replace(",", ";").replace("4;5", "4,5"), "the score '4,5'"),
        (CLEAN.replace("4", "4,5"), "line 2: has more cells"),
        (CLEAN.replace(",2", ","), "line 3: the score ''"),
        (CLEAN.replace("clip-b", "clip-z"), "line 3: clip-z is not in this test's key"),
        (CLEAN + "by Zoë,clip-a,similarity,1\n", "'Zoë' gives one clip two scores"),
        (CLEAN.replace("similarity,4", "similarity.,4"), "not one of the questions"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("", "no header"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(VclabError, match=message):
        merged(tmp_path, text)


def test_levels_are_matched(speech):
    loud, soft = (level_matched(replace(speech, samples=speech.samples * g)) for g in (1, 0.01))
    np.testing.assert_allclose(loud.samples, soft.samples, atol=1e-3)


def test_export_hides_two_clips_and_replaces_nothing(test, tmp_path):
    assert set(test.key.system) == {"=system", ANCHOR, REFERENCE}
    assert not {clip["sound"] for clip in test.content["clips"]} & set(test.content["references"])
    test.export(tmp_path / "test.html", tmp_path / "key.csv")
    assert '"from =system"' in (tmp_path / "key.csv").read_text("utf-8")
    with pytest.raises(VclabError, match="already exists"):
        test.export(tmp_path / "other.html", tmp_path / "key.csv")
    assert not (tmp_path / "other.html").exists()


def test_a_new_booth_resumes_from_the_file(test, tmp_path):
    name, answer = "../=Ann", {"clip": test.key["clip"][0], "question": "naturalness", "score": 3}
    ListeningBooth(test, tmp_path).answers(name, answer)
    assert ListeningBooth(test, tmp_path).answers(name) == [{"listener": name, **answer}]
    assert ListeningBooth(test, tmp_path).answers("Bo") == []
    (file,) = tmp_path.iterdir()
    assert read_answers(file).listener.tolist() == [name]


def test_the_published_means_and_their_tests():
    ratings = statistics.published_ratings()
    scores = statistics.opinion_scores(ratings)
    np.testing.assert_allclose(
        scores["mean"], [3.2, 3.7, 4.0, 3.9, 3.5, 2.7, 2.9, 3.6, 3.9, 3.6], atol=0.07
    )
    first, second, *_ = statistics.PUBLISHED["naturalness"].values()
    low, high = stats.ttest_1samp(first, 0).confidence_interval()
    assert scores.margin.iloc[0] == pytest.approx((high - low) / 2)
    tests = statistics.paired_tests(ratings)
    assert tests.p[0] == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert tests.p[[0, 10]].round(3).tolist() == pytest.approx([0.003, 0.14], abs=0.005)
    assert tests.p_holm[:10].min() == pytest.approx(10 * tests.p[:10].min())


def test_repeating_a_listeners_answers_adds_no_certainty():
    ratings = statistics.published_ratings()
    once, often = (statistics.opinion_scores(pd.concat([ratings] * n)) for n in (1, 10))
    pd.testing.assert_frame_equal(once, often)
