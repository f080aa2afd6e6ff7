"""Lessons 06 and 10, which draw on stored results and so need no recordings."""

import functools

import numpy as np
import pandas as pd

from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.intervals import estimate
from vclab.experiments import mapping_report, nmf_report
from vclab.experiments.claims import per_sentence, select
from vclab.experiments.reproduce import stored_results
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, choice, slider

_results = functools.cache(stored_results)
CONDITIONS: dict[str, dict[str, object]] = {
    **{f"white, {snr_db} dB": {"noise": "white", "snr_db": snr_db} for snr_db in (0, 10, 20)},
    **{noise: {"noise": noise} for noise in ("clean", "restaurant", "crowd", "street", "train")},
}


def pairs_view(scores: dict[str, pd.Series], label: str) -> Panel:
    """Two systems sentence by sentence, and the interval of the first minus the second."""
    (first_name, first), (second_name, second) = scores.items()
    differences = (first - second).dropna()
    if differences.empty:
        return Panel(None, "The experiment has no such rows. Try another setting.")
    found = estimate(differences)
    figure, (lines, gaps) = new_figure(1, 2, height=2.9, width_ratios=[1, 1.3])
    lines.plot([first, second], "o-", color=GREY, markersize=3, linewidth=0.8)
    lines.set_xticks([0, 1], [first_name, second_name])
    lines.set(title="One line a sentence", ylabel=label, xlim=(-0.4, 1.4))
    gaps.axhspan(found.low, found.high, color=ORANGE, alpha=0.35, label="95% interval of the mean")
    gaps.axhline(0, color="black", linewidth=0.8)
    gaps.plot(np.arange(1, len(differences) + 1), differences, "o", color=BLUE)
    gaps.set(title="Left minus right", xlabel="Sentence", ylabel=label)
    gaps.locator_params(axis="x", integer=True)
    figure.legend(loc="outside lower right")
    picture = Picture.of(figure, f"{first_name} against {second_name}, sentence by sentence.")
    return Panel(picture, f"Mean difference and its interval: {found:+.2f}")


def lips_view(condition: str = "white, 0 dB", beta: int = 1, split: str = "test") -> Panel:
    rows = select(_results("multimodal-nmf"), split=split, **CONDITIONS[condition])
    audio = per_sentence(rows, "mcd_db", system="audio-nmf")
    lips = per_sentence(rows, "mcd_db", system="multimodal-nmf", beta=beta)
    if lips.empty:
        return Panel(None, "The recorded noises were run with β = 1 and β = 5 only.")
    return pairs_view({"audio only": audio, f"lips, β = {beta}": lips}, "MCD (dB)")


def lips_widget() -> Explorer:
    return Explorer(
        lips_view,
        condition=choice("Noise", CONDITIONS),
        beta=slider("Lip weight β", range(1, 11), 1),
        split=choice("Sentences", ["test", "development"]),
    )


def figure_6_widget() -> Explorer:
    def view(split: str, frames: str) -> Panel:
        measure = "mcd_db" if frames == "the clean source" else "realigned_mcd_db"
        return Panel(nmf_report.figure_6(_results("multimodal-nmf"), split, measure))

    frames = choice("Aligned by", ["the clean source", "each output"])
    return Explorer(view, split=choice("Sentences", ["test", "development"]), frames=frames)


def mapping_view(
    measure: str = "Word errors (%)", against: str = "target-gmm", mixtures: int = 1720
) -> Panel:
    results = _results("model-mapping")
    column = next(name for name, label in mapping_report.MEASURES.items() if label == measure)
    other = select(
        results, system=against, **({"mixtures": mixtures} if against == "target-gmm" else {})
    )
    mapping = per_sentence(results, column, system="model-mapping", mixtures=mixtures)
    return pairs_view(
        {against: per_sentence(other, column), f"mapping, {mixtures:,}": mapping}, measure
    )


def mapping_widget() -> Explorer:
    return Explorer(
        mapping_view,
        measure=choice("Measure", mapping_report.MEASURES.values(), "Word errors (%)"),
        against=choice(
            "Against", ["target-gmm", "no-si-model", "no-shift", "no-smoothing", "no-conversion"]
        ),
        mixtures=slider("Mixtures", [430, 860, 1720, 3440, 6880, 13760], 1720),
    )


def direction_widget() -> Explorer:
    def view(direction: str) -> Panel:
        return Panel(
            mapping_report.size_figure(select(_results("model-mapping"), direction=direction))
        )

    return Explorer(view, direction=choice("Direction", ["bdl-slt", "slt-bdl"]))
