from dataclasses import replace

import numpy as np
import pytest
import soundfile

from vclab import VclabError
from vclab.corpora.speakers import read_speaker, screen_pairs
from vclab.evaluation.checkup import check_folders
from vclab.evaluation.scoring import score_files
from vclab.speech.pairing import pair_up, paired_indices, parallel_stretches, sentence_keys
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis

A, B, C = "The birch canoe slid away.", "Glue it to the wall!", "Rice is often served."


def speaker(*labels):
    """Each label is a name, or a name and a transcript."""
    labels = [(one, "") if isinstance(one, str) else one for one in labels]
    return [Recording(np.zeros(1), 16000, name, text=text) for name, text in labels]


def sentences_of(*speakers):
    """The keys as numbers, in order of appearance."""
    numbers = {}
    return [
        [numbers.setdefault(key, len(numbers)) for key in keys] for keys in sentence_keys(*speakers)
    ]


def test_by_name_or_else_by_transcript():
    me = speaker("One.WAV", ("x.wav", "glue it,\r\nto the WALL"), ("y.wav", C))
    you = speaker(("one.mp3", A), ("two.wav", B), "three.wav")
    assert sentences_of(me, you) == [[0, 1, 2], [0, 1, 3]]


def test_takes_are_joined_through_names_and_transcripts():
    me = speaker("a.wav", ("x.wav", A), ("y.wav", A), "b.wav")
    assert sentences_of(me, speaker(("a.wav", A), "y.wav")) == [[0, 0, 0, 1], [0, 0]]


@pytest.mark.parametrize("ending", ["_2", "-2", " (2)", " copy", "_take2", "_1592748574"])
def test_a_take_is_called_after_its_sentence(ending):
    me = speaker("s_01.wav", f"s_01{ending}.wav", f"s_02{ending}.wav", "s_03.wav")
    assert sentences_of(me, speaker("s_01.wav", "s_02.wav")) == [[0, 0, 1, 2], [0, 1]]


def test_takes_need_no_file_with_the_plain_name():
    me = speaker("a_take1.wav", "a_take2.wav", "b_1592748574.wav")
    assert sentences_of(me, speaker("a_take1.wav", "b_1600000000.wav")) == [[0, 0, 1], [0, 1]]


@pytest.mark.parametrize(
    "names",
    [
        ["Recording.m4a", "Recording (2).m4a", "Recording (3).m4a"],
        ["rec_1592748574.wav", "rec_1592748580.wav", "rec_1592748599.wav"],
        ["take1.wav", "take2.wav", "take3.wav"],
        ["19-198-0001.flac", "19-198-0002.flac", "19-227-0001.flac"],
    ],
)
def test_a_numbered_series_is_not_one_sentence(names):
    assert sentences_of(speaker(*names), speaker(*names)) == [[0, 1, 2]] * 2


def test_transcripts_overrule_a_different_numbering_but_a_slip_does_not_part_namesakes():
    me, you = speaker(("1", A), ("2", B)), speaker(("1", B), ("2", C))
    assert paired_indices(me, you) == [(1, 0)]
    me = speaker(("a", A), ("a_2", A.replace("slid", "slides")), ("b", "1 2 3"))
    assert sentences_of(me, speaker(("a", A), ("b", "one two three"))) == [[0, 0, 1], [0, 1]]


def test_every_take_is_in_a_pair_and_namesakes_stay_together():
    me = speaker(("p", A), ("q", A), ("r", A), ("b", B))
    you = speaker(("q", A), ("p", A), ("c", B), ("d", B))
    assert sorted(paired_indices(me, you)) == [(0, 1), (1, 0), (2, 0), (3, 2), (3, 3)]


@pytest.fixture(scope="module")
def unnamed(sentences):
    return [
        [Recording(one.load().samples, 16000) for one in side[:4]]
        for side in (sentences.source_train, sentences.target_train)
    ]


def test_unnamed_recordings_pair_by_position_even_if_one_is_left_out(unnamed):
    me, you = unnamed
    me = [replace(me[0], samples=np.zeros(16000)), *me[1:]]
    pairs = pair_up(*(read_speaker(side, Analysis()) for side in (me, you)))
    assert [(len(source.samples), len(target.samples)) for source, target in pairs] == [
        (len(me[i].samples), len(you[i].samples)) for i in (1, 2, 3)
    ]


def test_unequally_many_unnamed_recordings_are_refused(unnamed):
    me, you = (read_speaker(side, Analysis()) for side in (unnamed[0][1:], unnamed[1]))
    with pytest.raises(VclabError, match="pair by position, if both speakers have equally many"):
        parallel_stretches(me, you)


def test_folders_of_takes_and_transcripts(sentences, tmp_path):
    me, you = tmp_path / "me", tmp_path / "you"
    me.mkdir(), you.mkdir()

    def write(path, utterance, text):
        soundfile.write(path.with_suffix(".wav"), utterance.load().samples, 16000)
        path.with_suffix(".txt").write_text(text, "utf-16")

    for number in range(4):
        source, target = sentences.source_train[number], sentences.target_train[number]
        write(me / f"mine{number}", source, source.text)
        for take in "abc"[: 3 if number == 0 else 1]:
            write(you / f"yours{number}{take}", target, target.text.upper())
    assert "6 pairs" in repr(check_folders(me, you))
    assert len(score_files(you, me)) == 6

    write(you / "yours0c", sentences.target_train[4], sentences.target_train[0].text)
    sources, targets = screen_pairs(*(read_speaker(side, Analysis()) for side in (me, you)))
    paired = [
        (one.source.recording.name[4], one.target.recording.name[5:7])
        for one in parallel_stretches(sources, targets)
    ]
    assert paired == [("0", "0a"), ("0", "0b"), ("1", "1a"), ("2", "2a"), ("3", "3a")]
