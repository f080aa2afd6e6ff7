import json
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import vclab
from vclab import VclabError, reproduce
from vclab.corpora import Utterance, noise_file
from vclab.evaluation import frame_distortion
from vclab.experiments import nmf_cells, nmf_report, select, stored_results, verdicts
from vclab.experiments.claims import means
from vclab.experiments.reproduce import REPORTS
from vclab.experiments.tables import markdown
from vclab.experiments.trials import own_corpus, split_up
from vclab.speech import Segment, add_noise, save_recording

OURS = "Ours, 95% interval"


@pytest.fixture(autouse=True)
def in_this_process():
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.fixture
def folders(sentences, tmp_path):
    """Two speakers with neither video nor transcripts, and names that a spreadsheet would run."""
    for name, said in {"me": sentences.source_train, "you": sentences.target_train}.items():
        (tmp_path / name).mkdir()
        for one in said[:8]:
            save_recording(one.load(), tmp_path / name / f"={one.path.stem}.wav")
    return {"source": tmp_path / "me", "target": tmp_path / "you", "judges": False}


def said_of(paper, results, claim):
    table = verdicts(paper, results)
    return tuple(table[table.Claim.str.startswith(claim)].iloc[0][[OURS, "Verdict"]])


def test_other_speakers_and_settings_are_used_reported_and_their_limits_named(folders, tmp_path):
    results = reproduce("multimodal-nmf", tmp_path / "a", quick=True, **folders, mixtures=2)
    changed = reproduce(
        "multimodal-nmf", tmp_path / "b", quick=True, **folders, mixtures=2, sparsity="3"
    )
    assert set(results.speaker) == {"me"}
    assert set(results.system[results.mcd_db != changed.mcd_db]) == {"audio-nmf"}
    report = (tmp_path / "b" / "report.md").read_text("utf-8")
    for difference in ("quick run", "me to you", "sparsity is 3.0, where the preset has 0.1"):
        assert difference in report
    assert "nan" not in report.replace("onsonant", "")
    assert ",'=sentences" in (tmp_path / "b" / "results.csv").read_text("utf-8")
    why = said_of("multimodal-nmf", results, "Lips lower MCD at 0 dB")
    assert why == ("needs video of the source's face", "not run")


def test_the_mapping_paper_compares_equal_sizes_under_both_readings(folders, tmp_path):
    results = reproduce("model-mapping", tmp_path / "out", quick=True, **folders, sd_mixtures=400)
    assert set(results.mixtures) == {0, 400}
    mcd = results.groupby("system").mcd_db.mean()
    assert mcd["mapping-own-variance"] != mcd["model-mapping"] < mcd["no-conversion"]
    assert said_of("model-mapping", results, "Mapping is more natural")[0] == "needs the judges"
    assert said_of("model-mapping", results, "Mapping recognises")[0] == "needs transcripts"
    assert said_of("model-mapping", results, "Mapping is smoother")[1] == "too few"


