"""The mapping paper's claims and tables, with measures standing in for listeners. Lesson 10."""

from collections.abc import Iterator

import pandas as pd

from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.experiments.claims import Claim, per_sentence, select

MAPPING, TARGET_ONLY = "model-mapping", "target-gmm"
MEASURES = {
    "mcd_db": "MCD (dB)",
    "wer_percent": "Word errors (%)",
    "phone_accuracy_percent": "Right phones (%)",
    "jump_db": "Jump per frame (dB)",
    "variance_ratio": "Variance ratio",
    "f0_error_cents": "F0 error (cents)",
}


def claims(results: pd.DataFrame) -> Iterator[Claim]:
    """Both directions share their sentences, so each sentence's two values are averaged first."""

    def excess(measure: str, first: tuple[str, int], second: tuple[str, int]) -> pd.Series:
        one, other = (
            per_sentence(results, measure, system=s, mixtures=m) for s, m in (first, second)
        )
        return one - other

    old, new = (TARGET_ONLY, 1720), (MAPPING, 1720)
    doubled, large, largest = ((MAPPING, size) for size in (3440, 6880, 13760))
    yield Claim(
        "Mapping is more natural: fewer word errors (points)",
        "3.2 → 3.7",
        excess("wer_percent", old, new),
    )
    yield Claim("Mapping is smoother: smaller jumps (dB)", "", excess("jump_db", old, new))
    yield Claim(
        "Mapping recognises better: more right phones (points)",
        "",
        excess("phone_accuracy_percent", new, old),
    )
    yield Claim("Mapping is more similar: lower MCD (dB)", "2.7 → 2.9", excess("mcd_db", old, new))
    yield Claim(
        "3,440 SD mixtures are more natural than 1,720 (points)",
        "3.7 → 4.0",
        excess("wer_percent", new, doubled),
    )
    yield Claim(
        "6,880 are more similar than 1,720: lower MCD (dB)",
        "2.9 → 3.9",
        excess("mcd_db", new, large),
    )
    yield Claim(
        "6,880 are less flat than 1,720: variance ratio", "", excess("variance_ratio", large, new)
    )
    yield Claim(
        "13,760 are less natural than 6,880 (points)",
        "3.9 → 3.5",
        excess("wer_percent", largest, large),
    )
    yield Claim(
        "13,760 are less similar than 6,880: higher MCD (dB)",
        "3.9 → 3.6",
        excess("mcd_db", largest, large),
    )
    overgrown = TARGET_ONLY, 13760
    yield Claim(
        "The target-only GMM over-fits: fewer right phones at 13,760 (points)",
        "",
        excess("phone_accuracy_percent", old, overgrown),
    )
    for part, name in (("si-model", "SI model"), ("shift", "shift"), ("smoothing", "smoothing")):
        without = f"no-{part}", 1720
        yield Claim(
            f"The {name} saves word errors (points)", "", excess("wer_percent", without, new)
        )
        yield Claim(f"The {name} lowers MCD (dB)", "", excess("mcd_db", without, new))


def figures(results: pd.DataFrame) -> dict[str, Picture]:
    """The figures of the report, by file stem."""
    return {"sizes": size_figure(results)}


def size_figure(results: pd.DataFrame) -> Picture:
    """Every measure against the number of mixtures asked for."""
    figure, grid = new_figure(2, 3, height=5.2)
    for axes, (measure, label) in zip(grid.flat, MEASURES.items(), strict=True):
        if measure not in results:
            axes.set_axis_off()
            continue
        for system, colour, line in ((TARGET_ONLY, ORANGE, "s--"), (MAPPING, BLUE, "o-")):
            curve = select(results, system=system).groupby("mixtures")[measure].mean()
            axes.semilogx(curve, line, color=colour, markersize=4, label=system)
        if measure in ("mcd_db", "wer_percent"):
            unconverted = select(results, system="no-conversion")[measure].mean()
            axes.axhline(unconverted, color=GREY, linestyle=":", label="no conversion")
        axes.set(xlabel="Target mixtures asked for", ylabel=label)
        axes.set_xticks([430, 1720, 6880], ["430", "1,720", "6,880"])
        axes.minorticks_off()
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return Picture.of(figure, "Six measures against the number of mixtures, for both systems.")


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Means over the test sentences of both directions."""
    measures = ["mixtures_trained", *(measure for measure in MEASURES if measure in results)]
    sweeps = results[results.system.isin([TARGET_ONLY, MAPPING])]
    return {
        "tables-1-and-2": results[results.mixtures.isin([0, 1720])]
        .groupby("system", sort=False)[measures]
        .mean(),
        "tables-3-and-4": sweeps.groupby(["system", "mixtures"])[measures].mean(),
    }
