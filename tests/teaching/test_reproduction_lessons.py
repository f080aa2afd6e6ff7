"""What lessons 06 and 10 say that their widgets will show."""

import re

import pytest

from vclab.experiments import nmf_report, select, stored_results, verdicts
from vclab.teaching.lessons import reproductions as lesson


def shown(panel):
    """The mean gain, the interval's width and the verdict, from a panel's caption."""
    mean, low, high = map(float, re.findall(r"[+-]\d+\.\d+", panel.caption))
    return mean, high - low, re.search(r"Verdict: (.*)\.", panel.caption)[1]


def test_a_large_beta_scatters_the_gain_and_a_small_one_steadies_it():
    small, usual, large = (shown(lesson.lips_view(beta=beta)) for beta in (0.25, 1, 5))
    assert (small[0], small[2], large[2]) == (0.23, "holds", "not shown")
    assert [small[1] / usual[1], large[1] / usual[1]] == pytest.approx([0.5, 1.8], abs=0.15)


def test_each_speaker_has_his_own_best_beta_and_s2_gains_at_none():
    rows = select(stored_results("multimodal-nmf"), noise="white", snr_db=0)
    curves = select(rows, system=nmf_report.LIPS).pivot_table("mcd_db", "beta", "speaker")
    gains = select(rows, system=nmf_report.AUDIO).groupby("speaker").mcd_db.mean() - curves.min()
    assert curves.idxmin()[["s1", "s3", "s5"]].tolist() == [1, 2, 2]
    assert gains[["s2", "s3", "s5"]].tolist() == pytest.approx([0, 0.5, 0.5], abs=0.07)


def test_ten_sentences_miss_the_gain_and_the_mean_frame_is_barely_beaten():
    ten, every = (shown(lesson.control_view("frozen lips", count)) for count in (10, 99))
    assert (ten[2], every[2]) == ("not shown", "holds")
    assert ten[1] / every[1] == pytest.approx(4, abs=0.5)
    gain, _, verdict = shown(lesson.control_view("the mean frame"))
    assert (gain < 0.2, verdict) == (True, "holds")


@pytest.mark.parametrize(
    ("measure", "claim"),
    [("Right phones (%)", "Mapping recognises"), ("Word errors (%)", "Mapping is more natural")],
)
def test_the_mapping_widget_agrees_with_the_verdicts(measure, claim):
    table = verdicts("model-mapping", stored_results("model-mapping"))
    ours = table[table.Claim.str.startswith(claim)]["Ours, 95% interval"].iloc[0]
    assert ours in lesson.mapping_view(measure).caption


def test_an_ablation_is_never_set_against_a_larger_model():
    assert lesson.mapping_view("MCD (dB)", "no-shift", 3440).picture is None


def test_mapping_names_more_phones_and_is_less_flat_only_when_larger():
    rows = select(stored_results("model-mapping"), mixtures=1720)
    phones = rows.pivot_table("phone_accuracy_percent", "utterance", "system")
    assert (phones["model-mapping"] < phones["target-gmm"]).sum() == 2
    assert shown(lesson.mapping_view("Variance ratio", mixtures=1720))[2] == "fails"
    assert shown(lesson.mapping_view("Variance ratio", mixtures=3440))[2] == "holds"


def test_the_two_directions_differ():
    mcd = stored_results("model-mapping").pivot_table("mcd_db", ["system", "mixtures"], "direction")
    rise = mcd.loc[("model-mapping", 6880)] - mcd.loc[("model-mapping", 1720)]
    assert [rise["bdl-slt"], rise["slt-bdl"]] == pytest.approx([0.13, 0], abs=0.01)
    lead = mcd.loc[("target-gmm", 1720)] - mcd.loc[("mapping-own-variance", 1720)]
    assert lead["bdl-slt"] > 0 > lead["slt-bdl"]
