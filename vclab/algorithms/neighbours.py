"""Nearest neighbours by cosine. Lesson 12."""

import numpy as np
from scipy import sparse

from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array


def unit_length(rows: Array) -> Array:
    """Scale each row of (L, D) to length one."""
    rows = rows.astype(np.float32)
    rows /= np.sqrt(np.einsum("ld,ld->l", rows, rows))[:, None] + 1e-12
    return rows


def nearest(queries: Array, keys: Array, count: int) -> sparse.csr_array:
    """Equal weights on each query's `count` nearest keys: (L, D) and (J, D) → (L, J).

    >>> nearest(np.array([[1.0, 0.1]]), np.array([[0, 1], [5, 0], [1, 1]]), 2).toarray().tolist()
    [[0.0, 0.5, 0.5]]
    """
    keys, count = unit_length(keys), int(np.clip(count, 1, len(keys)))

    def search(part: slice) -> Array:
        cosines = queries[part].astype(np.float32) @ keys.T
        return np.array([np.argpartition(row, -count)[-count:].tolist() for row in cosines])

    found = np.vstack(map_threads(search, chunks(len(queries), 96))).ravel()
    rows = np.full(found.size, 1 / count), found, np.arange(0, found.size + 1, count)
    return sparse.csr_array(rows, shape=(len(queries), len(keys)))
