"""The reproductions of the two papers, and the one runner that they share."""

lazy from vclab.experiments import mapping_report, nmf_report
lazy from vclab.experiments.bench import compare
lazy from vclab.experiments.claims import per_sentence, select
lazy from vclab.experiments.comparison import Comparison
lazy from vclab.experiments.reproduce import stored_results, verdicts

__all__ = [
    "Comparison",
    "compare",
    "mapping_report",
    "nmf_report",
    "per_sentence",
    "select",
    "stored_results",
    "verdicts",
]
