import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from vclab import VclabError
from vclab.corpora.catalogue import noise_file
from vclab.experiments import nmf_report
from vclab.experiments.claims import markdown
from vclab.experiments.reproduce import REPORTS, reproduce, stored_results, verdicts


def beside_stored(paper, folder, keys):
    fresh = pd.read_csv(folder / "results.csv", dtype={"beta": float, "snr_db": float})
    return fresh, fresh.merge(stored_results(paper), on=keys, suffixes=("", "_stored"))


@pytest.mark.real
def test_a_slice_of_the_nmf_experiment_matches_the_stored_results(tmp_path):
    reproduce("multimodal-nmf", tmp_path, quick=True, noise_files=[noise_file("restaurant")])
    keys = ["split", "system", "noise", "snr_db", "beta", "utterance"]
    fresh, both = beside_stored("multimodal-nmf", tmp_path, keys)
    own = fresh.noise.str.startswith("own noise")
    assert len(both) == (~own).sum() > 50
    # EM may end in another optimum on another processor. The NMF problem has only one.
    limits = np.where(both.system == "gmm", 0.6, 0.06)
    assert ((both.mcd_db - both.mcd_db_stored).abs() < limits).all()
    np.testing.assert_allclose(
        fresh.mcd_db[own], fresh.mcd_db[fresh.noise == "restaurant"], atol=0.01
    )
    assert "numpy" in json.loads((tmp_path / "run.json").read_text())["versions"]
    assert (tmp_path / "figure-6.png").exists()
    assert (tmp_path / "audio" / "white-0dB-multimodal-nmf-beta1.wav").exists()


@pytest.mark.real
@pytest.mark.neural
def test_a_slice_of_the_mapping_experiment_matches_the_stored_results(tmp_path):
    reproduce("model-mapping", tmp_path, quick=True)
    fresh, both = beside_stored(
        "model-mapping", tmp_path, ["direction", "system", "mixtures", "utterance"]
    )
    assert len(both) == len(fresh) == 9
    np.testing.assert_allclose(both.mcd_db, both.mcd_db_stored, atol=0.25)
    np.testing.assert_allclose(
        both.phone_accuracy_percent, both.phone_accuracy_percent_stored, atol=5
    )
    unconverted = both[both.system == "no-conversion"]
    np.testing.assert_allclose(unconverted.wer_percent, unconverted.wer_percent_stored)


@pytest.mark.parametrize("paper", REPORTS)
def test_the_manual_holds_the_verdicts_of_the_stored_results(paper):
    table = verdicts(paper, stored_results(paper))
    assert set(table.Verdict) <= {"holds", "fails", "not shown"}
    assert markdown(table) in (Path(__file__).parents[2] / "docs" / "results.md").read_text("utf-8")


def test_without_word_errors_the_other_claims_are_still_judged():
    results = stored_results("model-mapping").drop(columns=["wer_percent", "words"])
    assert {"not run", "holds"} <= set(verdicts("model-mapping", results).Verdict)
    assert REPORTS["model-mapping"].figures(results)["sizes"].png


def test_the_test_split_has_no_say_in_beta():
    results = stored_results("multimodal-nmf")
    before = nmf_report.chosen_beta(results, noise="white", snr_db=20)
    results.loc[(results.split == "test") & (results.beta == 9), "mcd_db"] = 0
    assert nmf_report.chosen_beta(results, noise="white", snr_db=20) == before != 9


@pytest.mark.parametrize("paper", REPORTS)
def test_without_the_recordings_it_says_how_to_get_them(paper, tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_DATA", str(tmp_path))
    with pytest.raises(VclabError, match="vclab data fetch"):
        reproduce(paper, tmp_path / "out")


def test_someone_elses_results_are_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(VclabError, match="holds other results"):
        reproduce("multimodal-nmf", tmp_path)
