import subprocess
import sys

import numpy as np
import pytest

from vclab.speech import features
from vclab.speech.features import analyse
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def computed(monkeypatch):
    calls, original = [], features.spectral_envelope
    monkeypatch.setattr(
        features, "spectral_envelope", lambda *a, **k: calls.append(1) or original(*a, **k)
    )
    return calls


def test_entries_are_found_by_content_and_settings_not_by_name(folder, computed, speech):
    analyse(speech)
    analyse(Recording(speech.samples.copy(), speech.rate, "another name"))
    assert len(computed) == 1
    analyse(speech, Analysis(8000))
    analyse(Recording(speech.samples[::-1], speech.rate, speech.name))
    assert len(computed) == 3


def test_a_damaged_entry_is_rebuilt_quietly(folder, computed, speech, caplog, capfd):
    expected = analyse(speech).envelope
    for path in folder.rglob("output.pkl"):
        path.write_bytes(path.read_bytes()[:999])
    for _ in range(2):
        np.testing.assert_array_equal(analyse(speech).envelope, expected)
    assert len(computed) == 2
    assert "Traceback" not in caplog.text + capfd.readouterr().err


def test_a_cache_that_cannot_be_written_stops_nothing(folder, speech):
    folder.write_text("a file is in the way")
    assert analyse(speech).is_speech.any()


def test_the_cache_is_trimmed_to_its_limit(folder, speech, monkeypatch):
    analyse(speech)
    (old,) = folder.rglob("output.pkl")
    monkeypatch.setattr(cache, "CACHE_LIMIT_BYTES", 1000)
    monkeypatch.setattr(cache, "TRIM_EVERY_SECONDS", -1)
    analyse(speech, Analysis(8000))
    assert not old.exists()


def test_trimming_touches_nothing_but_its_own_entries(folder, speech, monkeypatch):
    theirs = [folder / ("a" * 32 + end) for end in ("/output.pkl", " thesis/draft", "/vclab/notes")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(9999))
    monkeypatch.setattr(cache, "CACHE_LIMIT_BYTES", 0)
    monkeypatch.setattr(cache, "TRIM_EVERY_SECONDS", -1)
    analyse(speech)
    assert all(path.exists() for path in theirs)


def test_two_processes_share_a_cold_cache(folder):
    script = """
from vclab.corpora.catalogue import load_corpus
from vclab.speech.features import analyse_all
speech = [one.load() for one in load_corpus("bundled").target_train[:12]]
print(sum(float(one.envelope.sum()) for one in analyse_all(speech)))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    runs = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(2)]
    first, second = (float(run.communicate()[0].split()[-1]) for run in runs)
    assert first == second > 0
