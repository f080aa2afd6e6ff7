from dataclasses import replace

import numpy as np
import pytest

from vclab import VclabError
from vclab.corpora.catalogue import load_corpus
from vclab.speech.phones import spoken_words, with_phones
from vclab.support.parallel import map_threads


def test_a_delay_moves_every_word_by_as_much(speech):
    lead = np.tile(speech.samples[:1600], 5)
    delayed = replace(speech, samples=np.append(lead, speech.samples), words=(), phones=())
    aligned = with_phones(delayed)
    assert [word.label for word in aligned.words] == [word.label for word in speech.words]
    moved = [
        new.end_seconds - old.end_seconds
        for new, old in zip(aligned.words, speech.words, strict=True)
    ]
    np.testing.assert_allclose(moved, 0.5, atol=0.04)
    assert [phone.label for phone in aligned.phones if phone.label != "SIL"][:2] == ["AH", "S"]


def test_an_unknown_word_is_named(speech):
    with pytest.raises(VclabError, match=r"sentences_40.flac: .* lacks 'zorblatt'"):
        with_phones(replace(speech, text="A Zorblatt frog.", phones=()))


@pytest.mark.real
def test_automatic_word_times_agree_with_grids_own():
    errors = []
    for utterance in load_corpus("grid").source_train[:5]:
        ours = with_phones(replace(utterance.load(), words=())).words
        errors += [
            a.start_seconds - b.start_seconds for a, b in zip(ours, utterance.words, strict=True)
        ]
    assert np.median(np.abs(errors)) < 0.04


def test_threads_can_align_at_once(sentences, tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_CACHE", str(tmp_path))
    speech = [replace(one.load(), words=(), phones=()) for one in sentences.target_train[:4]]
    for aligned in map_threads(with_phones, speech):
        assert [word.label for word in aligned.words] == spoken_words(aligned.text)
