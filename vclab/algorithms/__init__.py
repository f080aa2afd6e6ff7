"""Arrays in, arrays out. Time runs along the first axis: (frames, dimensions)."""

from vclab.algorithms import alignment, nmf

__all__ = ["alignment", "nmf"]
