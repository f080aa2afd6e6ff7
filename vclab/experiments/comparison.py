"""The result of `vclab.compare`: scores, their intervals, and the ways to show them. Lesson 14."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from vclab.display.players import players
from vclab.display.style import BLUE, GREY, Picture, new_figure
from vclab.evaluation.distortion import RECIPE
from vclab.evaluation.intervals import Estimate, estimate
from vclab.evaluation.judges import JUDGES
from vclab.evaluation.listening.design import ListeningTest, Sentence, design_test
from vclab.experiments.entrants import TARGET, UNCONVERTED
from vclab.experiments.tables import as_csv, markdown
from vclab.speech.files.media import load_recording
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.files import write_file

MEASURES = {  # column → heading and decimals
    "mcd_db": ("MCD (dB)", 2),
    "pitch_error_cents": ("Pitch error (cents)", 0),
    "voicing_errors_percent": ("Voicing errors (%)", 1),
    "word_errors_percent": ("Word errors (%)", 1),
    "similarity": ("Similarity", 3),
    "naturalness": ("Predicted naturalness", 2),
}
POSSIBLE = {
    "voicing_errors_percent": (0, 100),
    "word_errors_percent": (0, 100),
    "similarity": (-1, 1),
    "naturalness": (1, 5),
}
SOUND = ["pair", "sentence", "condition"]  # with the system, these name one WAV file
CAPTIONED = ("mcd_db", "word_errors_percent", "similarity", "naturalness")
PLAYED = 2  # sentences on the page, for each condition
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="vclab {0}">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>vclab {0}</title>
<style>body {{font: 15px/1.5 sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em}}
th, td {{text-align: left; padding: 2px 18px 2px 0}}</style></head><body>{1}</body></html>
"""


