import pytest

from vclab import VclabError
from vclab.corpora import bundled
from vclab.corpora.catalogue import available_corpus, load_corpus
from vclab.corpora.download import data_folder
from vclab.corpora.folder import read_folder
from vclab.corpora.librispeech import librispeech_speakers


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def test_official_grid_layout(tmp_path):
    align = b"0 12500 sil\r\n12500 25000 bin\r\n25000 26000 sp\r\n26000 50000 blue\r\n"
    lay_out(tmp_path, {"s1/bb.mpg": b"", "s1/Thumbs.db": b"", "alignments/s1/bb.align": align})
    (clip,) = read_folder(tmp_path / "s1")
    assert clip.text == "bin blue"
    assert clip.words == (("bin", 0.5, 1.0), ("blue", 1.04, 2.0))


def test_official_arctic_layout(tmp_path):
    lay_out(tmp_path, {"wav/a1.wav": b"", "etc/txt.done.data": b'( a1 "Say \\"it\\", Tom." )\n'})
    assert [one.text for one in read_folder(tmp_path)] == ['Say \\"it\\", Tom.']


def test_official_librispeech_layout(tmp_path):
    lay_out(tmp_path, {"19/7/19-7-0.flac": b"", "19/7/19-7.trans.txt": b"19-7-0 HI\n19-7-1 GONE\n"})
    assert [one.text for one in read_folder(tmp_path / "19")] == ["HI"]
    assert list(librispeech_speakers(tmp_path)) == ["19"]


def test_the_bundled_corpus_is_small_and_called_synthetic():
    assert sum(path.stat().st_size for path in bundled.FOLDER.rglob("*")) < 15e6
    assert "synthetic" in load_corpus("bundled").description


@pytest.mark.parametrize(
    "name",
    ["bundled", *(pytest.param(name, marks=pytest.mark.real) for name in ("grid", "arctic"))],
)
def test_splits_do_not_overlap(name):
    corpus = load_corpus(name)
    held_out = [utterance for pair in corpus.development + corpus.test for utterance in pair]
    paths = [one.path for one in (*corpus.source_train, *corpus.target_only_train, *held_out)]
    assert len(set(paths)) == len(paths)
    assert set(corpus.target_train) <= set(corpus.target_only_train)
    assert all(utterance.text for utterance in held_out)


def test_without_the_recordings_the_bundled_ones_stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_DATA", str(tmp_path))
    monkeypatch.delenv("VCLAB_CORPUS", raising=False)
    assert available_corpus("audio-visual").is_synthetic
    monkeypatch.setenv("VCLAB_CORPUS", "real")
    for kind in ("audio-visual", "sentences"):
        with pytest.raises(VclabError, match="vclab data fetch"):
            available_corpus(kind)


@pytest.mark.real
def test_librispeech_has_its_28_speakers():
    speakers = librispeech_speakers(data_folder() / "LibriSpeech")
    assert [len(utterances) for utterances in speakers.values()] == [8] * 28
