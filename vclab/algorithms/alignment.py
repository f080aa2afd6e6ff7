"""Lining frames up: with another recording's frames, and with their own neighbours."""

import numpy as np
lazy from librosa.sequence import dtw
lazy from scipy.spatial.distance import cdist

from vclab.support.types import Array


def align(source: Array, target: Array) -> tuple[Array, Array]:
    """Dynamic time warping of (n, dimensions) onto (m, dimensions). Lesson 03.

    Returns the indices of paired source and target frames, in time order.
    """
    _, path = dtw(C=cdist(source, target))
    return path[::-1, 0], path[::-1, 1]


def stack_neighbours(frames: Array, each_side: int, step: int = 1) -> Array:
    """Join each frame to its neighbours: (frames, D) → (frames, (2 * each_side + 1) * D).

    Neighbours lie `step` frames apart, and the first and last frames repeat. These are the NMF
    paper's segment features (§4.1). Lesson 04.

    >>> stack_neighbours(np.array([[1], [2], [3]]), 1).tolist()
    [[1, 1, 2], [1, 2, 3], [2, 3, 3]]
    """
    neighbours = np.arange(len(frames))[:, None] + step * np.arange(-each_side, each_side + 1)
    return frames[np.clip(neighbours, 0, len(frames) - 1)].reshape(len(frames), -1)
