from dataclasses import replace

import numpy as np
import pytest

import vclab
from vclab.corpora.catalogue import load_corpus
from vclab.evaluation.distortion import mcd
from vclab.speech.features import analyse
from vclab.speech.noise import add_noise, speech_span


@pytest.fixture(scope="module")
def paper(digits):
    speakers = {"source": digits.source_train[:12], "target": digits.target_train[:12]}
    return vclab.train("nmf", preset="paper", **speakers)


@pytest.fixture(scope="module")
def noisy(paper, digits):
    return paper.analyse(add_noise(digits.development[0][0].load().resampled(8000), snr_db=5))


def test_the_paper_preset_has_the_papers_sizes(paper):
    system = paper.system
    parts = system.source_audio, system.source_lips, system.target
    assert [part.shape[1] for part in parts] == [257, 250, 513]
    for part in parts:
        assert len(part) == len(system.target)
        np.testing.assert_allclose(part.sum(axis=1), 1, rtol=1e-4)


def test_zero_lip_weight_equals_audio_only(paper, noisy, digits):
    speakers = {"source": digits.source_train[:12], "target": digits.target_train[:12]}
    audio_only = vclab.train("nmf", preset="paper", lips=False, **speakers).map(noisy).features
    weightless = paper.adjusted(lip_weight=0).map(noisy).features
    np.testing.assert_array_equal(weightless.envelope, audio_only.envelope)
    assert mcd(paper.map(noisy).features, audio_only) > 0.5


def test_scaling_all_three_weights_changes_nothing(paper, noisy):
    scaled = paper.adjusted(audio_weight=4, lip_weight=4, sparsity=0.4)
    assert mcd(scaled.map(noisy).features, paper.map(noisy).features) < 0.05


def test_the_noise_dictionary_keeps_the_margins_quiet(paper, noisy):
    def margin_to_speech_db(model):
        samples, span = model.convert(noisy).recording.samples, speech_span(noisy.recording)
        return 10 * np.log10(samples[: span.start].var() / samples[span].var())

    assert margin_to_speech_db(paper) < -20
    assert margin_to_speech_db(paper.adjusted(use_noise_dictionary=False)) > -12


def test_the_papers_solver_gives_nearly_the_same_speech(paper, noisy):
    small = {
        name: getattr(paper.system, name)[::8] for name in ("source_audio", "source_lips", "target")
    }
    fast = replace(paper, system=replace(paper.system, **small))
    slow = fast.adjusted(solver="multiplicative")
    assert mcd(slow.map(noisy).features, fast.map(noisy).features) < 1.5


def test_plain_audio_converts_audio_only_and_says_so(lip_model, digits, caplog):
    recording = digits.development[0][0].load()
    result = lip_model.convert(replace(recording, video=None))
    assert "no video" in caplog.text
    expected = lip_model.convert(recording, lips=False)
    np.testing.assert_array_equal(result.recording.samples, expected.recording.samples)


@pytest.mark.real
def test_real_lips_help_in_noise_and_reversed_lips_do_not():
    corpus = load_corpus("grid")
    model = vclab.train("nmf", corpus=corpus, preset="paper")
    scores = []
    for seed, pair in enumerate(corpus.development):
        clean, target = (analyse(utterance.load(), model.analysis) for utterance in pair)
        noisy = model.analyse(add_noise(clean.recording, snr_db=0, seed=seed))
        inputs = [replace(noisy, lips=lips) for lips in (None, noisy.lips, noisy.lips[::-1])]
        scores.append([mcd(model.map(one).features, target, aligned_by=clean) for one in inputs])
    audio_only, forwards, backwards = np.mean(scores, axis=0)
    assert audio_only - forwards > 0.338
    assert audio_only - backwards < 0.1


def test_a_large_dictionary_is_thinned_and_says_so(digits, caplog):
    speakers = {"source": digits.source_train[:6], "target": digits.target_train[:6]}
    system = vclab.train("nmf", max_exemplars=500, **speakers).system
    parts = system.source_audio, system.source_lips, system.target, system.voicing
    assert [len(part) for part in parts] == [500] * 4
    assert "to 500 exemplars" in caplog.text


def test_focus_helps_on_clean_speech_and_stays_out_of_noise(sentences, pair):
    model = vclab.train("nmf", corpus=sentences, lips=False, exemplar_share=0)
    wide = model.adjusted(focus_when_clean=False, source_detail=0)
    source, target = pair
    assert mcd(model.map(source).features, target) < mcd(wide.map(source).features, target) - 0.2
    noisy = analyse(add_noise(source.recording, snr_db=5))
    assert mcd(model.map(noisy).features, wide.map(noisy).features) < 0.01


def test_the_pull_to_real_frames_sharpens_clean_speech_and_stays_out_of_noise(sentences, pair):
    model = vclab.train("nmf", corpus=sentences, lips=False)
    both, source = (model.adjusted(exemplar_share=0), model.adjusted(exemplar_share=1)), pair[0]
    mixed, pulled = (one.map(source).features.timbre[source.is_speech] for one in both)
    assert np.median(pulled.var(axis=0) / mixed.var(axis=0)) > 1.1
    noisy = analyse(add_noise(source.recording, snr_db=0))
    np.testing.assert_array_equal(*(one.map(noisy).features.envelope for one in both))
