"""Mean opinion scores. The listener is the unit: one person's many answers count as one mean.

Lesson 11.
"""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from vclab.display.style import Picture, new_figure


def published_ratings() -> pd.DataFrame:
    """The mapping paper's five listeners: listener, question, system, score."""
    table = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#")
    ratings = table.set_index(["question", "system"]).rename_axis(columns="listener").stack()
    return ratings.reset_index(name="score")[["listener", "question", "system", "score"]]


def half_interval(values: pd.Series, confidence: float = 0.95) -> float:
    """Half the width of Student's interval for the mean. NaN for a single value."""
    return stats.t.ppf((1 + confidence) / 2, len(values) - 1) * values.sem()


def opinion_scores(ratings: pd.DataFrame, confidence: float = 0.95) -> pd.DataFrame:
    """For each question and system: the listeners, their mean score, and ± its interval."""
    means = ratings.groupby(["question", "system", "listener"], sort=False).score.mean()
    return means.groupby(["question", "system"], sort=False).agg(
        listeners="size", mean="mean", margin=lambda scores: half_interval(scores, confidence)
    )


def paired_tests(ratings: pd.DataFrame) -> pd.DataFrame:
    """Every two systems, by a paired t-test over the listeners who rated both.

    `p_holm` is corrected, by Holm's method, for the number of pairs within a question.
    """
    rows = []
    for question, answers in ratings.groupby("question", sort=False):
        means = answers.pivot_table("score", "listener", "system", sort=False)
        for first, second in combinations(means.columns, 2):
            gains = (means[second] - means[first]).dropna()
            # When all listeners agree exactly, there is no spread to test against.
            p = stats.ttest_1samp(gains, 0).pvalue if gains.std() > 1e-9 else np.nan
            margin = half_interval(gains)
            rows.append((question, first, second, len(gains), gains.mean(), margin, p))
    columns = ["question", "first", "second", "listeners", "gain", "margin", "p"]
    tests = pd.DataFrame(rows, columns=columns)
    return tests.assign(p_holm=tests.groupby("question").p.transform(_holm))


def _holm(p: pd.Series) -> pd.Series:
    rising = p.sort_values()  # a pair with no p-value comes last, and counts as a comparison
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def opinion_figure(ratings: pd.DataFrame, confidence: float = 0.95) -> Picture:
    """Bars with intervals, like the NMF paper's Fig. 7."""
    scores = opinion_scores(ratings, confidence)
    questions, systems = ratings.question.unique(), ratings.system.unique()
    figure, axes = new_figure(height=3.2)
    width, bars = 0.8 / len(systems), []
    for number, system in enumerate(systems):
        own = scores.xs(system, level="system").reindex(questions)
        places = np.arange(len(questions)) - 0.4 + (number + 0.5) * width
        bars.append(axes.bar(places, own["mean"] - 1, 0.9 * width, 1, yerr=own.margin, capsize=3))
    axes.set(ylim=(1, 5.2), yticks=range(1, 6), ylabel="Mean opinion score (1 bad, 5 excellent)")
    axes.set_xticks(range(len(questions)), questions, parse_math=False)
    labels = [str(system).replace("$", r"\$") for system in systems]
    figure.legend(bars, labels, loc="outside right center")
    return Picture.of(figure, f"Each system's mean opinion score, with {confidence:.0%} intervals.")
