"""The mapping paper's claims and tables, with measures standing in for listeners. Lesson 10."""

import pandas as pd

from vclab.display.style import BLUE, GREEN, ORANGE, Picture, new_figure
from vclab.experiments.claims import Claim, means, per_sentence, select
from vclab.experiments.tables import heading

MAPPING, TARGET_ONLY, OTHER_READING = "model-mapping", "target-gmm", "mapping-own-variance"
CURVES = {TARGET_ONLY: (ORANGE, "s--"), MAPPING: (BLUE, "o-"), OTHER_READING: (GREEN, "^:")}
ON_FEATURES = MCD, PHONES, JUMP, _ = "mcd_db", "phone_accuracy_percent", "jump_db", "variance_ratio"
WORDS = "wer_percent"
MEASURES = {name: heading(name) for name in (WORDS, "similarity", *ON_FEATURES, "f0_error_cents")}
NOTE = """The paper has only opinion scores, and these measures stand in for its listeners.
Word errors and similarity are taken on the sound, and the rest on features."""
LOWER_IS_BETTER = MCD, WORDS, JUMP, "f0_error_cents"


def claims(results: pd.DataFrame) -> dict[str, list[Claim]]:
    """Both directions share their sentences, so each sentence's two values are averaged first."""

    def claim(text: str, paper: str, measure: str, *better_and_worse: tuple[str, int]) -> Claim:
        a, b = (per_sentence(results, measure, system=s, mixtures=m) for s, m in better_and_worse)
        gains = b - a if measure in LOWER_IS_BETTER else a - b
        return Claim(f"{text}. {heading(measure).replace('%', 'points')}", paper, gains)

    def main(system: str) -> list[Claim]:
        grown = (system, 6880), (system, 1720)
        return [
            claim("Mapping is more natural", "3.2 → 3.7", WORDS, (system, size), old),
            claim("Mapping is more similar", "2.7 → 2.9", "similarity", (system, size), old),
            claim("Mapping is more similar", "2.7 → 2.9", MCD, (system, size), old),
            claim("6,880 are more similar than 1,720", "2.9 → 3.9", MCD, *grown),
        ]

    size = _base_size(results)
    new, old = (MAPPING, size), (TARGET_ONLY, size)
    small, preset, large, largest = ((MAPPING, n) for n in (1720, 3440, 6880, 13760))
    details = [
        claim("Mapping recognises better", "", PHONES, new, old),
        claim("Mapping is smoother", "", JUMP, new, old),
        claim("Mapping is more similar with 3,440 each", "", MCD, preset, (TARGET_ONLY, 3440)),
        claim("3,440 are more natural than 1,720", "3.7 → 4.0", WORDS, preset, small),
        claim("6,880 are more similar than 1,720", "2.9 → 3.9", "similarity", large, small),
        claim("6,880 are less flat than 1,720", "", "variance_ratio", large, small),
        claim("13,760 are less natural than 6,880", "3.9 → 3.5", WORDS, large, largest),
        claim("13,760 are less similar than 6,880", "3.9 → 3.6", MCD, large, largest),
        claim("The target-only GMM over-fits at 3,440", "", PHONES, old, (TARGET_ONLY, 3440)),
    ]
    ablations = [
        claim(f"The {part} helps", "", measure, new, (f"no-{part.lower().replace(' ', '-')}", size))
        for part in ("SI model", "shift", "smoothing")
        for measure in (MCD, WORDS)
    ]
    readings = {"Main": main(MAPPING), "Other Eq. 14": main(OTHER_READING)}
    return readings | {"Detail": details, "Ablation": ablations}


def size_figure(results: pd.DataFrame) -> Picture:
    """The measures on features against the number of mixtures asked for."""
    figure, grid = new_figure(1, len(ON_FEATURES), height=3)
    sizes = sorted({*results.mixtures} - {0})
    for axes, measure in zip(grid, ON_FEATURES, strict=True):
        for system, (colour, line) in CURVES.items():
            curve = means(select(results, system=system), "mixtures", measure).sort_index()
            axes.semilogx(curve, line, color=colour, markersize=4, label=system)
        axes.set(xlabel="Mixtures asked for", ylabel=heading(measure))
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes], fontsize=8)
        axes.minorticks_off()
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return Picture.of(figure, "Four measures against the number of mixtures, for three systems.")


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Means over both directions."""
    at_base = results[results.mixtures.isin([0, _base_size(results)])]
    sweeps, sizes = results[results.system.isin(CURVES)], ["system", "mixtures"]
    return {
        "tables-1-and-2": means(at_base, "system", "mixtures_trained", *MEASURES),
        "tables-3-and-4": means(sweeps, sizes, "mixtures_trained", *ON_FEATURES).sort_index(),
    }


def _base_size(results: pd.DataFrame) -> int:
    """The size at which the two systems are compared: the one that a run begins with."""
    return results.mixtures.iloc[0] if OTHER_READING in set(results.system) else 1720


FIGURES = {"sizes": size_figure}
TITLES = ("The systems at equal size", "More mixtures")