@dataclass(frozen=True, repr=False)
class Comparison:
    """A notebook shows its report."""

    scores: pd.DataFrame  # a row for each system, sentence and condition
    folder: Path
    remarks: list[str]

    def estimate(
        self,
        system: str,
        measure: str = "mcd_db",
        *,
        minus: str | None = None,
        condition: str | None = None,
    ) -> Estimate:
        """A mean with its 95% interval, or with `minus`, that of the paired difference.

        Word errors are pooled. The unit is the sentence, or with several speaker pairs, the pair.
        """
        known = [*self.scores.system.unique()]
        for label in {system, minus or system} - set(known):
            raise VclabError(f"There are no scores of {label!r}, only of {', '.join(known)}.")
        if measure not in self.scores:
            raise VclabError(
                f"There is no measure {measure!r}. Choose from {', '.join(self._measures)}."
            )
        rows = self.scores[self.scores.condition == condition] if condition else self.scores
        rows = rows.set_index(SOUND)
        own = rows[rows.system == system]
        values = (own[measure] - (rows[rows.system == minus][measure] if minus else 0)).dropna()
        weights = own.words[values.index] if measure == "word_errors_percent" else values * 0 + 1
        unit = "pair" if self.scores.pair.nunique() > 1 else "sentence"
        totals = weights.groupby(unit).sum()
        means = (values * weights).groupby(unit).sum() / totals
        found = estimate(means, totals if measure == "word_errors_percent" else 1)
        # Two pairs give a very wide interval. Without its impossible part, it covers just as often.
        return found if minus else Estimate(*np.clip(found, *POSSIBLE.get(measure, (0, None))))

    def table(self, minus: str | None = None) -> pd.DataFrame:
        """Every mean and interval as text, or every system's difference from `minus`."""
        rows, sign = [], "+" if minus else ""
        counts = self.scores.value_counts(["condition", "system"])
        for condition, system in self._groups():
            row = {"Condition": condition, "System": system, "Sentences": counts[condition, system]}
            for measure, (heading, decimals) in self._measures.items():
                found = self.estimate(system, measure, minus=minus, condition=condition)
                row[heading] = f"{found:{sign}.{decimals}f}"
            rows += [row] if system != minus else []
        table = pd.DataFrame(rows)
        return table if self.scores.condition.nunique() > 1 else table.drop(columns="Condition")

    def figure(self) -> Picture:
        """The table's means and intervals, one panel a measure."""
        groups, measures = self._groups(), self._measures
        height = 1 + 0.26 * len(groups)
        figure, grid = new_figure(1, len(measures), height=height, sharey=True, squeeze=False)
        for axes, (measure, (heading, _)) in zip(grid.flat, measures.items(), strict=True):
            for place, (condition, system) in enumerate(groups):
                mean, low, high = self.estimate(system, measure, condition=condition)
                colour = GREY if system in (UNCONVERTED, TARGET) else BLUE
                axes.plot([low, high], [-place, -place], color=colour)
                axes.plot(mean, -place, "o", color=colour, markersize=4)
            axes.set_xlabel(heading.replace(" ", "\n", 1))
        labels = [f"{system}, {condition}".removesuffix(", clean") for condition, system in groups]
        grid[0, 0].set_yticks(range(0, -len(groups), -1), labels, parse_math=False)
        return Picture.of(figure, "Each system's mean and 95% interval, for each measure.")

    def sound(self, system: str, number: int = 0, condition: str | None = None) -> Recording:
        """A system's WAV file of the nth held-out sentence."""
        rows = self._heard_in(condition)
        return load_recording(self.folder / rows[rows.system == system].audio.iloc[number])

    def listening_test(
        self,
        sentences: int = 10,
        questions: Sequence[str] = ("naturalness", "similarity"),
        condition: str | None = None,
    ) -> ListeningTest:
        """A blind test of one condition's sounds. Lesson 11 says how to give it."""
        if self.scores.pair.nunique() > 1:
            raise VclabError("A listening test has one target voice. Compare one pair for it.")
        paths = (
            self._heard_in(condition).pivot(index=SOUND, columns="system", values="audio").dropna()
        )
        trials = []
        for _, row in paths.head(sentences).iterrows():
            sounds = {system: load_recording(self.folder / path) for system, path in row.items()}
            trials.append(Sentence(sounds.pop(UNCONVERTED), sounds.pop(TARGET), sounds))
        return design_test(trials, questions)

    def _heard_in(self, condition: str | None) -> pd.DataFrame:
        known = self.scores.condition.unique()
        if condition and condition not in known:
            raise VclabError(f"There is no condition {condition!r}, only {', '.join(known)}.")
        return self.scores[self.scores.condition == (condition or known[0])]

    @property
    def failures(self) -> list[str]:
        """Which systems failed, and why."""
        return [remark for remark in self.remarks if remark.startswith("Failed: ")]

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the numbers."""
        unit = "speaker pairs" if self.scores.pair.nunique() > 1 else "sentences"
        notes = [
            f"All is measured on the WAV files. {RECIPE}. Brackets hold 95% intervals over {unit}."
        ]
        notes.append("Lower MCD and errors are better. The target has no distance from itself.")
        if "similarity" in self.scores:
            notes.append(f"The judges are models, not listeners: {JUDGES}.")
        if "recognised" in set(self.scores.get("transcript", ())):
            notes.append(
                "With no transcript, the recogniser's reading of the clean source stands in."
            )
        return [*self.remarks, *notes]

    def write(self) -> None:
        """scores.csv, the table as Markdown and LaTeX, and the page."""
        texts = {
            "scores.csv": as_csv(self.scores, digits=6),
            "table.md": "\n\n".join([markdown(self.table()), *self.notes]) + "\n",
            "table.tex": self.table().to_latex(index=False, escape=True),
            "report.html": PAGE.format("compare", f"<h1>Comparison</h1>{self._repr_html_()}"),
        }
        for name, text in texts.items():
            write_file(self.folder / name, text, overwrite=True)

    def __repr__(self) -> str:
        return "\n".join([self.table().to_string(index=False), *self.notes])

    def _repr_html_(self) -> str:
        parts = [_html(self.table()), *(f"<p>{html.escape(note)}</p>" for note in self.notes)]
        parts.append(self.figure().html)
        rivals = [one for one in self.scores.system.unique() if one not in (UNCONVERTED, TARGET)]
        if len(rivals) > 1:
            heading = f"<h3>Each system minus {html.escape(rivals[0])}, paired</h3>"
            parts += [heading, _html(self.table(rivals[0]))]
        parts.append(f"<h2>The first {PLAYED} sentences</h2><p>All are in the folder audio.</p>")
        for _, here in self.scores.groupby("condition", sort=False):
            for key, rows in islice(here.groupby(SOUND, sort=False), PLAYED):
                parts += [f"<h3>{html.escape(', '.join(key))}</h3>", self._players(rows)]
        return "\n".join(parts)

    def _players(self, rows: pd.DataFrame) -> str:
        """Each system's sound of one sentence, under that very sound's scores."""
        sounds = {}
        for _, row in rows.iterrows():
            shown = [(row[name], *how) for name, how in self._measures.items() if name in CAPTIONED]
            scores = [f"{heading} {x:.{digits}f}" for x, heading, digits in shown if pd.notna(x)]
            sounds[" · ".join([row.system, *scores])] = load_recording(self.folder / row.audio)
        return players(sounds).html

    @property
    def _measures(self) -> dict[str, tuple[str, int]]:
        return {name: shown for name, shown in MEASURES.items() if name in self.scores}

    def _groups(self) -> list[tuple[str, str]]:
        """Each condition and system, with a condition's systems together."""
        order = [*self.scores.condition.unique()]
        groups = dict.fromkeys(zip(self.scores.condition, self.scores.system, strict=True))
        return sorted(groups, key=lambda group: order.index(group[0]))


def _html(table: pd.DataFrame) -> str:
    rows = table.to_html(index=False, border=0, justify="left")
    return f'<div style="overflow-x:auto">{rows}</div>'
