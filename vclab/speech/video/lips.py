"""Mouth pictures as a few numbers per audio frame (NMF paper §3.2)."""

import numpy as np
from scipy.fft import dctn, idctn
lazy from scipy.interpolate import CubicSpline

from vclab.speech.video.mouth import CROP_HEIGHT, CROP_WIDTH, MouthTrack
from vclab.support.errors import VclabError
from vclab.support.types import Array

LIP_COEFFICIENTS = 50


def zigzag(height: int, width: int) -> Array:
    """Flat indices of a (height, width) table, from coarse to fine. Lesson 04.

    >>> zigzag(3, 3).tolist()
    [0, 1, 3, 6, 4, 2, 5, 7, 8]
    """
    rows, columns = np.indices((height, width)).reshape(2, -1)
    diagonals = rows + columns
    return np.lexsort((np.where(diagonals % 2, rows, columns), diagonals))


def lip_coefficients(crops: Array, count: int = LIP_COEFFICIENTS) -> Array:
    """Pictures (pictures, height, width) → coarsest DCT terms (pictures, count). Lesson 04."""
    order = zigzag(*crops.shape[1:])[:count]
    return np.array([dctn(crop.astype(np.float32), norm="ortho").ravel()[order] for crop in crops])


def rebuild_lips(coefficients: Array) -> Array:
    """The picture (80, 130) that one row of coefficients describes. Lesson 04."""
    table = np.zeros(CROP_HEIGHT * CROP_WIDTH)
    table[zigzag(CROP_HEIGHT, CROP_WIDTH)[: len(coefficients)]] = coefficients
    return idctn(table.reshape(CROP_HEIGHT, CROP_WIDTH), norm="ortho")


def lips_at(track: MouthTrack, frame_times: Array) -> Array:
    """Coefficients (frames, 50) at the audio frames' times, by cubic spline. Lesson 04."""
    times, distinct = np.unique(track.times, return_index=True)
    if len(times) < 2:
        raise VclabError("The video holds a single picture. Use the sound alone (--no-lips).")
    spline = CubicSpline(times, lip_coefficients(track.crops[distinct]))
    return spline(np.clip(frame_times, times[0], times[-1])).astype(np.float32)
