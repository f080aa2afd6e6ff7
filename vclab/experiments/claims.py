"""A paper's claims, each judged by a rule and not by eye. Lesson 06."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from vclab.evaluation.intervals import estimate

LEAST_SENTENCES = 8  # with fewer, a bootstrap interval is far too narrow


@dataclass(frozen=True)
class Claim:
    """`differences` has one value per sentence, and is positive where the claim is right."""

    text: str
    paper: str  # the paper's own number, where it gives one
    differences: pd.Series
    expects_none: bool = False  # the claim is that there is no difference

    def judged(self) -> dict[str, str]:
        row = {"Claim": self.text, "Paper": self.paper}
        if len(values := self.differences.dropna()) < LEAST_SENTENCES:
            ours, verdict = (f"{values.mean():+.2f}", "too few") if len(values) else ("", "not run")
            return row | {"Ours, 95% interval": ours, "Verdict": verdict}
        found = estimate(values)
        if self.expects_none:
            verdict = "holds" if found.low <= 0 <= found.high else "fails"
        else:
            verdict = "holds" if found.low > 0 else "fails" if found.high <= 0 else "not shown"
        return row | {"Ours, 95% interval": f"{found:+.2f}", "Verdict": verdict}


def verdict_table(claims: Iterable[Claim]) -> pd.DataFrame:
    """One row for each claim."""
    return pd.DataFrame([claim.judged() for claim in claims])


def select(results: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows that have the wanted value in each named column."""
    for column, value in wanted.items():
        results = results[results[column] == value]
    return results


def per_sentence(results: pd.DataFrame, measure: str, **wanted: Any) -> pd.Series:
    """A measure's mean for each sentence, so that two of these subtract pair by pair."""
    if measure not in results:
        return pd.Series(dtype=float)
    return select(results, **wanted).groupby("utterance")[measure].mean()


def markdown(table: pd.DataFrame) -> str:
    """A table as Markdown, without its index."""
    rows = [table.columns, ["---"] * len(table.columns), *table.to_numpy()]
    return "\n".join(
        "| " + " | ".join(re.sub(r"([|<\\])", r"\\\1", str(cell)) for cell in row) + " |"
        for row in rows
    )
