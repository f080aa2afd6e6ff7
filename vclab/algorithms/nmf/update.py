"""Non-negative matrix factorisation: frames ≈ activity @ dictionary. Lesson 02.

The NMF paper writes the transpose, X ≈ WH, with time along the second axis.
"""

from typing import Literal, get_args

import numpy as np
from scipy import sparse

from vclab.support.errors import VclabError
from vclab.support.types import Array
lazy from vclab.algorithms.nmf.active_set import solve

type Activity = Array | sparse.csr_array
Solver = Literal["active-set", "one-pass", "multiplicative"]

TINY = 1e-20  # keeps 0 / 0 at 0


def kl_cost(
    frames: Array, dictionary: Array, activity: Activity, sparsity: float | Array = 0.0
) -> Array:
    """Each frame's Kullback–Leibler divergence plus its penalty (Eq. 3), (L,). Lesson 02."""
    activity = activity.astype(np.float64)
    model = activity @ dictionary + TINY
    divergence = frames * np.log((frames + TINY) / model) - frames + model
    return divergence.sum(axis=1) + activity @ np.broadcast_to(sparsity, len(dictionary))


def update_activity(
    frames: Array, dictionary: Array, activity: Array, sparsity: float | Array = 0.0
) -> Array:
    """One multiplicative update (Eqs. 4–6), (L, J). It never raises `kl_cost`. Lesson 02."""
    ratio = frames / (activity @ dictionary + TINY)
    return activity * (ratio @ dictionary.T) / (dictionary.sum(axis=1) + sparsity + TINY)


def update_dictionary(frames: Array, dictionary: Array, activity: Array) -> Array:
    """The same update for the dictionary, (J, D): transposing swaps the two roles. Lesson 02."""
    return update_activity(frames.T, activity.T, dictionary.T).T


def unit_sum(frames: Array) -> Array:
    """Scale each row of (L, D) to sum to one. A row of zeros stays as it is. Lesson 02."""
    return frames / (frames.sum(axis=1, keepdims=True) + TINY)


def estimate_activity(
    frames: Array,
    dictionary: Array,
    sparsity: float | Array = 0.1,
    *,
    solver: Solver = "active-set",
    iterations: int = 300,
) -> Activity:
    """How much of each exemplar is in each frame: the minimiser of `kl_cost`. Lessons 02 and 05.

    Frames are (L, D), the dictionary is (J, D), and sparsity is the paper's λ, a number or (J,).
    The default solver reaches the optimum and returns a scipy-sparse (L, J) array. "one-pass"
    stops it once each exemplar has been looked at, which on speech is nearly as good. The paper's
    multiplicative solver stops after `iterations` and returns a dense array.

    >>> estimate_activity([[2, 6]], [[1, 0], [0, 2]], sparsity=0).toarray().round(2).tolist()
    [[2.0, 3.0]]
    """
    frames, dictionary = _checked(frames, "frames"), _checked(dictionary, "dictionary")
    if frames.shape[1] != dictionary.shape[1]:
        raise VclabError(
            f"Frames {frames.shape} and dictionary {dictionary.shape} must have equally long "
            "rows: one frame or exemplar a row."
        )
    if np.shape(sparsity) not in ((), (len(dictionary),)):
        raise VclabError(f"The sparsity must be a number, or {len(dictionary)} numbers.")
    sparsity = _checked(np.broadcast_to(sparsity, (1, len(dictionary))), "sparsity")[0]

    if solver in ("active-set", "one-pass"):
        return solve(frames, dictionary, sparsity, to_optimum=solver == "active-set")
    if solver != "multiplicative":
        raise VclabError(
            f"There is no solver {solver!r}. Choose from {', '.join(get_args(Solver))}."
        )
    activity = np.ones((len(frames), len(dictionary)), np.float32)
    for _ in range(iterations):
        activity = update_activity(frames, dictionary, activity, sparsity)
        activity[activity < TINY] = 0  # denormal floats would slow every later product
    return activity


def _checked(values: Array, name: str) -> Array:
    values = np.ascontiguousarray(values, dtype=np.float32)
    if values.ndim != 2 or values.size == 0:
        raise VclabError(f"The {name} must be a table with at least one row, not {values.shape}.")
    if not (values.min() >= 0 and values.max() < np.inf):
        raise VclabError(f"The {name} must be finite and non-negative.")
    return values
