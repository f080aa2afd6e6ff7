"""The scores in this file are made up, to test the code."""

import base64
import io
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import stats
from typer.testing import CliRunner

from vclab import VclabError
from vclab.cli import app
from vclab.evaluation.listening import (
    Sentence,
    design_test,
    level_matched,
    merge_answers,
    read_sentences,
    statistics,
)
from vclab.evaluation.listening.tables import ANCHOR, REFERENCE, read_answers
from vclab.speech import save_recording
from vclab.teaching.listening_booth import ListeningBooth

RELEASED = Path(__file__).with_name("listening_0_1")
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
        (CLEAN + "by ZOË,clip-a,similarity,1\n", "'Zoë' gives one clip two scores"),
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


def test_a_new_booth_offers_the_runs_of_its_own_test(test, tmp_path):
    first, second = (
        {"clip": clip, "question": "naturalness", "score": 3} for clip in test.key["clip"][:2]
    )
    ListeningBooth(test, tmp_path).save("../=Ann", [first])
    ListeningBooth(test, tmp_path).save("../=ann", [second, first | {"score": 1}])
    (file,) = tmp_path.iterdir()
    assert read_answers(file).score.tolist() == [3, 1]
    ((listener, answers),) = ListeningBooth(test, tmp_path).runs
    assert (listener, len(answers)) == ("../=Ann", 2)
    other = replace(test, content=test.content | {"id": "another"})
    assert ListeningBooth(other, tmp_path).runs == []


def test_a_course_systems_download_is_read_or_named(tmp_path, caplog):
    def answers(name):
        rows = [(f"by {name}", clip, "similarity", 4) for clip in KEY["clip"]]
        return pd.DataFrame(rows, columns=["listener", "clip", "question", "score"])

    for folder in ("Ann_12_file/inner", "__MACOSX", ".ipynb_checkpoints"):
        (tmp_path / folder).mkdir(parents=True)
    answers("Ann").to_csv(tmp_path / "Ann_12_file/inner/answers.CSV")
    answers(" ann").to_csv(tmp_path / "again.csv")
    answers("Bo").to_csv(tmp_path / "b.tsv", sep="\t")
    answers("Cy").to_csv(tmp_path / "c.csv.txt")
    answers("Ed")[:1].to_csv(tmp_path / "e.csv")
    with pd.ExcelWriter(tmp_path / "d.xlsx") as workbook:
        pd.DataFrame({"notes": [1]}).to_excel(workbook, sheet_name="Notes")
        answers("Di").to_excel(workbook, sheet_name="Answers", startrow=2)
    for litter in ("__MACOSX/a.csv", ".ipynb_checkpoints/a.csv", "~$d.xlsx"):
        answers("Litter").to_csv(tmp_path / litter)
    (tmp_path / "receipt.txt").write_text("Submitted on Monday")
    (tmp_path / "late.zip").touch()

    counts = merge_answers(tmp_path, KEY).listener.value_counts().to_dict()
    assert counts == {"Ann": 2, "Bo": 2, "Cy": 2, "Di": 2, "Ed": 1}
    zipped, receipt, counted, unfinished = caplog.messages
    assert "late.zip: is not counted" in zipped
    assert "receipt.txt: is not counted" in receipt
    assert counted == "Listeners counted (5): Ann, Bo, Cy, Di, Ed."
    assert unfinished == "Ed did not finish, and counts with 1 of 2 answers."
    assert {*merge_answers(tmp_path, KEY, without=["ED", "bo"]).listener} == {"Ann", "Cy", "Di"}
    with pytest.raises(VclabError, match="No listener is called 'eddy'"):
        merge_answers(tmp_path, KEY, without=["Eddy"])


def test_a_question_that_nobody_reached_leaves_everyone_unfinished(tmp_path, caplog):
    (tmp_path / "a.csv").write_text(CLEAN.replace("007", "Zoë"), "utf-8")
    merge_answers(tmp_path, KEY.assign(questions="similarity + naturalness"))
    assert "2 of 4 answers" in caplog.text


def test_the_key_and_answers_of_version_0_1_merge(caplog):
    ratings = merge_answers(RELEASED / "answers", RELEASED / "key.csv")
    similarity = ratings[ratings.question == "similarity"].groupby("system").score.agg(list)
    assert similarity.to_dict() == {"m²": [2, 3], "m2": [3, 5], REFERENCE: [5, 2], ANCHOR: [1]}
    assert "made-up 007 did not finish, and counts with 3 of 8" in caplog.text
    assert ratings.sentence.tolist() == [0] * 11


