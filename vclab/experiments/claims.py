"""A paper's claims, each judged by a rule and not by eye. Lesson 06."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from vclab.evaluation.intervals import estimate

LEAST_SENTENCES = 8  # fewer say too little about their own spread
NEEDS = dict.fromkeys(["wer_percent", "similarity"], "the judges")
NEEDS |= dict.fromkeys(["phone_accuracy_percent", "vowel_mcdr", "consonant_mcdr"], "transcripts")


@dataclass(frozen=True)
class Claim:
    """`differences` has one value per sentence, and is positive where the claim is right."""

    text: str
    paper: str  # the paper's own number, where it gives one
    differences: pd.Series
    expects_none: bool = False  # the claim is that there is no difference

    def judged(self, weights: Any = 1, if_missing: str = "") -> dict[str, str]:
        """Its row of the table. Where the data cannot test it, the row says why."""
        found, count = estimate(self.differences, weights), self.differences.count()
        ours = f"{found:+.{3 if self.differences.name == 'similarity' else 2}f}, n = {count}"
        if count == 0:
            ours, verdict = if_missing, "not run"
        elif not self.differences.any():
            ours, verdict = "both sides are the same system here", "not testable"
        elif count < LEAST_SENTENCES:
            ours, verdict = f"{ours} of the {LEAST_SENTENCES} needed", "too few"
        elif found.low <= 0 <= found.high:
            verdict = "holds" if self.expects_none else "not shown"
        else:
            verdict = "holds" if found.low > 0 and not self.expects_none else "fails"
        row = {"Claim": self.text, "Paper": self.paper}
        return row | {"Ours, 95% interval": ours, "Verdict": verdict}


def verdict_table(groups: Mapping[str, list[Claim]], results: pd.DataFrame) -> pd.DataFrame:
    """One row for each claim. Word errors are pooled: a sentence weighs as much as its words."""

    def judged(claim: Claim) -> dict[str, str]:
        measure, why = claim.differences.name, "this run leaves it out"
        if "lips" in claim.text.lower() and "multimodal-nmf" not in set(results.system):
            why = "needs video of the source's face"
        elif measure in NEEDS and measure not in results:
            why = f"needs {NEEDS[measure]}"
        words = per_sentence(results, "words").reindex(claim.differences.index)
        return claim.judged(words if measure == "wer_percent" else 1, why)

    return pd.DataFrame({"Group": name} | judged(one) for name in groups for one in groups[name])


def select(results: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The rows that have the wanted value in each named column."""
    for column, value in wanted.items():
        results = results[results[column] == value]
    return results


def per_sentence(results: pd.DataFrame, measure: str, **wanted: Any) -> pd.Series:
    """A measure's mean for each sentence, so that two of these subtract pair by pair."""
    rows = select(results, **wanted).reindex(columns=["utterance", measure])
    return rows.groupby("utterance")[measure].mean()


def means(rows: pd.DataFrame, by: str | list[str], *measures: str) -> pd.DataFrame:
    """Each group's mean of those measures that were taken, with word errors pooled."""
    table = rows.groupby(by, sort=False)[[one for one in measures if one in rows]].mean()
    if "wer_percent" in table:
        groups = rows.assign(errors=rows.wer_percent * rows.words).groupby(by)
        table["wer_percent"] = groups.errors.mean() / groups.words.mean()
    return table
