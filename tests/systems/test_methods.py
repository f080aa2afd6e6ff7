from dataclasses import replace

import numpy as np
import pytest

import vclab
from data_scripts.unit_tables import triphone_table
from vclab import VclabError
from vclab.algorithms.gmm import Mixture
from vclab.evaluation.distortion import mcd
from vclab.speech.features import analyse
from vclab.speech.pitch import PitchStatistics
from vclab.systems.interface import needs
from vclab.systems.presets import PRESETS, find_preset
from vclab.systems.si import units
from vclab.systems.si.model import load_si_model

EVERY_PRESET = [
    pytest.param(method, preset, marks=[pytest.mark.neural] * (method == "neural-exemplar"))
    for method, presets in PRESETS.items()
    for preset in presets
]


def trained(method, corpus, count=20, **options):
    source = corpus.source_train[:count] if needs(find_preset(method).system, "source") else None
    return vclab.train(
        method, source=source, target=corpus.target_train[:count], lips=False, **options
    )


@pytest.mark.parametrize(("method", "preset"), EVERY_PRESET)
def test_output_nears_the_target_and_survives_saving(method, preset, sentences, pair, tmp_path):
    model = trained(method, sentences, preset=preset)
    source, target = (analyse(one.recording, model.analysis) for one in pair)
    result = model.convert(source)
    heard = analyse(result.recording, model.analysis)
    assert mcd(result.features, target) < mcd(source, target) - 0.3
    assert len(result.recording.samples) == len(source.recording.samples)
    assert (heard.f0 > 0)[source.is_speech].mean() > 0.5
    assert 0.4 < result.recording.samples.std() / source.recording.samples.std() < 1.6
    keeps_pitch = preset == "paper" and needs(find_preset(method).system, "source")
    wanted = PitchStatistics.of([(source if keeps_pitch else target).f0])
    assert PitchStatistics.of([heard.f0]).mean == pytest.approx(wanted.mean, abs=0.2)

    model.save(tmp_path / "voice")
    again = vclab.load(tmp_path / "voice").convert(source)
    np.testing.assert_allclose(again.recording.samples, result.recording.samples, atol=1e-5)
    assert "<audio" in result._repr_html_()


def test_differential_filtering_changes_the_timbre_and_keeps_the_pitch(sentences, pair):
    source, target = pair
    model = trained("joint-gmm", sentences, vocoder="differential", global_variance=0)
    heard = analyse(model.convert(source).recording)
    assert mcd(heard, target) < mcd(source, target) - 0.5
    assert PitchStatistics.of([heard.f0]).mean == pytest.approx(
        PitchStatistics.of([source.f0]).mean, abs=0.05
    )


def test_an_unknown_word_is_reported_and_stops_nothing(sentences, caplog):
    speech = [replace(one, words=(), phones=()) for one in sentences.target_train[:4]]
    speech[1] = replace(speech[1], text="She measured the zorblatt.")
    model = vclab.train("model-mapping", target=speech, preset="paper")
    assert "sentences_01.flac: the pronouncing dictionary lacks 'zorblatt'" in caplog.text
    assert len(model.system.owners) > 50


def test_a_unit_that_was_never_said_backs_off_within_its_phone(sentences):
    system = trained("model-mapping", sentences, count=3, preset="paper").system
    said, phones = np.unique(system.owners), system.si.unit_phones
    assert len(said) < len(phones) == 172
    assert np.isin(system.mapping_list, said).all()
    np.testing.assert_array_equal(system.mapping_list[said], said)
    has_kin = np.isin(phones, phones[said])
    np.testing.assert_array_equal(phones[system.mapping_list][has_kin], phones[has_kin])


@pytest.mark.parametrize("shift", ["mean", "scaled"])
def test_the_shift_takes_one_models_mean_to_the_others(sentences, shift):
    system = trained("model-mapping", sentences, count=5, preset="paper", shift=shift).system
    (si_mean, si_variance), (sd_mean, sd_variance) = (
        m.of_unit(0).pooled() for m in (system.si.mixtures, system.sd)
    )
    shifted = system.shift(
        np.array([si_mean, si_mean + np.sqrt(si_variance)]), np.zeros(2, int), shift
    )
    step = np.sqrt(sd_variance if shift == "scaled" else si_variance)
    np.testing.assert_allclose(shifted, [sd_mean, sd_mean + step], atol=1e-5)


def test_a_wide_mixture_does_not_draw_its_neighbours_frames(sentences):
    system = trained("model-mapping", sentences, count=3, preset="paper").system
    mixture = Mixture(np.full(2, 0.5), np.array([[0.0], [10.0]]), np.array([[0.01], [400.0]]))
    system = replace(
        system,
        codebook=replace(system.codebook, mixture=mixture),
        owners=np.zeros(2, int),
        mapping_list=np.zeros(1, int),
    )
    assert system.select(np.array([[1.0], [9.0]]), np.zeros(2, int)).tolist() == [0, 1]


def test_the_tree_finds_the_context_that_matters():
    random, t = np.random.default_rng(0), units.PHONES.index("T")
    contexts = np.column_stack(
        [
            random.integers(40, size=9000),
            np.full(9000, t),
            random.integers(40, size=9000),
            np.zeros(9000, int),
        ]
    )
    nasals = [units.PHONES.index(name) for name in ("M", "N", "NG")]
    frames = random.normal(size=(9000, 2)) + 5 * np.isin(contexts[:, [2]], nasals)
    table = triphone_table(frames, contexts, 41)
    assert set(np.argwhere(table == 40)[:, 2]) == set(nasals)
    assert set(np.argwhere(table == 40)[:, 1]) == {t}


@pytest.mark.parametrize(("name", "least"), [("triphones-1720", 0.2), ("classifier-118", 0.45)])
def test_the_shipped_si_models_recognise_a_new_voice(name, least, pair):
    si, speech = load_si_model(name), pair[1]
    heard, said = (
        si.unit_phones[si.log_posteriors(speech).argmax(axis=1)],
        si.unit_phones[si.label(speech)],
    )
    assert (heard == said)[speech.is_speech].mean() > least
    assert "LibriSpeech" in si.credit


def test_settings_that_training_fixes_cannot_be_adjusted(lip_model):
    with pytest.raises(VclabError, match="mel_bands is fixed by training"):
        lip_model.adjusted(mel_bands=10)


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr("vclab.support.extras.find_spec", lambda name: None)
    with pytest.raises(VclabError, match=r'pip install "\.\[neural\]"'):
        vclab.train("neural-exemplar", corpus="bundled")
