"""Non-negative matrix factorisation. Read `update` first: the other files only make it fast."""

lazy from vclab.algorithms.nmf.update import (
    TINY,
    Activity,
    Solver,
    estimate_activity,
    kl_cost,
    unit_sum,
    update_activity,
    update_dictionary,
)

__all__ = [
    "TINY",
    "Activity",
    "Solver",
    "estimate_activity",
    "kl_cost",
    "unit_sum",
    "update_activity",
    "update_dictionary",
]
