from dataclasses import dataclass, replace

import numpy as np
import pytest

import vclab
from vclab import VclabError
from vclab.cli.options import parsed
from vclab.corpora import load_corpus
from vclab.evaluation import mcd
from vclab.systems.presets import PRESETS, find_preset
from vclab.systems.training import read_speech


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray

    @classmethod
    def fit(cls, speech):
        x, y = speech.aligned_timbre()
        return cls(np.linalg.lstsq(x, y)[0])

    def convert(self, source):
        return source.with_timbre(source.mel_cepstrum[:, 1:] @ self.weights)


class MeanShift:
    NEEDS = ("target",)

    @classmethod
    def fit(cls, speech):
        system = cls()
        system.parts = {"means": [one.timbre[one.is_speech].mean(0) for one in speech.targets]}
        return system

    def convert(self, source, strength=1.0):
        shift = np.mean(self.parts["means"], 0) - source.timbre[source.is_speech].mean(0)
        return source.with_timbre(source.timbre + strength * shift)


@pytest.fixture(scope="module")
def linear(sentences):
    return vclab.train(Linear, source=sentences.source_train[:9], target=sentences.target_train[:9])


def test_a_class_of_ones_own_trains_converts_saves_and_loads(linear, pair, tmp_path):
    result = linear.convert(pair[0])
    assert mcd(result.features, pair[1]) < mcd(*pair) - 1
    linear.save(path := tmp_path / "linear.npz")
    again = vclab.load(path, system=Linear).convert(pair[0])
    np.testing.assert_array_equal(again.recording.samples, result.recording.samples)
    with pytest.raises(VclabError, match=r"holds a Linear, .*system=Linear"):
        vclab.load(path)


def test_a_plain_class_can_need_the_target_alone_and_have_settings(sentences, pair, tmp_path):
    model = vclab.train(MeanShift, target=sentences.target_train[:4], strength="0.5")
    model.save(tmp_path / "shift.npz")
    model = vclab.load(tmp_path / "shift.npz", system=MeanShift)
    half, whole = (one.map(pair[0]).features for one in (model, model.adjusted(strength=1)))
    moves = [one.timbre - pair[0].timbre for one in (half, whole)]
    np.testing.assert_allclose(2 * moves[0], moves[1], atol=1e-3)
    with pytest.raises(VclabError, match="other fields: parts"):
        vclab.load(tmp_path / "shift.npz", system=Linear)


def test_zipping_sources_and_targets_gives_true_pairs(sentences):
    source, target = sentences.source_train[:7], sentences.target_train[8:1:-1]
    speech = read_speech(find_preset(Linear), source, target)
    assert [*zip(speech.sources, speech.targets, strict=True)] == speech.pairs
    assert [a.recording.text == b.recording.text for a, b in speech.pairs] == [True] * 5


@pytest.mark.real
def test_speakers_who_share_only_words_are_paired_word_by_word():
    corpus = load_corpus("grid")
    speech = read_speech(find_preset(Linear), corpus.source_train[:9], corpus.target_train[:9])
    assert len(speech.pairs) > 30
    assert all(len(one) == len(one.spectrum) < 200 for pair in speech.pairs for one in pair)


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda _, s: s.timbre, "must return Features"),
        (lambda _, s: s.with_timbre(s.mel_cepstrum), r"shape \(\d+, 25\), and needs"),
        (lambda _, s: s.with_timbre(s.timbre * np.nan), "Linear.convert .* NaN"),
        (lambda _, s: s.with_f0(s.f0[1:]), "f0 of shape"),
    ],
)
def test_a_wrong_answer_from_a_users_class_gets_a_clear_line(
    linear, pair, monkeypatch, convert, message
):
    monkeypatch.setattr(Linear, "convert", convert)
    with pytest.raises(VclabError, match=message):
        linear.convert(pair[0])


def test_converted_features_do_not_pass_the_source_off_as_their_own(linear, pair):
    features = linear.convert(pair[0]).features
    assert features.recording.words == pair[0].recording.words
    with pytest.raises(VclabError, match="no sound yet"):
        _ = features.spectrum


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("nmf", "window_seconds=0.001"),
        ("joint-gmm", "seed=99999999999"),
        ("nmf", "audio_neighbours=100000"),
        ("nmf", "cepstrum_order=100000"),
        ("nmf", "smoothing_seconds=1e7"),
        ("nmf", "sparsity=nan"),
        ("nmf", "rate=44100"),
        ("nmf", "preset=paper"),
        ("nmf", "lips=false"),
    ],
)
def test_a_setting_out_of_its_range_is_refused_before_any_reading(method, change):
    with pytest.raises(VclabError, match=change.partition("=")[0]):
        vclab.train(method, source="nowhere", target="nowhere", **parsed([change]))


def test_none_means_what_its_setting_makes_of_it():
    assert find_preset("model-mapping", "paper").changed(shift="none").settings["shift"] == "none"
    assert find_preset("nmf").changed(lip_weight="None").settings["lip_weight"] is None
    with pytest.raises(VclabError, match="no setting 'shift'"):
        find_preset("model-mapping").changed(shift="none")


@pytest.mark.parametrize(("method", "name"), [(m, p) for m in PRESETS for p in PRESETS[m]])
def test_every_number_has_a_range(method, name):
    preset = find_preset(method, name)
    for setting, value in preset.settings.items():
        if type(value) in (int, float):
            for extreme in (-1e12, 1e12):
                with pytest.raises(VclabError, match=setting):
                    preset.filled({setting: extreme})


def test_a_mouth_box_is_used_for_a_recording_too(lip_model, digits):
    recording = digits.development[0][0].load()
    boxed = lip_model.convert(recording, mouth_box=(0, 0, 40, 30))
    assert np.abs(boxed.source.lips - lip_model.convert(recording).source.lips).max() > 100


def test_where_the_mouth_is_lost_the_sound_alone_counts(lip_model, digits, caplog):
    source = lip_model.analyse(digits.development[0][0].load())
    lost = np.arange(len(source)) > len(source) / 2
    partly = lip_model.map(replace(source, mouth_lost=lost)).features
    unseen = lip_model.map(replace(source, lips=None)).features
    np.testing.assert_array_equal(partly.envelope[lost], unseen.envelope[lost])
    assert not np.allclose(partly.timbre[~lost], unseen.timbre[~lost], atol=0.01)
    assert "the mouth is lost" in caplog.text


@pytest.mark.neural
def test_only_the_user_can_ask_for_another_encoder(tmp_path, monkeypatch):
    import transformers

    from vclab.systems.si import encoder

    (tmp_path / "config.json").write_text('{"model_type": "hubert"}')
    with pytest.raises(VclabError, match="is a hubert model"):
        find_preset("neural-exemplar").changed(encoder=tmp_path)

    asked = []

    def refuse(name, **where):
        asked.append((name, where["local_files_only"]))
        raise OSError

    monkeypatch.setattr(transformers.PretrainedConfig, "get_config_dict", refuse)
    for fetch in (lambda name: encoder._network(name, 1), encoder.fetch_encoder):
        with pytest.raises(VclabError, match="name it yourself"):
            fetch("stranger/model")
    assert asked == [("stranger/model", True), ("stranger/model", False)]
