import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import stats

import vclab
from tests.systems.test_seam import Linear
from vclab import VclabError
from vclab.corpora import Utterance
from vclab.evaluation.distortion import recording_mcd
from vclab.experiments import Comparison
from vclab.experiments.entrants import entrants_of
from vclab.experiments.trials import named_corpora, own_corpus, split_up
from vclab.speech import load_recording

OWN_FILE = """
import numpy as np
from dataclasses import dataclass

@dataclass(frozen=True)
class Scaled:
    @classmethod
    def fit(cls, speech):
        return cls()

    def convert(self, source, factor=1.0):
        return source.with_timbre(factor * source.timbre)
"""


class Broken:
    @classmethod
    def fit(cls, speech):
        return 1 / 0

    def convert(self, source): ...


pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture(scope="module")
def folders(sentences, tmp_path_factory):
    root = tmp_path_factory.mktemp("speakers")
    for name, said in {"me": sentences.source_train, "you": sentences.target_train}.items():
        (root / name).mkdir()
        for one in said[:8]:
            shutil.copyfile(one.path, root / name / f"={one.path.name}")
    return {"source": root / "me", "target": root / "you"}


def test_every_number_is_that_of_its_wav_file_and_a_failure_stops_no_other(folders, tmp_path):
    systems = {"Linear": Linear, "Broken": Broken, "<b>oracle": folders["target"]}
    result = vclab.compare(systems, **folders, hold_out=3, judges=False, output=tmp_path)
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert scores.groupby("system", sort=False).size().to_dict() == dict.fromkeys(
        ["unconverted", "Linear", "'-b-oracle", "target"], 3
    )
    assert scores.sentence.str.startswith("'=").all()
    for row in result.scores.dropna().itertuples():
        sound = load_recording(tmp_path / "audio" / row.system / f"{row.sentence}.wav")
        target = load_recording(folders["target"] / f"{row.sentence}.flac")
        assert row.mcd_db == pytest.approx(recording_mcd(sound, target), abs=0.01)
    assert result.estimate("Linear", minus="unconverted").mean < -0.5
    (failure,) = result.failures
    assert "Broken" in failure and "ZeroDivisionError" in failure and "in fit" in failure
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count('src="') == page.count('src="data:') == 9
    assert r"Voicing errors (\%)" in (tmp_path / "table.tex").read_text("utf-8")
    assert set(result.listening_test().key.system) > {"Linear", "hidden anchor"}


def test_a_folder_with_some_sentences_decides_what_is_held_out(folders, tmp_path):
    some = sorted(folders["target"].iterdir())[2:4]
    for path in some:
        shutil.copy(path, tmp_path)
    result = vclab.compare({"theirs": tmp_path}, **folders, judges=False)
    assert set(result.scores.sentence) == {path.stem for path in some}
    assert result.estimate("theirs").mean == pytest.approx(0, abs=0.01)


def test_a_rerun_reuses_cells_until_the_code_or_the_sounds_change(folders, tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN_FILE)

    def run():
        vclab.compare(
            [f"{file}:Scaled"], **folders, hold_out=1, judges=False, output=tmp_path / "out"
        )
        (sound,) = (tmp_path / "out" / "audio" / "Scaled").iterdir()
        return sound.stat().st_mtime_ns, sound.read_bytes()

    first = run()
    assert run() == first
    file.write_text(OWN_FILE.replace("1.0", "0.5"))
    assert run()[1] != first[1]
    file.write_text(OWN_FILE)
    assert run()[1] == first[1]


def test_a_rerun_with_less_training_speech_reuses_nothing(sentences, tmp_path):
    whole = replace(
        sentences, source_train=sentences.source_train[:8], development=sentences.development[:1]
    )
    more, less = (
        vclab.compare(
            ["joint-gmm:paper,mixtures=1"],
            corpus=replace(whole, target_train=whole.target_train[:count]),
            judges=False,
            output=tmp_path,
        ).scores.mcd_db[1]
        for count in (8, 5)
    )
    assert more != less


def test_lips_are_switched_as_any_setting_is():
    assert not any(entrants_of([f"nmf:lips={no}"])[1].lips for no in ("off", "false", "0", "no"))
    with pytest.raises(VclabError, match="lips should be a valid boolean"):
        entrants_of(["nmf:lips=flase"])


def test_a_listening_test_takes_its_sentences_from_one_condition(folders):
    result = vclab.compare([Linear], **folders, hold_out=2, noise=["clean", "white"], judges=False)
    tests = [result.listening_test(condition=one) for one in (None, "white-5dB")]
    assert [one.key.sentence.nunique() for one in tests] == [2, 2]
    with pytest.raises(VclabError, match="only clean, white-5dB"):
        result.listening_test(condition="pink")


def test_the_command_takes_a_class_from_a_file_and_noise(folders, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_FILE)
    words = [
        f"{tmp_path}/mine.py:Scaled,factor=0.5",
        "--source",
        folders["source"],
        "--target",
        folders["target"],
    ]
    words += [
        "--hold-out",
        "2",
        "--noise",
        "pink",
        "--snr",
        "10",
        "--no-judges",
        "-o",
        tmp_path / "out",
    ]
    subprocess.run([sys.executable, "-m", "vclab", "compare", *words], check=True)
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert set(scores.condition) == {"pink-10dB"}
    assert set(scores.system) == {"unconverted", "Scaled-factor=0.5", "target"}


