from pathlib import Path

import numpy as np
import pytest

import vclab
from vclab import VclabError
from vclab.evaluation.distortion import frame_distortion
from vclab.systems.presets import PRESETS

# Never make these files again: they stand for the models that users have stored.
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    "method",
    [pytest.param(m, marks=[pytest.mark.neural] * (m == "neural-exemplar")) for m in PRESETS],
)
def test_a_format_1_model_loads_and_gives_the_same_output(method, sentences):
    result = vclab.load(FORMAT_1 / f"{method}.npz").convert(sentences.test[0][0].path)
    with np.load(FORMAT_1 / f"{method}-output.npz") as stored:
        speech = result.source.is_speech[::4]
        assert (
            frame_distortion(result.features.mel_cepstrum[::4], stored["mel_cepstrum"])[
                speech
            ].mean()
            < 0.1
        )
        assert np.isclose(result.features.f0[::4], stored["f0"], rtol=0.01).mean() > 0.97
        assert result.recording.samples.std() == pytest.approx(stored["level"], rel=0.03)


def rewritten(path, **changes):
    with np.load(FORMAT_1 / "target-gmm.npz") as stored:
        np.savez(
            path,
            **{
                name: value for name, value in (dict(stored) | changes).items() if value is not None
            },
        )
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "newer vclab"),
        ({"description": "{"}, "damaged"),
        ({"voice.aperiodicity": None}, "damaged"),
        ({"voice.aperiodicity": np.array([print], dtype=object)}, "damaged"),
    ],
)
def test_newer_incomplete_and_pickled_files_are_refused(tmp_path, changes, message):
    with pytest.raises(VclabError, match=f"bad.npz: .*{message}"):
        vclab.load(rewritten(tmp_path / "bad.npz", **changes))


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:2000], lambda b: b[:3000] + b"xxxx" + b[3004:]]
)
def test_damaged_files_are_refused(tmp_path, damage):
    (tmp_path / "bad.npz").write_bytes(damage((FORMAT_1 / "target-gmm.npz").read_bytes()))
    with pytest.raises(VclabError, match=r"bad\.npz: is damaged"):
        vclab.load(tmp_path / "bad.npz")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    model, path = vclab.load(FORMAT_1 / "target-gmm.npz"), tmp_path / "voice.npz"
    path.write_bytes(b"precious")
    with pytest.raises(VclabError, match="already exists"):
        model.save(path)

    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(VclabError, match="No space left"):
        model.save(path, overwrite=True)
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"precious"]
