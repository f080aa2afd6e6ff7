import io
import json
import zipfile
from contextlib import suppress
from dataclasses import fields, make_dataclass
from pathlib import Path

import numpy as np
import pytest

import vclab
from vclab import VclabError
from vclab.evaluation.distortion import frame_distortion
from vclab.speech import add_noise
from vclab.systems import model_files
from vclab.systems.interface import needs
from vclab.systems.presets import PRESETS, find_preset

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


@pytest.mark.neural
def test_a_format_1_encoder_keeps_full_precision_on_any_processor():
    preset = vclab.load(FORMAT_1 / "neural-exemplar.npz").preset
    assert preset.settings_of(preset.system.convert)["half_precision"] is False


VARIED = json.loads((FORMAT_1 / "varied" / "made_with.json").read_text("utf-8"))


def assert_converts_as_released(model, name, digits):
    clean = digits.test[0][0].load().resampled(model.analysis.rate)
    result = model.convert(add_noise(clean, snr_db=12 if name.startswith("nmf") else 25))
    with np.load(FORMAT_1 / "varied" / "outputs.npz") as stored:
        gaps = frame_distortion(result.features.mel_cepstrum[::8], stored[f"{name}.mel_cepstrum"])
        assert gaps[result.source.is_speech[::8]].mean() < 0.1
        assert np.isclose(result.features.f0[::8], stored[f"{name}.f0"], rtol=0.01).mean() > 0.97
        samples, wanted = result.recording.samples, stored[f"{name}.levels"]
        levels = samples[: len(samples) // 20 * 20].reshape(20, -1).std(axis=1)
        np.testing.assert_allclose(levels, wanted, atol=0.05 * wanted.max())


@pytest.mark.parametrize("name", VARIED)
def test_format_1_converts_as_before_with_any_settings_and_after_saving(name, digits, tmp_path):
    vclab.load(FORMAT_1 / "varied" / f"{name}.npz").save(tmp_path / "again.npz")
    assert_converts_as_released(vclab.load(tmp_path / "again.npz"), name, digits)


@pytest.mark.parametrize("name", [name for name in VARIED if name.endswith("-paper")])
def test_a_paper_preset_trains_to_what_the_first_release_gave(name, digits):
    options = dict(VARIED[name])
    if needs(find_preset(options["method"]).system, "source"):
        options["source"] = digits.source_train[:6]
    model = vclab.train(target=digits.target_train[:6], **options)
    assert_converts_as_released(model, name, digits)


def test_a_file_outlives_the_names_of_classes_and_fields(tmp_path, monkeypatch):
    model = vclab.load(FORMAT_1 / "target-gmm.npz")
    model.save(tmp_path / "voice.npz")
    old, layout = model_files.LAYOUTS["codebook"]
    renamed = make_dataclass("Box", [f"new_{one.name}" for one in fields(old)])
    monkeypatch.setitem(model_files.LAYOUTS, "codebook", (renamed, layout))
    codebook = vclab.load(tmp_path / "voice.npz").system.codebook
    np.testing.assert_array_equal(codebook.new_voicing, model.system.codebook.voicing)


def test_a_file_keeps_its_settings_when_a_preset_changes(lip_model, tmp_path, monkeypatch):
    lip_model.save(tmp_path / "voice.npz")
    monkeypatch.setitem(PRESETS["nmf"], "best", (type(lip_model.system), {"sparsity": 9}))
    assert vclab.load(tmp_path / "voice.npz").preset.settings == lip_model.preset.settings
    with np.load(tmp_path / "voice.npz") as stored:
        settings = json.loads(str(stored["description"]))["table"]["settings"]["table"]
    assert settings.keys() == lip_model.preset.declared.keys()


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("method", ["nmf", "joint-gmm", "model-mapping"])
def test_any_shortened_array_is_noticed(method, resaved, tmp_path):
    path = FORMAT_1 / f"{method}.npz"
    if resaved:
        vclab.load(path).save(path := tmp_path / "format-2.npz")
    with np.load(path) as stored:
        arrays = dict(stored)
    unnoticed = []
    # Any number of exemplars will do for the pull towards real frames.
    for name in [n for n, values in arrays.items() if values.ndim and "exemplars" not in n]:
        np.savez(tmp_path / "bad.npz", **arrays | {name: arrays[name][:-1]})
        with suppress(VclabError):
            vclab.load(tmp_path / "bad.npz")
            unnoticed.append(name)
    assert unnoticed == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"vocoder": "', '"vocoder": "W', "vocoder should be 'world'"),
        ('"voice": {', '"voice": null, "rest": {', "damaged"),
        ('"cepstrum_order": 24', '"cepstrum_order": 100000', "cepstrum_order should be less"),
        ('"cepstrum_order": 24', '"cepstrum_order": 12', "damaged"),
        ('"target-gmm"', '"wavenet"', "holds a 'wavenet', which is unknown"),
    ],
)
def test_an_edited_description_gets_one_line(tmp_path, old, new, message):
    with np.load(FORMAT_1 / "target-gmm.npz") as stored:
        description = str(stored["description"]).replace(old, new)
    with pytest.raises(VclabError, match=f"bad.npz: .*{message}"):
        vclab.load(rewritten(tmp_path / "bad.npz", description=description))


def test_a_header_that_promises_terabytes_is_refused(tmp_path):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**13,)}
    np.lib.format.write_array_header_1_0(entry := io.BytesIO(), header)
    path = rewritten(tmp_path / "bad.npz", **{"voice.aperiodicity": None})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("voice.aperiodicity.npy", entry.getvalue())
    with pytest.raises(VclabError, match="damaged"):
        vclab.load(path)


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
        ({"format_version": 3}, "newer vclab"),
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
