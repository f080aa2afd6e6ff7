"""Five-point listening tests: designing one, giving it, and analysing the answers. Lesson 11."""

lazy from vclab.evaluation.listening.design import (
    ListeningTest,
    Sentence,
    anchor,
    design_test,
    level_matched,
    read_sentences,
)
lazy from vclab.evaluation.listening.merging import merge_answers
lazy from vclab.evaluation.listening.statistics import (
    opinion_figure,
    opinion_scores,
    paired_tests,
    published_ratings,
)

__all__ = [
    "ListeningTest",
    "Sentence",
    "anchor",
    "design_test",
    "level_matched",
    "merge_answers",
    "opinion_figure",
    "opinion_scores",
    "paired_tests",
    "published_ratings",
    "read_sentences",
]
