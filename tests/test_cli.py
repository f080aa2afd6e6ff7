import json
import os
import shutil
import sys

import numpy as np
import pytest
import soundfile

from vclab.cli import main
from vclab.corpora.catalogue import load_corpus
from vclab.speech.features import analyse
from vclab.speech.files.media import load_recording, read_pictures
from vclab.speech.spectrum import decibels
from vclab.systems.batch import convert_files


@pytest.fixture
def vclab(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["vclab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        run.out, run.err = capsys.readouterr()
        if isinstance(stop.value.code, str):
            run.err += stop.value.code
        return int(bool(stop.value.code))

    return run


def copies(utterances, folder):
    folder.mkdir()
    for utterance in utterances:
        shutil.copyfile(utterance.path, folder / utterance.path.name)
    return folder


@pytest.mark.parametrize(
    ("name", "gain_db"),
    [("bundled-sentences", 1), pytest.param("arctic", 2, marks=pytest.mark.real)],
)
def test_train_convert_and_score_from_folders(vclab, tmp_path, name, gain_db):
    corpus = load_corpus(name)
    source = copies(corpus.source_train, tmp_path / "source")
    target = copies(corpus.target_train, tmp_path / "target")
    inputs = copies([pair[0] for pair in corpus.development[:6]], tmp_path / "inputs")
    wanted = copies([pair[1] for pair in corpus.development[:6]], tmp_path / "wanted")
    model, outputs = tmp_path / "voice.npz", tmp_path / "outputs"

    assert (
        vclab("train", "nmf", "--source", source, "--target", target, "--no-lips", "-o", model) == 0
    )
    assert vclab("convert", model, *inputs.iterdir(), "-o", outputs) == 0
    scores = []
    for folder in (inputs, outputs):
        assert vclab("score", folder, wanted, "--json") == 0
        scores.append(json.loads(vclab.out)["mcd_db"])
    assert scores[1] < scores[0] - gain_db

    # The pitch to reach is the training speech's: she read the held-out sentences lower.
    before, after, goal = (
        [analyse(load_recording(path)) for path in sorted(folder.iterdir())]
        for folder in (inputs, outputs, target)
    )
    pitch, goal_pitch = (
        np.concatenate([one.f0[one.is_speech] for one in x]) for x in (after, goal)
    )
    assert (pitch > 0).mean() > 0.6
    assert np.median(pitch[pitch > 0]) == pytest.approx(
        np.median(goal_pitch[goal_pitch > 0]), rel=0.05
    )
    levels = [decibels(np.concatenate([one.power for one in x]) + 1e-6) for x in (before, after)]
    assert np.corrcoef(levels)[0, 1] > 0.9
    assert abs(np.percentile(levels[0], 90) - np.percentile(levels[1], 90)) < 3


def test_a_batch_loses_nothing_and_one_bad_file_stops_no_other(vclab, lip_model, speech, tmp_path):
    model, out = tmp_path / "model.npz", tmp_path / "out"
    lip_model.save(model)
    names = "empty.wav", "Take 1.wav", "take 1.flac", "two.wav"
    for name in names[1:]:
        soundfile.write(tmp_path / name, speech.samples, speech.rate)
    (tmp_path / "empty.wav").touch()

    assert vclab("convert", model, *(tmp_path / name for name in names), "-o", out) == 1
    assert sorted(path.name for path in out.iterdir()) == ["Take 1.wav", "two.wav"]
    assert "empty.wav: cannot be read" in vclab.err
    assert "take 1.flac: would replace the output of" in vclab.err

    (out / "two.wav").write_bytes(b"precious")
    assert vclab("convert", model, tmp_path / "two.wav", "-o", out) == 1
    assert (out / "two.wav").read_bytes() == b"precious"
    assert vclab("convert", model, tmp_path / "two.wav", "-o", out, "--overwrite") == 0
    assert (out / "two.wav").read_bytes()[:4] == b"RIFF"

    original = (tmp_path / "two.wav").read_bytes()
    assert vclab("convert", model, tmp_path / "two.wav", "-o", tmp_path, "--overwrite") == 1
    assert (tmp_path / "two.wav").read_bytes() == original
    assert vclab("train", "nmf", "--corpus", "bundled", "-o", model) == 1
    assert "--overwrite" in vclab.err


@pytest.fixture
def model_and_take(lip_model, speech, tmp_path):
    lip_model.save(tmp_path / "model.npz")
    (tmp_path / "z").mkdir()
    soundfile.write(tmp_path / "z/a.wav", speech.samples, speech.rate)
    return tmp_path / "model.npz", tmp_path / "z/a.wav"


@pytest.mark.parametrize("force", [[], ["--overwrite"]])
def test_no_command_replaces_a_recording_that_it_reads(vclab, model_and_take, tmp_path, force):
    model, take = model_and_take
    original = take.read_bytes()
    (tmp_path / "link").symlink_to(take.parent)
    for folder in (take.parent, tmp_path / "z/new/..", tmp_path / "link"):
        assert vclab("convert", model, take, "-o", folder, *force) == 1
        assert "is an input" in vclab.err
        same = folder / take.name
        assert vclab("train", "target-gmm", "--target", take.parent, "-o", same, *force) == 1
        assert "is no model" in vclab.err
        assert vclab("check", take.parent, "--sheet", same, *force) == 1
        assert ".png" in vclab.err
    assert [path.read_bytes() for path in take.parent.iterdir()] == [original]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_an_empty_folder_or_a_latin_1_name_stops_no_batch(vclab, model_and_take, tmp_path):
    model, take = model_and_take
    name = os.fsdecode(b"caf\xe9")
    shutil.copyfile(take, take.with_stem(name))
    (tmp_path / "empty").mkdir()
    assert vclab("convert", model, tmp_path / "empty", take.parent, "-o", tmp_path / name) == 1
    assert "empty: holds no" in vclab.err
    assert sorted(path.stem for path in (tmp_path / name).iterdir()) == ["a", name]


def test_a_rerun_over_finished_files_looks_at_each_a_few_times(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    inputs = [tmp_path / f"{number}.wav" for number in range(200)]
    for path in inputs:
        path.touch()
        (tmp_path / "out" / path.name).touch()
    calls, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: calls.append(1) or stat(*a, **k))
    assert all("already exists" in str(x) for x in convert_files(None, inputs, tmp_path / "out"))
    assert 200 < len(calls) < 20 * 200


def test_a_class_of_ones_own_trains_and_converts(vclab, model_and_take, sentences, tmp_path):
    (tmp_path / "mine.py").write_text("""
from dataclasses import dataclass

@dataclass(frozen=True)
class Same:
    @classmethod
    def fit(cls, speech):
        return cls()

    def convert(self, source):
        return source
""")
    system, model, take = f"{tmp_path}/mine.py:Same", tmp_path / "same.npz", model_and_take[1]
    voice = copies(sentences.target_train[:4], tmp_path / "voice")
    assert vclab("train", system, "--source", voice, "--target", voice, "-o", model) == 0
    assert vclab("convert", model, take, "-o", tmp_path / "out") == 1
    assert "Same" in vclab.err
    assert vclab("convert", model, take, "-o", tmp_path / "out", "--system", system) == 0
    assert load_recording(tmp_path / "out/a.wav").samples.any()


def test_video_in_gives_video_out_on_request(vclab, model_and_take, digits, tmp_path):
    model, take = model_and_take
    clip = digits.development[0][0].path
    assert vclab("convert", model, clip, take, "-o", tmp_path / "out", "--video") == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {clip.name, take.name}
    before, after = load_recording(clip), load_recording(tmp_path / "out" / clip.name)
    assert after.seconds == pytest.approx(before.seconds, abs=0.02)
    pictures = ([picture for _, picture in read_pictures(x.video)] for x in (before, after))
    np.testing.assert_array_equal(*pictures)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train wavenet --corpus bundled", "no method 'wavenet'"),
        ("train nmf --corpus timit", "no corpus 'timit'"),
        ("train nmf --corpus bundled --preset loud", "no preset 'loud'"),
        ("train nmf --corpus bundled --set beta=3", "no setting 'beta'"),
        ("train nmf --corpus bundled --set sparsity=lots", "sparsity should be a valid number"),
        ("train nmf --corpus bundled --set sparsity=-1", "greater than or equal to 0"),
        ("train nmf --target .", "needs the source"),
        ("train nmf --source nowhere --target nowhere", "nowhere: is not a folder"),
        ("convert a.npz a.wav --system nmf", "takes FILE.py:Class"),
        ("convert missing.npz a.wav", "missing.npz: cannot be read"),
    ],
)
def test_mistakes_get_one_line(vclab, tmp_path, arguments, message):
    assert vclab(*arguments.split(), "-o", tmp_path / "out") == 1
    assert message in vclab.err
    assert "\n" not in vclab.err.strip()