@pytest.mark.parametrize("choices", [{"quick": True}, {"sparsity": 0}])
def test_a_whole_run_is_not_replaced_by_a_quick_or_a_varied_one(choices, folders, tmp_path):
    (tmp_path / "out" / "cells" / "multimodal-nmf").mkdir(parents=True)
    record = {"quick": False, "varied": ["The speakers are others: me to you."]}
    (tmp_path / "out" / "run.json").write_text(json.dumps(record))
    with pytest.raises(VclabError, match="whole run"):
        reproduce("multimodal-nmf", tmp_path / "out", **folders, **choices)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"sparsty": 1}, "no setting 'sparsty'"),
        ({"sparsity": -1}, "sparsity should be"),
        ({"denoise": True}, "hear the noise itself"),
        ({"source": "me"}, "both a source and a target"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(choices, message, tmp_path):
    with pytest.raises(VclabError, match=message):
        reproduce("multimodal-nmf", tmp_path / "out", **choices)
    assert not (tmp_path / "out").exists()


def test_a_sample_of_frames_gets_what_the_whole_sentence_would(digits):
    speech = {"source": digits.source_train[:12], "target": digits.target_train[:12]}
    model = vclab.train("nmf", preset="paper", lip_weight=2, **speech)
    noisy = model.analyse(add_noise(digits.development[0][0].load(), snr_db=5))
    rows = np.flatnonzero(noisy.is_speech)[::9]
    for nmf in (model, model.adjusted(sparsity=1, audio_weight=3, use_noise_dictionary=False)):
        sampled, whole = nmf_cells.converted_at(rows, nmf, noisy), nmf.map(noisy).features
        assert frame_distortion(sampled.mel_cepstrum, whole.mel_cepstrum)[rows].mean() < 0.1


def test_borrowed_lips_keep_the_timing_and_the_mean_but_not_the_words(pair):
    def clip(text, start, end, height):
        recording = replace(pair[0].recording, text=text, words=(Segment(text, start, end),))
        is_open = (pair[0].times >= start) & (pair[0].times < end)
        return replace(pair[0], recording=recording, lips=height * is_open[:, None] + 1.0)

    own = clip("set red", 0.5, 1, 1)
    others = [own, clip("set blue", 0.5, 1, 2), clip("lay green", 0.2, 1.5, 3)]
    borrowed = nmf_cells.false_lips("borrowed-lips", own, others)
    assert np.ptp(borrowed) == pytest.approx(3)
    assert borrowed.mean() == pytest.approx(own.lips.mean())
    assert np.count_nonzero((borrowed > borrowed.mean()) != (own.lips > 1)) <= 2


def test_speakers_who_share_only_words_are_scored_on_words_that_trained_nothing():
    def speaker(name):
        words = (Segment("bin", 0, 1),)
        return [Utterance(Path(name, f"{name}{n}.wav"), words=words) for n in range(12)]

    trials = split_up(own_corpus(speaker("his"), speaker("hers")), "test", None, 3, seed=0)
    assert {source for trial in trials for source, _ in trial.held_out} == {*speaker("his")}
    for trial in trials:
        assert trial.word_tokens
        assert not {*trial.word_tokens} & {*trial.training.target_only_train}
        assert not {source for source, _ in trial.held_out} & {*trial.training.source_train}


def test_a_fold_has_no_say_in_its_own_beta():
    results = select(stored_results("multimodal-nmf"), speaker="s1", noise="white", snr_db=0).copy()
    results.loc[(results.fold == 2) & (results.beta == 5), "mcd_db"] = 0
    chosen = select(nmf_report.tested(results), system=nmf_report.CHOSEN)
    assert chosen.utterance.is_unique
    assert ((chosen.beta == 5) == (chosen.fold != 2)).all()


def test_word_errors_are_pooled():
    short = {"utterance": "short", "words": 2, "wer_percent": 100}
    long = {"utterance": "long", "words": 18, "wer_percent": 0}
    rows = [one | {"system": "target-gmm"} for one in (short, long)]
    rows += [one | {"system": "model-mapping", "wer_percent": 0} for one in (short, long)]
    results = pd.DataFrame(rows).assign(mixtures=1720)
    assert means(results, "system", "wer_percent").wer_percent["target-gmm"] == 10
    assert said_of("model-mapping", results, "Mapping is more natural")[0].startswith("+10.00")


def test_results_of_the_first_release_still_give_their_verdicts():
    nmf, mapping = (pd.read_csv(Path(__file__).parent / "released" / f"{p}.csv") for p in REPORTS)
    ours, verdict = said_of("multimodal-nmf", nmf, "Lips lower MCD at 0 dB")
    assert (ours[:5], verdict) == ("+0.54", "holds")
    assert said_of("multimodal-nmf", nmf, "The lips' chosen β")[1] == "not testable"
    assert said_of("model-mapping", mapping, "Mapping recognises")[0].startswith("+10.07")
    assert nmf_report.figure_6(nmf).png


@pytest.mark.parametrize("paper", REPORTS)
def test_the_manual_holds_the_verdicts_of_the_stored_results(paper):
    table = verdicts(paper, stored_results(paper))
    assert table.Group[0] == "Main"
    assert not {"not run", "too few"} & set(table.Verdict[table.Group == "Main"])
    manual = Path(__file__).parents[2] / "docs" / "reproductions.md"
    assert markdown(table) in manual.read_text("utf-8")


@pytest.mark.parametrize("paper", REPORTS)
def test_without_the_recordings_it_says_how_to_get_them(paper, tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_DATA", str(tmp_path))
    with pytest.raises(VclabError, match="vclab data fetch"):
        reproduce(paper, tmp_path / "out")


def test_someone_elses_results_are_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(VclabError, match="holds other results"):
        reproduce("multimodal-nmf", tmp_path)


@pytest.mark.real
def test_a_quick_nmf_run_matches_the_stored_results(tmp_path):
    reproduce("multimodal-nmf", tmp_path, quick=True, noise_files=[noise_file("restaurant")])
    fresh = pd.read_csv(tmp_path / "results.csv").replace(
        "own noise 1: restaurant.ogg", "restaurant"
    )
    keys = ["speaker", "system", "noise", "snr_db", "beta", "utterance"]
    stored = stored_results("multimodal-nmf")
    both = fresh.astype({"snr_db": float}).merge(stored, on=keys, suffixes=("", "_stored"))
    assert len(both) == len(fresh) > 50
    # EM may end in another optimum on another processor. The NMF problem has only one.
    limits = np.where(both.system == "gmm", 1, 0.1)
    assert ((both.mcd_db - both.mcd_db_stored).abs() < limits).all()
    assert "numpy" in json.loads((tmp_path / "run.json").read_text())["versions"]
    assert (tmp_path / "figure-6.png").exists()
    assert (tmp_path / "audio" / "white-0dB-multimodal-nmf-beta1.wav").exists()


@pytest.mark.real
def test_a_quick_mapping_run_leaves_the_test_sentences_unseen(tmp_path):
    results = reproduce("model-mapping", tmp_path, quick=True, judges=False)
    assert not set(results.utterance) & set(stored_results("model-mapping").utterance)
    mcd = results.groupby("system").mcd_db.mean()
    assert mcd["model-mapping"] < mcd["target-gmm"] < mcd["no-conversion"]
