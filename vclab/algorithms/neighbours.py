"""Nearest neighbours by cosine. Lesson 12."""

import numpy as np
from scipy import sparse

from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

GROUP = 32  # keys


def unit_length(rows: Array) -> Array:
    """Scale each row of (L, D) to length one."""
    rows = rows.astype(np.float32)
    rows /= np.sqrt(np.einsum("ld,ld->l", rows, rows))[:, None] + 1e-12
    return rows


def nearest(
    queries: Array, keys: Array, count: int, *, step: int = 1, are_unit: bool = False
) -> sparse.csr_array:
    """Equal weights on each query's `count` nearest keys: (L, D) and (J, D) → (L, J).

    With a `step`, that many queries in a row share one search, for their mean.

    >>> nearest(np.array([[1.0, 0.1]]), np.array([[0, 1], [5, 0], [1, 1]]), 2).toarray().tolist()
    [[0.0, 0.5, 0.5]]
    """
    keys, count = keys if are_unit else unit_length(keys), int(np.clip(count, 1, len(keys)))
    sums = np.add.reduceat(queries, np.arange(0, len(queries), step))

    def search(part: slice) -> Array:
        return _largest(sums[part].astype(np.float32) @ keys.T, count)

    found = np.vstack(map_threads(search, chunks(len(sums), 80)))
    found = found.repeat(step, axis=0)[: len(queries)].ravel()
    rows = np.full(found.size, 1 / count), found, np.arange(0, found.size + 1, count)
    return sparse.csr_array(rows, shape=(len(queries), len(keys)))


def _largest(values: Array, count: int) -> Array:
    """`_best`, but quicker: the best lie in the groups with the best tops, which are few."""
    size = min(GROUP, values.shape[1] // count)
    groups, spare = divmod(values.shape[1], size)
    tops = values[:, : size * groups].reshape(-1, size, groups).max(axis=1)
    members = _best(tops, count)[:, :, None] + groups * np.arange(size)
    last = np.broadcast_to(size * groups + np.arange(spare), (len(values), spare))
    places = np.hstack([members.reshape(len(values), -1), last])
    return np.take_along_axis(places, _best(np.take_along_axis(values, places, 1), count), 1)


def _best(values: Array, count: int) -> Array:
    return np.argpartition(values, -count)[:, -count:]
