import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import vclab
from vclab.evaluation.distortion import frame_distortion
from vclab.speech import Recording, add_noise, analyse, features, load_recording, pieces
from vclab.speech.files.media import read_pictures
from vclab.support import spool
from vclab.systems import model as model_module


@pytest.fixture(scope="module")
def model(sentences):
    speakers = {"source": sentences.source_train[:8], "target": sentences.target_train[:8]}
    return vclab.train("joint-gmm", ensemble=1, **speakers)


@pytest.fixture(scope="module")
def talk(sentences):
    said = [one.load().samples for one in sentences.source_train[:8]]
    samples = np.concatenate([np.pad(one, 4000) for one in said])
    return add_noise(Recording(samples, 16000, "talk.wav"), snr_db=45)


@pytest.fixture
def short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_SECONDS", 8)
    monkeypatch.setattr(model_module, "LONGEST_WHOLE_SECONDS", 1)
    monkeypatch.setattr(spool, "HELD_BYTES", 1000)


@pytest.mark.parametrize("rate", [8000, 11025, 44100])
def test_pieces_join_up_to_the_same_samples(talk, rate, short_pieces):
    talk = talk.resampled(rate)
    spans = pieces.spans_of(talk)
    parts = [pieces.piece_of(talk, span, 1).samples for span in spans]
    assert len(spans) > 2
    assert np.array_equal(spool.spooled(pieces.joined(parts, spans, 1, rate)), talk.samples)


def test_pieces_meet_in_pauses_and_fade_into_each_other(talk, short_pieces):
    spans, heard = pieces.spans_of(talk), analyse(talk)
    assert not any(heard.is_speech[heard.analysis.frames_in(start)] for start, _ in spans[1:])
    levels = [np.full(len(pieces.piece_of(talk, x, 1).samples), x[0]) for x in spans]
    steps = np.diff(spool.spooled(pieces.joined(levels, spans, 1, talk.rate)))
    assert 0 < steps.max() < 0.1


def test_converting_in_pieces_gives_what_converting_at_once_does(model, talk, short_pieces):
    result = model.convert(talk)
    wanted, got = analyse(model.convert(analyse(talk)).recording), analyse(result.recording)
    voiced = (wanted.f0 > 0) & (got.f0 > 0)
    assert len(result.recording.samples) == len(talk.samples)
    assert frame_distortion(got.mel_cepstrum, wanted.mel_cepstrum)[wanted.is_speech].mean() < 2.5
    assert np.median(np.abs(np.log(got.f0[voiced] / wanted.f0[voiced]))) < 0.01
    assert len(result.source) == len(result.features) == len(result.details["means"]) == len(got)


def test_a_higher_part_stays_higher(model, talk, short_pieces):
    higher = replace(talk, rate=19000).resampled(16000).samples
    both = replace(talk, samples=np.append(talk.samples, higher))
    heard = analyse(model.adjusted(keep_melody=True).convert(both).recording)
    first, second = (np.median(x[x > 0]) for x in np.split(heard.f0, [len(talk.samples) // 80]))
    assert second / first == pytest.approx(19 / 16, rel=0.03)


def test_long_silence_and_noise_stay_quiet(model, talk, short_pieces, caplog):
    hiss = np.random.default_rng(0).normal(0, 1e-3, 25 * 16000)
    samples = np.concatenate([np.zeros(20 * 16000), talk.samples[: 8 * 16000], hiss])
    sound = model.convert(replace(talk, samples=samples)).recording.samples
    assert np.abs(sound[: 19 * 16000]).max() < 1e-4
    assert sound[30 * 16000 :].std() < 1e-3 < 0.01 < sound[20 * 16000 : 28 * 16000].std()
    assert "above its noise" not in caplog.text
    with pytest.raises(vclab.VclabError, match="no speech was found"):
        model.convert(replace(talk, samples=hiss))


def test_memory_does_not_grow_with_the_file(model, talk, short_pieces, tmp_path, monkeypatch):
    monkeypatch.setattr("vclab.speech.files.media.MIXED_AT_ONCE", 1 << 16)

    def peak(copies):
        soundfile.write(tmp_path / "in.wav", np.tile(talk.samples, copies), talk.rate)
        tracemalloc.start()
        model.convert(tmp_path / "in.wav").save(tmp_path / "out.wav", overwrite=True)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(4) < 1.6 * peak(1)
    assert len(load_recording(tmp_path / "out.wav").samples) == len(talk.samples)


def test_a_piece_of_a_video_has_its_own_pictures(digits):
    clip = digits.source_train[0].load()
    piece = pieces.piece_of(clip, (1.2, 1.4))
    wanted = {round(time - 1.2, 3): picture for time, picture in read_pictures(clip.video)}
    got = {round(time, 3): picture for time, picture in read_pictures(piece.video)}
    assert [*got] == [time for time in wanted if -1 <= time <= 1.2]
    assert all(np.array_equal(got[time], wanted[time]) for time in got)


@pytest.mark.parametrize("method", ["nmf", "joint-gmm"])
def test_slim_features_train_the_same_model(sentences, method, monkeypatch):
    def converted():
        speakers = {"source": sentences.source_train[:4], "target": sentences.target_train[:4]}
        trained = vclab.train(method, preset="paper", **speakers)
        return trained.convert(sentences.development[0][0].path).features.timbre

    wanted = converted()
    monkeypatch.setattr(features, "HELD_SECONDS", 0)
    np.testing.assert_allclose(converted(), wanted, atol=1e-2)


def test_a_long_recording_trains_in_pieces_and_is_refused_for_pairing(
    talk, short_pieces, monkeypatch
):
    monkeypatch.setattr("vclab.corpora.speakers.LONGEST_WHOLE_MINUTES", 0.1)
    model = vclab.train("target-gmm", target=[talk], mixtures=8)
    f0 = analyse(talk).f0
    assert np.exp(model.voice.pitch.mean) == pytest.approx(np.median(f0[f0 > 0]), rel=0.1)
    with pytest.raises(vclab.VclabError, match=r"talk\.wav: is too long to align"):
        vclab.train("nmf", source=[talk], target=[talk])


def test_a_notice_is_given_once_and_its_repeats_are_counted(model, talk, short_pieces, caplog):
    model.convert(add_noise(talk, snr_db=5))
    first, last = caplog.messages
    assert first.startswith("talk.wav from 0:")
    assert f"{len(pieces.spans_of(talk)) - 1} more" in last


def test_a_systems_own_pitch_is_not_moved_as_if_it_were_the_sources(sentences, talk, short_pieces):
    class Higher:
        NEEDS = ("target",)

        @classmethod
        def fit(cls, speech):
            return cls()

        def convert(self, source):
            return source.with_f0(1.5 * source.f0)

    model = vclab.train(Higher, target=sentences.target_train[:4])
    f0 = analyse(model.convert(talk).recording).f0
    assert np.median(f0[f0 > 0]) == pytest.approx(np.exp(model.voice.pitch.mean), rel=0.1)