def test_without_the_judges_the_table_names_what_is_missing(folders, monkeypatch):
    monkeypatch.setattr("vclab.support.extras.find_spec", lambda name: None)
    assert "naturalness are missing" in repr(vclab.compare([], **folders, hold_out=1))


@pytest.mark.judges
def test_with_no_transcript_the_clean_source_stands_in(folders):
    result = vclab.compare([], **folders, hold_out=1)
    assert "reading of the clean source" in repr(result)
    assert result.estimate("unconverted", "word_errors_percent").mean == 0
    assert result.estimate("target", "similarity", minus="unconverted").mean > 0.15


@pytest.mark.parametrize("seed", range(5))
def test_no_take_of_a_held_out_sentence_is_trained_on(tmp_path, seed):
    his = [
        Utterance(tmp_path / f"{n}_take{t}.wav", f"Line {'x' * n}.")
        for n in range(1, 10)
        for t in (1, 2)
    ]
    hers = [Utterance(tmp_path / f"other{20 - n}.wav", f"line {'X' * n}") for n in range(1, 10)]
    for one in his + hers:
        soundfile.write(one.path, np.sin(np.arange(16000) / 10) / 2, 16000)
    trials = split_up(own_corpus(his, hers), "development", None, 3, seed)
    scored = [target for trial in trials for _, target in trial.held_out]
    assert sorted(scored, key=hers.index) == hers
    for trial in trials:
        held = {target.text.count("X") for _, target in trial.held_out}
        taught = trial.training.source_train + trial.training.target_only_train
        assert {one.text.lower().count("x") for one in taught} == set(range(1, 10)) - held


@pytest.mark.real
def test_grid_cross_validates_every_clip_against_words_that_train_nothing():
    trials = split_up(*named_corpora(["grid"], "development"), "development", None, 5, 0)
    assert len({source for trial in trials for source, _ in trial.held_out}) == 100
    for trial in trials:
        assert not {source for source, _ in trial.held_out} & set(trial.training.source_train)
        assert not set(trial.word_tokens) & set(trial.training.target_only_train)


def test_words_are_pooled_differences_paired_and_pairs_are_the_unit(tmp_path):
    rows = [
        ("a", sentence, pair, "clean", mcd, rate, words)
        for pair, offset in (("p", 0), ("q", 1), ("r", 5))
        for sentence, mcd, rate, words in (("s", 5 + offset, 50, 2), ("t", 7 + offset, 0, 18))
    ]
    columns = ["system", "sentence", "pair", "condition", "mcd_db", "word_errors_percent", "words"]
    first = pd.DataFrame(rows, columns=columns)
    result = Comparison(
        pd.concat([first, first.assign(system="b", mcd_db=first.mcd_db - 0.1)[::-1]]), tmp_path, []
    )
    assert result.estimate("a", "word_errors_percent").mean == pytest.approx(5)
    assert result.estimate("b", minus="a") == pytest.approx((-0.1, -0.1, -0.1))
    assert result.estimate("a")[1:] == pytest.approx(
        tuple(stats.ttest_1samp([6, 7, 11], 0).confidence_interval())
    )


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        (["nmf", "nmf"], {}, "Two systems are called 'nmf'"),
        (["nmf:loud"], {}, "no preset 'loud'"),
        (["gone.py:Linear"], {}, "no such file"),
        (["nmf"], {"hold_out": 8}, "share 8 sentences"),
        (["nmf"], {"folds": 1}, "2 to 8 folds"),
        (["nmf"], {"noise": "gone.wav"}, "gone.wav"),
    ],
)
def test_mistakes_get_one_line_before_any_work(folders, systems, options, message):
    with pytest.raises(VclabError, match=message):
        vclab.compare(systems, **folders, **options)


def test_a_name_gives_the_preset_and_the_settings():
    _, entrant, _ = entrants_of(["nmf:paper,lip_weight=5,lips=false"])
    assert (entrant.preset.name, entrant.preset.settings["lip_weight"], entrant.lips) == (
        "paper",
        5,
        False,
    )


def test_someone_elses_files_are_left_alone(folders, tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(VclabError, match="holds other results"):
        vclab.compare([], **folders, output=tmp_path)


def test_an_interval_holds_only_possible_values(tmp_path):
    rows = [("a", "s", pair, "clean", rate, 10) for pair, rate in (("p", 20), ("q", 60))]
    columns = ["system", "sentence", "pair", "condition", "word_errors_percent", "words"]
    result = Comparison(pd.DataFrame(rows, columns=columns), tmp_path, [])
    assert result.estimate("a", "word_errors_percent") == (40, 0, 100)


def test_a_broken_file_is_never_held_out(folders, tmp_path):
    source = shutil.copytree(folders["source"], tmp_path / "me")
    broken = min(source.glob("*.mkv"))
    broken.write_bytes(b"no sound")
    trials = split_up(own_corpus(source, folders["target"]), "development", None, 7, 0)
    held = [one.path for trial in trials for one, _ in trial.held_out]
    assert len(held) == 7
    assert broken not in held


def test_a_syntax_error_is_one_line_with_its_place(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy\nclass Linear\n")
    with pytest.raises(VclabError, match=r"mine\.py, line 2: expected ':'"):
        entrants_of([f"{tmp_path}/mine.py:Linear"])


def test_one_folder_given_twice_gets_a_notice(folders, caplog):
    vclab.train(Linear, source=folders["source"], target=folders["source"])
    assert "two different speakers" in caplog.text
