"""Arrays in, arrays out. Time runs along the first axis: (frames, dimensions)."""

from vclab.algorithms import alignment, em, gmm, mlpg, nmf, regression

__all__ = ["alignment", "em", "gmm", "mlpg", "nmf", "regression"]
