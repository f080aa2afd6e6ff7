"""Having numba compile while the user waits for something else. It keeps the result on disk."""

import numpy as np

from vclab.algorithms.alignment import align
from vclab.algorithms.nmf import estimate_activity
from vclab.speech.settings import Analysis


def warm_up(solver: str = "", vocoder: str = "", **_: object) -> None:
    """Compile what a model with these settings will convert with."""
    if solver == "active-set":
        estimate_activity(np.ones((2, 2)), np.eye(2))
    if vocoder in ("mlsa", "differential"):
        from vclab.speech.mlsa import mlsa_filter  # numba is slow to import

        mlsa_filter(np.zeros(80), np.zeros((1, 25)), Analysis())


if __name__ == "__main__":
    warm_up("active-set", "mlsa")
    align(np.eye(2), np.eye(2))