def test_a_file_for_a_folder_or_a_folder_for_a_file_is_refused_at_once(vclab, tmp_path):
    assert vclab("train", "nmf", "--corpus", "bundled", "-o", f"{tmp_path}/new/") == 1
    assert "is a folder" in vclab.err
    assert vclab("convert", "voice.npz", "a.m4a", "-o", tmp_path / "a.wav") == 1
    assert "takes a folder" in vclab.err


def test_demo_writes_sound_and_a_self_contained_page(vclab, tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_CORPUS", "bundled")
    monkeypatch.setattr("vclab.support.extras.find_spec", lambda name: None)
    assert vclab("demo", "-o", tmp_path) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "synthetic" in page
    assert "synthetic" in vclab.out
    assert "neural-exemplar is left out" in vclab.out
    assert page.count("<audio") == 20
    assert len(list(tmp_path.glob("clean/audio/joint-gmm/*.wav"))) == 2
    assert page.count('src="') == page.count('src="data:')


def test_demo_leaves_someone_elses_report_alone(vclab, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert vclab("demo", "-o", tmp_path) == 1
    assert (tmp_path / "report.html").read_text() == "mine"


def test_data_status_says_how_to_fetch(vclab, tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_DATA", str(tmp_path))
    assert vclab("data", "status") == 0
    assert "vclab data fetch" in vclab.out


def test_check_reports_draws_the_mouths_and_fails_on_a_problem(vclab, digits, tmp_path):
    folder = copies(digits.source_train[:6], tmp_path / "me")
    assert vclab("check", folder, "--sheet", tmp_path / "mouths.png") == 0
    assert "Fit to train on" in vclab.out
    assert (tmp_path / "mouths.png").exists()
    (folder / "broken.wav").touch()
    assert vclab("check", folder, "--sheet", tmp_path / "again.png") == 1
    assert "broken.wav: cannot be read" in vclab.out
