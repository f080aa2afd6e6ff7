"""Minimising a small quadratic with no weight below zero, for one Newton step. Lesson 05."""

import numpy as np
from numba import njit

from vclab.support.types import Array

# numba notices an edit only in a function's own file. After one here, touch `active_set.py` too.
compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@compiled
def solve_non_negative(hessian: Array, gains: Array, weights: Array, size: int) -> Array:
    """The weights ≥ 0 that minimise the cost's quadratic model, after Lawson and Hanson.

    `factor` is the Cholesky factor of the free weights' Hessian, kept up to date row by row.
    """
    factor = np.empty((size, size))
    free = np.empty(size, np.int64)
    is_free = np.zeros(size, np.bool_)
    point, trial, pull = weights[:size].copy(), np.empty(size), np.empty(size)
    count = 0
    for i in range(size):
        pull[i] = gains[i] - 1 + _dot_up_to(hessian[i], point, size)
        if point[i] > 0:
            _add_row(factor, hessian, free, count, i)
            is_free[i] = True
            count += 1

    for _ in range(4 * size):
        for i in range(count):
            trial[i] = (pull[free[i]] - _dot_up_to(factor[i], trial, i)) / factor[i, i]
        for i in range(count - 1, -1, -1):
            value = trial[i] = trial[i] / factor[i, i]
            row = factor[i]
            for j in range(i):
                trial[j] -= value * row[j]

        # Walk towards the trial point, and stop at the first weight that reaches zero.
        reach, blocker = 1.0, -1
        for i in range(count):
            if trial[i] < 0 and point[free[i]] < reach * (point[free[i]] - trial[i]):
                reach, blocker = point[free[i]] / (point[free[i]] - trial[i]), i
        for i in range(count):
            point[free[i]] = max(point[free[i]] + reach * (trial[i] - point[free[i]]), 0.0)
        if blocker >= 0:
            point[free[blocker]], is_free[free[blocker]] = 0.0, False
            _remove_row(factor, free, count, blocker)
            count -= 1
            continue

        steepest, entrant = 1e-7, -1
        for i in range(size):
            slope = 0.0 if is_free[i] else pull[i] - _dot_up_to(hessian[i], point, size)
            if slope > steepest:
                steepest, entrant = slope, i
        if entrant < 0:
            break
        _add_row(factor, hessian, free, count, entrant)
        is_free[entrant] = True
        count += 1
    return point


@compiled
def _dot_up_to(first: Array, second: Array, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += first[i] * second[i]
    return total


@compiled
def _add_row(factor: Array, hessian: Array, free: Array, count: int, index: int) -> None:
    free[count], row = index, factor[count]
    for j in range(count):
        row[j] = (hessian[index, free[j]] - _dot_up_to(row, factor[j], j)) / factor[j, j]
    diagonal = hessian[index, index]
    row[count] = np.sqrt(max(diagonal - _dot_up_to(row, row, count), 1e-10 * diagonal))


@compiled
def _remove_row(factor: Array, free: Array, count: int, place: int) -> None:
    """Close the gap, then rotate pairs of columns until the factor is triangular again."""
    for i in range(place, count - 1):
        free[i] = free[i + 1]
        for j in range(i + 2):
            factor[i, j] = factor[i + 1, j]
    for j in range(place, count - 1):
        radius = np.sqrt(factor[j, j] ** 2 + factor[j, j + 1] ** 2)
        cosine, sine = factor[j, j] / radius, factor[j, j + 1] / radius
        for i in range(j, count - 1):
            left, right = factor[i, j], factor[i, j + 1]
            factor[i, j] = cosine * left + sine * right
            factor[i, j + 1] = cosine * right - sine * left
