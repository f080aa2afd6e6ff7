"""Arrays in, arrays out. Time runs along the first axis: (frames, dimensions)."""

lazy from vclab.algorithms import alignment, em, gmm, mlpg, nmf, regression
lazy from vclab.algorithms.alignment import align, stack_neighbours
lazy from vclab.algorithms.em import fit_mixture, maximise
lazy from vclab.algorithms.gmm import Mixture
lazy from vclab.algorithms.mlpg import generate, with_deltas
lazy from vclab.algorithms.neighbours import nearest
lazy from vclab.algorithms.nmf import (
    estimate_activity,
    kl_cost,
    unit_sum,
    update_activity,
    update_dictionary,
)
lazy from vclab.algorithms.regression import Regression

__all__ = [
    "Mixture",
    "Regression",
    "align",
    "alignment",
    "em",
    "estimate_activity",
    "fit_mixture",
    "generate",
    "gmm",
    "kl_cost",
    "maximise",
    "mlpg",
    "nearest",
    "nmf",
    "regression",
    "stack_neighbours",
    "unit_sum",
    "update_activity",
    "update_dictionary",
    "with_deltas",
]
