import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from vclab import VclabError
from vclab.corpora import read_folder
from vclab.teaching.recorder import Recorder
from vclab.teaching.takes import Takes


def lengths(paths):
    return [soundfile.info(path).frames for path in paths]


@pytest.fixture
def take(speech):
    """Takes that can be told apart by their lengths."""
    return lambda length: replace(speech, samples=speech.samples[:length])


def test_every_replaced_take_is_kept_and_can_come_back(take, tmp_path):
    takes = Takes(tmp_path)
    soundfile.write(tmp_path / "One.flac", take(100).samples, 16000)  # from a phone
    for length in (200, 300):
        takes.add("one", take(length))
    assert lengths(takes.of("one")) == [300, 200, 100]
    takes.use("one", takes.of("one")[-1])
    assert lengths(takes.of("one")) == [100, 300, 200]
    takes.add(None, take(400))
    assert [one.path.name for one in read_folder(tmp_path)] == ["one.flac"]


@pytest.mark.parametrize("name", ["one", None])
def test_a_take_that_is_sent_again_changes_nothing(take, tmp_path, name):
    takes = Takes(tmp_path)
    for length in (100, 200, 100, 200, 100):
        takes.add(name, take(length))
    assert lengths(takes.of(name)) == [200, 100]


def test_a_take_that_was_cut_short_displaces_no_other(take, tmp_path):
    takes = Takes(tmp_path)
    for length in (100, 200):
        takes.add("one", take(length), is_whole=False)
    assert lengths(takes.of("one")) == [100, 200]


def test_a_failed_write_leaves_the_take_in_use(take, tmp_path):
    takes = Takes(tmp_path)
    takes.add("one", take(100))
    (tmp_path / "earlier").touch()
    with pytest.raises(VclabError, match="cannot be moved"):
        takes.add("one", take(200))
    assert lengths(takes.of("one")) == [100]


def test_the_recorder_refuses_what_is_no_take(tmp_path):
    recorder = Recorder(tmp_path, {"one": "Hello."})
    soundfile.write(silence := io.BytesIO(), np.zeros(16000), 16000, format="WAV")
    for name, content, message in [
        ("one", b"", "holds no sound"),
        ("one", silence.getvalue(), "silent"),
        ("two", b"", "not one of the prompts"),
    ]:
        with pytest.raises(VclabError, match=message):
            recorder.save_take(name, content)
    assert not any(tmp_path.iterdir())
    with pytest.raises(VclabError, match="cannot name a file"):
        Recorder(tmp_path, {"this/that": "Hello."})
