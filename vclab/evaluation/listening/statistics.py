"""Mean opinion scores. The listener is the unit: one person's many answers count as one mean.

Lesson 11.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from vclab.display.style import Picture, new_figure

# Each listener's mean over ten sentences, from Tables 1 to 4 of Li, Wu and Jiang (2010).
PUBLISHED = {
    "naturalness": {
        "target-only GMM": [2.9, 3.4, 2.6, 3.8, 3.2],
        "mapping, 1,720": [3.2, 4.1, 3.4, 4.3, 3.7],
        "mapping, 3,440": [4.1, 4.3, 3.6, 3.9, 4.1],
        "mapping, 6,880": [3.5, 4.3, 4.0, 4.2, 3.7],
        "mapping, 13,760": [2.8, 3.8, 3.4, 3.7, 3.6],
    },
    "similarity": {
        "target-only GMM": [2.9, 3.2, 2.3, 3.2, 2.0],
        "mapping, 1,720": [3.0, 3.1, 2.8, 3.3, 2.5],
        "mapping, 3,440": [3.2, 3.8, 3.2, 4.4, 3.7],
        "mapping, 6,880": [3.8, 3.7, 4.2, 4.0, 3.9],
        "mapping, 13,760": [3.3, 4.1, 3.1, 4.3, 3.3],
    },
}


def published_ratings() -> pd.DataFrame:
    """The mapping paper's five listeners: listener, question, system, score."""
    rows = [
        (f"listener {number}", question, system, score)
        for question, systems in PUBLISHED.items()
        for system, scores in systems.items()
        for number, score in enumerate(scores, start=1)
    ]
    return pd.DataFrame(rows, columns=["listener", "question", "system", "score"])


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
            rows.append(
                (question, first, second, len(gains), gains.mean(), half_interval(gains), p)
            )
    tests = pd.DataFrame(
        rows, columns=["question", "first", "second", "listeners", "gain", "margin", "p"]
    )
    return tests.assign(p_holm=tests.groupby("question").p.transform(_holm))


def _holm(p: pd.Series) -> pd.Series:
    rising = p.dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def opinion_figure(ratings: pd.DataFrame, confidence: float = 0.95) -> Picture:
    """Bars with intervals, like the NMF paper's Fig. 7."""
    scores = opinion_scores(ratings, confidence)
    questions, systems = (
        sorted(set(ratings[c]), key=[*ratings[c]].index) for c in ("question", "system")
    )
    figure, axes = new_figure(height=3.2)
    width, bars = 0.8 / len(systems), []
    for number, system in enumerate(systems):
        own = scores.xs(system, level="system").reindex(questions)
        places = np.arange(len(questions)) - 0.4 + (number + 0.5) * width
        bars.append(axes.bar(places, own["mean"] - 1, 0.9 * width, 1, yerr=own.margin, capsize=3))
    axes.set(ylim=(1, 5.2), yticks=range(1, 6), ylabel="Mean opinion score (1 bad, 5 excellent)")
    axes.set_xticks(range(len(questions)), questions, parse_math=False)
    figure.legend(
        bars, [system.replace("$", r"\$") for system in systems], loc="outside right center"
    )
    return Picture.of(
        figure, f"Mean opinion scores of each system, with {confidence:.0%} intervals."
    )
