"""Lessons 06 and 10, which draw on stored results and so need no recordings."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd

from vclab.display.players import Html, players
from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.intervals import estimate
from vclab.experiments import mapping_report, nmf_report
from vclab.experiments.claims import Claim, per_sentence, select
from vclab.experiments.reproduce import stored_results, verdicts
from vclab.experiments.tables import heading
from vclab.speech.files.media import load_recording
from vclab.support.types import AnyPath
from vclab.teaching.panels import Panel, table
from vclab.teaching.widgets import Explorer, choice, slider

_results = functools.cache(stored_results)
SPEAKERS = ("s1", "s2", "s3", "s5")
CONDITIONS: dict[str, dict[str, object]] = {
    **{f"white, {snr_db} dB": {"noise": "white", "snr_db": snr_db} for snr_db in (0, 10, 20)},
    **{noise: {"noise": noise} for noise in ("clean", "restaurant", "crowd", "street", "train")},
}
RIVALS = {
    "audio only": "audio-nmf",
    "borrowed lips": "borrowed-lips",
    "reversed lips": "reversed-lips",
    "frozen lips": "frozen-lips",
    "the mean frame": "mean-frame",
}
READINGS = {"the unit's variance": "model-mapping", "each mixture's own": "mapping-own-variance"}


def in_words(frame: pd.DataFrame, decimals: int = 2) -> Html:
    """A table of results, with words for headings."""
    return table(frame.reset_index().rename(columns=heading), decimals)


def verdicts_view(paper: str, *groups: str) -> Html:
    """The stored verdicts of some groups."""
    rows = verdicts(paper, _results(paper))
    return table(rows[rows.Group.isin(groups)])


def run_view(paper: str, results: pd.DataFrame, folder: AnyPath) -> Html:
    """What a run of your own has found, and its sounds."""
    rows = verdicts(paper, results)
    tested = rows[rows["Ours, 95% interval"] != "this run leaves it out"]
    sounds = {path.stem: load_recording(path) for path in sorted(Path(folder).glob("audio/*.wav"))}
    return Html(table(tested).html + players(sounds).html)


def pairs_view(scores: dict[str, pd.Series], words: pd.Series | None = None) -> Panel:
    """Two systems sentence by sentence, and how much better the second is, as the verdicts say."""
    both = pd.DataFrame(scores).dropna()
    (first, second), measure = both.columns, next(iter(scores.values())).name
    if both.empty:
        return Panel(None, f"The experiment did not measure this for both {first} and {second}.")
    sign = 1 if measure in mapping_report.LOWER_IS_BETTER else -1
    gains = (sign * (both[first] - both[second])).rename(measure)
    weights = 1 if words is None else words[gains.index]
    found, label = estimate(gains, weights), heading(measure)

    figure, (lines, gaps) = new_figure(1, 2, height=2.9, width_ratios=[1, 1.3])
    lines.plot(both.T.to_numpy(), "o-", color=GREY, markersize=2, linewidth=0.6, alpha=0.6)
    lines.set_xticks([0, 1], [first, second])
    lines.set(title="One line a sentence", ylabel=label, xlim=(-0.4, 1.4))
    gaps.axhspan(found.low, found.high, color=ORANGE, alpha=0.5, label="95% interval of the mean")
    gaps.axhline(0, color="black", linewidth=0.8)
    gaps.plot(np.arange(1, len(gains) + 1), gains, "o", color=BLUE, markersize=3)
    gaps.set(title=f"Gain of {second}", xlabel="Sentence", ylabel=label.replace("%", "points"))
    gaps.locator_params(axis="x", integer=True)
    figure.legend(loc="outside lower right")
    picture = Picture.of(figure, f"{first} against {second}, sentence by sentence.")
    row = Claim("", "", gains).judged(weights)
    return Panel(picture, f"Mean gain: {row['Ours, 95% interval']}. Verdict: {row['Verdict']}.")


def lips_view(condition: str = "white, 0 dB", beta: float = 1) -> Panel:
    rows = select(_results("multimodal-nmf"), speaker="s1", **CONDITIONS[condition])
    with_lips = select(rows, system="multimodal-nmf")
    if beta not in set(with_lips.beta):
        betas = ", ".join(f"{one:g}" for one in with_lips.beta.unique())
        return Panel(None, f"In this condition, the experiment has β = {betas}.")
    audio = per_sentence(rows, "mcd_db", system="audio-nmf")
    lips = per_sentence(with_lips, "mcd_db", beta=beta)
    return pairs_view({"audio only": audio, f"lips, β = {beta:g}": lips})


def lips_widget() -> Explorer:
    betas = slider("Lip weight β", [0.25, 0.5, 1, 2, 5], 1)
    return Explorer(lips_view, condition=choice("Noise", CONDITIONS), beta=betas)


def figure_6_widget() -> Explorer:
    def view(speaker: str) -> Panel:
        rows = select(_results("multimodal-nmf"), speaker=speaker, noise="white", snr_db=0)
        beta, count = nmf_report.chosen_beta(rows), rows.utterance.nunique()
        return Panel(nmf_report.figure_6(rows), f"{count} sentences. The chosen β is {beta:g}.")

    return Explorer(view, speaker=choice("Speaker", SPEAKERS))


def control_view(against: str = "borrowed lips", sentences: int = 99) -> Panel:
    rows = select(_results("multimodal-nmf"), speaker="s1", noise="white", snr_db=0)
    rows = rows[rows.utterance.isin(rows.utterance.unique()[:sentences])]
    real = per_sentence(rows, "mcd_db", system="multimodal-nmf", beta=1)
    rival = per_sentence(rows, "mcd_db", system=RIVALS[against])
    return pairs_view({against: rival, "real lips": real})


def control_widget() -> Explorer:
    return Explorer(
        control_view,
        against=choice("Against", RIVALS, "borrowed lips"),
        sentences=slider("Sentences", [10, 20, 40, 99], 99),
    )


def mapping_view(
    measure: str = "Word errors (%)",
    against: str = "target-gmm",
    mixtures: int = 1720,
    reading: str = "the unit's variance",
) -> Panel:
    """Both systems have the same size, or else the difference would be partly one of size."""
    results = _results("model-mapping")
    column = next(name for name, label in mapping_report.MEASURES.items() if label == measure)
    rows = results[results.mixtures.isin([0, mixtures])]
    if against not in set(rows.system):
        return Panel(None, f"The experiment has no {against} with {mixtures:,} mixtures.")
    if against.startswith("no-") and against != "no-conversion" and reading != next(iter(READINGS)):
        return Panel(None, "The ablations were run with the unit's variance only.")
    other, own = (per_sentence(rows, column, system=one) for one in (against, READINGS[reading]))
    words = per_sentence(results, "words") if column == "wer_percent" else None
    return pairs_view({against: other, "mapping": own}, words)


def mapping_widget() -> Explorer:
    rivals = ["target-gmm", "no-si-model", "no-shift", "no-smoothing", "no-conversion"]
    return Explorer(
        mapping_view,
        measure=choice("Measure", mapping_report.MEASURES.values(), "MCD (dB)"),
        against=choice("Against", rivals),
        mixtures=slider("Mixtures of each", [1720, 3440], 1720),
        reading=choice("Eq. 14 divides by", READINGS),
    )


def direction_widget() -> Explorer:
    def view(direction: str) -> Panel:
        return Panel(
            mapping_report.size_figure(select(_results("model-mapping"), direction=direction))
        )

    return Explorer(view, direction=choice("Direction", ["bdl-slt", "slt-bdl"]))
