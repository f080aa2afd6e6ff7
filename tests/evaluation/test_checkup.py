import os
import shutil
import sys
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pytest
import soundfile

import vclab
from vclab import VclabError
from vclab.corpora.folder import read_folder
from vclab.corpora.speakers import read_speaker, with_lips_if_filmed
from vclab.evaluation.checkup import check_folders
from vclab.speech.features import analyse_all, with_lips
from vclab.speech.files.screening import cost_ratios
from vclab.speech.noise import add_noise
from vclab.speech.phones import spoken_words
from vclab.speech.settings import Analysis


@pytest.fixture
def folders(sentences, tmp_path):
    """Eight pairs in mixed formats, whose names differ in case, accent coding and extension."""
    me, you = tmp_path / "me", tmp_path / "you"
    me.mkdir(), you.mkdir()
    for number, (source, target) in enumerate(
        zip(sentences.source_train[:8], sentences.target_train, strict=False)
    ):
        rate = (8000, 16000, 44100, 96000)[number % 4]
        soundfile.write(
            me / normalize("NFD", f"Café {number}.WAV"), source.load().resampled(rate).samples, rate
        )
        soundfile.write(you / f"café {number}.flac", target.load().samples, 16000)
    for clutter in (".DS_Store", "._Café 0.WAV", "notes.txt", "Thumbs.db"):
        (me / clutter).write_bytes(b"\x00\x05\xff")
    return me, you


def test_a_folder_as_people_fill_it_is_fit_to_train_on(folders, caplog):
    checkup = check_folders(*folders)
    assert (checkup.problems, checkup.remarks, len(checkup.table)) == ([], [], 16)
    assert "8 pairs" in repr(checkup)
    vclab.train("nmf", source=folders[0], target=folders[1])
    assert caplog.text == ""


def test_each_fault_is_named_by_the_check_and_by_training(folders, sentences, caplog):
    me, you = folders
    said = [one.load() for one in sentences.target_train]
    soundfile.write(you / "café 1.flac", said[30].samples, 16000)
    soundfile.write(you / "café 2.flac", np.clip(8 * said[2].samples, -1, 1), 16000)
    soundfile.write(you / "café 3.flac", add_noise(said[3], "rumble", snr_db=8).samples, 16000)
    soundfile.write(you / "extra.flac", said[31].samples, 16000)
    (you / "empty.mp3").touch()
    checkup = check_folders(me, you)
    vclab.train("nmf", source=me, target=you)
    assert len(checkup.problems) == 2
    for report in (repr(checkup), caplog.text):
        assert "café 1.flac: seem to hold different words" in report
        assert "café 2.flac: is clipped" in report
        assert "café 3.flac: is only" in report
        assert "extra.flac: the other speaker has no file" in report
        assert "empty.mp3: cannot be read" in report


def test_too_little_speech(speech, tmp_path):
    soundfile.write(tmp_path / "one.wav", speech.samples, 16000)
    assert "Record about twenty sentences" in check_folders(tmp_path).problems[0]
    with pytest.raises(VclabError, match="Record about twenty sentences"):
        vclab.train("model-mapping", target=tmp_path)


def test_video_gets_a_contact_sheet(digits):
    checkup = check_folders(digits.source_train[:5])
    assert len(checkup.mouths) == 5
    assert checkup.contact_sheet.png.startswith(b"\x89PNG")


def test_transcripts_as_people_type_them(tmp_path):
    (tmp_path / "Take.wav").touch()
    (tmp_path / "take.TXT").write_bytes("\ufeffDon’t STOP,\r\nwell-read Tom!\r\n".encode())
    assert spoken_words(read_folder(tmp_path)[0].text) == ["don't", "stop", "well", "read", "tom"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Don’t stop at the café.", "Hi", "", "Wait... what?! (1, 2, 3)"])
def test_a_transcript_in_any_of_notepads_encodings(encoding, text, tmp_path):
    (tmp_path / "take.wav").touch()
    (tmp_path / "take.txt").write_text(text, encoding)
    assert read_folder(tmp_path)[0].text == text


def test_a_transcript_that_is_no_text_is_named(tmp_path, caplog):
    (tmp_path / "take.wav").touch()
    (tmp_path / "take.txt").write_text("Hello there.", "utf-16-le")  # with no byte order mark
    assert read_folder(tmp_path)[0].text == ""
    assert "take.txt: is not plain text" in caplog.text


def test_two_files_of_one_name_are_ambiguous(tmp_path):
    (tmp_path / "a.wav").touch(), (tmp_path / "A.mp3").touch()
    with pytest.raises(VclabError, match="share a name"):
        read_folder(tmp_path)


def test_whatever_plays_is_read_and_the_rest_is_named(speech, tmp_path, caplog):
    for name, kind in (("a.caf", "CAF"), ("b.au", "AU"), ("no extension", "WAV")):
        soundfile.write(tmp_path / name, speech.samples, 16000, format=kind)
    for name in ("a.pkf", "a.txt", "a.TextGrid", "broken.wma", ".hidden.wav", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"no sound")
    (tmp_path / "more").mkdir()
    assert [one.name for one in read_folder(tmp_path)] == ["a.caf", "b.au", "no extension"]
    assert caplog.text.endswith("audio or video file: a.pkf, broken.wma, more.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_latin_1_names_are_told_apart_and_can_be_printed(digits, tmp_path):
    for name, one in zip((b"caf\xe9.mkv", b"caf\xe8.mkv"), digits.source_train, strict=False):
        shutil.copy(one.path, tmp_path / os.fsdecode(name))
    checkup = check_folders(tmp_path, tmp_path)
    assert "2 pairs" in repr(checkup)
    assert rb"caf\xe9.mkv" in checkup.table.to_string().encode()
    assert checkup.contact_sheet.png


def test_a_much_slower_reader_says_the_same_words(sentences):
    sources, targets = (
        analyse_all([one.load() for one in side[:8]])
        for side in (sentences.source_train, sentences.target_train)
    )
    slow = [
        replace(
            x, f0=x.f0.repeat(3), envelope=x.envelope.repeat(3, 0), is_speech=x.is_speech.repeat(3)
        )
        for x in targets
    ]
    assert cost_ratios(sources, slow) == pytest.approx(cost_ratios(sources, targets), abs=0.04)


@pytest.mark.parametrize(("lost", "kept", "has_lips"), [(1, 4, True), (3, 5, False)])
def test_a_lost_mouth_is_not_fit_to_train_on(digits, lost, kept, has_lips, monkeypatch, caplog):
    clips = digits.source_train[:5]

    def losing(features):
        is_hit = features.recording.video.path in [one.path for one in clips[:lost]]
        return replace(with_lips(features), mouth_lost=is_hit & (features.times > 1))

    monkeypatch.setattr("vclab.corpora.speakers.with_lips", losing)
    checkup = check_folders(clips)
    assert repr(checkup).endswith(f"the lips of {lost} of the videos will not.")
    assert len(checkup.mouths) == 5
    sources = with_lips_if_filmed(read_speaker(clips, Analysis()))
    assert [one.lips is not None for one in sources] == [has_lips] * kept
    assert "digits_00.mkv: the mouth is lost" in caplog.text