def test_an_empty_file_or_a_spreadsheets_error_is_named(tmp_path, caplog):
    assert len(merged(tmp_path, CLEAN.splitlines()[0], CLEAN)) == 2
    assert "0.csv: holds no answers" in caplog.text
    answers = pd.read_csv(io.StringIO(CLEAN)).assign(score=[4, "#DIV/0!"])
    answers.to_excel(tmp_path / "a.xlsx")
    with pytest.raises(VclabError, match="xlsx, line 3: the score"):
        merge_answers(tmp_path, KEY)


@pytest.mark.parametrize(
    "rows", ["", "clip-a,,0\nclip-b,from two,0", "clip-a,from ,0", f"clip-a,from {ANCHOR},0"]
)
def test_a_key_without_systems_is_refused(tmp_path, rows):
    (tmp_path / "key.csv").write_text(f"clip,system,sentence\n{rows}")
    with pytest.raises(VclabError, match="lacks the systems' names"):
        merge_answers(RELEASED / "answers", tmp_path / "key.csv")


@pytest.mark.parametrize("names", [[], [1, "1"], ["a b", "a  b"], [" "], [ANCHOR]])
def test_systems_need_names_that_stay_apart(speech, names):
    with pytest.raises(VclabError, match="distinct names"):
        design_test([Sentence(speech, speech, dict.fromkeys(names, speech))])


def test_all_clips_share_a_rate_that_keeps_the_widest_band(speech):
    wide = speech.resampled(44100)
    whistle = wide.samples.std() * np.sin(2 * np.pi * 12000 / 44100 * np.arange(len(wide.samples)))
    converted = {8: speech.resampled(8000), 44: replace(wide, samples=wide.samples + whistle / 5)}
    test = design_test([Sentence(speech, speech, converted)])
    systems = test.key.set_index("clip").system
    for clip in test.content["clips"]:
        samples, rate = soundfile.read(io.BytesIO(base64.b64decode(clip["sound"].split(",")[1])))
        power = np.abs(np.fft.rfft(samples)) ** 2
        high_share = power[np.fft.rfftfreq(len(samples), 1 / rate) > 11000].sum() / power.sum()
        assert (rate, high_share > 0.01) == (48000, systems[clip["name"]] == "44")


def test_from_folders_to_a_report_on_the_command_line(speech, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    for file in ("me/a", "me/b", "me/c", "you/A", "you/b", "1/a", "1/b", "m²/a"):
        save_recording(speech, f"{file}.wav")
    (sentence,) = read_sentences("me", "you", ["1", "m²"])
    assert sentence.target == Path("you/A.wav")
    assert caplog.messages == ["b: is left out, since it is not in m²."]

    def run(command):
        return CliRunner().invoke(app, command.split(), catch_exceptions=False).output

    assert "8 trials" in run("listening make 1 m² --source me --target you")
    clips = pd.read_csv("listening-key.csv")["clip"]
    Path("answers").mkdir()
    for name, scores in {"Ann": [2, 4, 5, 1], "Bo": [3, 4, 5, 1], "me": [5] * 4}.items():
        answers = {"listener": name, "clip": clips, "question": "similarity", "score": scores}
        pd.DataFrame(answers).to_csv(f"answers/{name}.csv")
    printed = run("listening report answers --without me -o out")
    assert "similarity 1 2 2.500 6.353" in " ".join(printed.split())
    assert pd.read_csv("out/ratings.csv").groupby("system").score.mean()["from m²"] == 4
    assert Path("out/scores.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(VclabError, match="already exists"):
        run("listening report answers -o out")


def test_holm_counts_a_pair_that_ties_exactly():
    means = pd.DataFrame({1: [3, 2, 4, 3], 2: [3, 2, 4, 3], 3: [4, 3, 4.5, 4.5]})
    ratings = means.reset_index(names="listener").melt("listener", None, "system", "score")
    ratings = ratings.assign(question="similarity")
    tests = statistics.paired_tests(ratings)
    assert tests.p_holm[1:].tolist() == pytest.approx([0.049, 0.049], abs=5e-4)
    assert tests.p_holm[1] == pytest.approx(3 * stats.ttest_rel(means[1], means[3]).pvalue)
    assert statistics.opinion_figure(ratings).png


def test_the_published_means_and_their_tests():
    ratings = statistics.published_ratings()
    scores = statistics.opinion_scores(ratings)
    np.testing.assert_allclose(
        scores["mean"], [3.2, 3.7, 4.0, 3.9, 3.5, 2.7, 2.9, 3.6, 3.9, 3.6], atol=0.07
    )
    first, second = [2.9, 3.4, 2.6, 3.8, 3.2], [3.2, 4.1, 3.4, 4.3, 3.7]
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
