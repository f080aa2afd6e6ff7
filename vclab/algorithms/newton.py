"""Newton's method for the activities of one frame, over a few dozen exemplars at a time.

With frame x and exemplars W scaled as in `active_set`, the cost is  Σ h − Σ x log(hW).
An exemplar's *gain*, w · (x / hW), is one minus its gradient. At the optimum the gain is 1 for
every exemplar in use and at most 1 for all the others. Lesson 05.
"""

import numpy as np
from numba import njit

from vclab.support.types import Array

compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

ENTRANTS = 12  # exemplars that may join in one step
RIDGE = 1e-5  # repeated exemplars would make the Hessian singular
FLOOR = 1e-20


@compiled
def refine(
    frame: Array,
    exemplars: Array,
    candidates: Array,
    chosen: Array,
    weights: Array,
    count: int,
    tolerance: float,
    max_steps: int,
    ratio: Array,
) -> int:
    """Improve the first `count` of `chosen` and `weights` in place, drawing on `candidates`.

    Leaves x / hW in `ratio`, and returns how many exemplars are now in use.
    """
    model = mix(exemplars, chosen, weights, count)
    gains = np.empty(len(chosen))
    candidate_gains = np.empty(len(candidates), np.float32)
    for step in range(max_steps + 1):
        total = weights[:count].sum()  # the best overall scale is known: the weights sum to 1
        for i in range(count):
            weights[i] /= total
        for d in range(len(frame)):
            model[d] /= total
            ratio[d] = frame[d] / model[d]
        if step == max_steps:
            break
        error = 0.0
        for i in range(count):
            gains[i] = dot(exemplars[chosen[i]], ratio)
            error = max(error, abs(gains[i] - 1))
        for i in range(len(candidates)):
            candidate_gains[i] = dot(exemplars[candidates[i]], ratio)
        size = _admit(candidates, candidate_gains, 1 + tolerance, chosen, weights, gains, count)
        if size == count and error < tolerance:
            break

        hessian = _hessian(frame, model, exemplars, chosen, gains, size)
        goal = _solve_non_negative(hessian, gains, weights, size)
        goal_model = mix(exemplars, chosen, goal, size)
        length = _step_length(frame, model, goal_model, goal.sum() - weights[:size].sum())
        count = 0
        for i in range(size):
            weight = (1 - length) * weights[i] + length * goal[i]
            if weight > 0:
                chosen[count], weights[count] = chosen[i], weight
                count += 1
        if length == 0:
            break
        for d in range(len(frame)):
            model[d] = max((1 - length) * model[d] + length * goal_model[d], FLOOR)
    return count


@compiled
def dot(first: Array, second: Array) -> np.float32:
    total = np.float32(0)
    for d in range(len(first)):
        total += first[d] * second[d]
    return total


@compiled
def mix(exemplars: Array, chosen: Array, weights: Array, count: int) -> Array:
    """The model of the frame, hW."""
    model = np.full(exemplars.shape[1], FLOOR)
    for i in range(count):
        if weights[i] > 0:
            exemplar, weight = exemplars[chosen[i]], weights[i]
            for d in range(len(model)):
                model[d] += weight * exemplar[d]
    return model


@compiled
def _admit(
    candidates: Array,
    candidate_gains: Array,
    bar: float,
    chosen: Array,
    weights: Array,
    gains: Array,
    count: int,
) -> int:
    """Append the candidates that gain most, with weight zero. Returns the new size of the set."""
    size, limit = count, min(count + ENTRANTS, len(chosen))
    for i in range(len(candidates)):
        gain = candidate_gains[i]
        if gain <= bar or limit == count or _holds(chosen, size, candidates[i]):
            continue
        size = min(size + 1, limit)
        place = size - 1
        while place > count and gains[place - 1] < gain:
            chosen[place], gains[place] = chosen[place - 1], gains[place - 1]
            place -= 1
        chosen[place], gains[place], weights[size - 1] = candidates[i], gain, 0.0
        if size == limit:
            bar = gains[size - 1]
    return size


@compiled
def _holds(chosen: Array, size: int, exemplar: int) -> bool:
    found = False
    for i in range(size):
        found |= chosen[i] == exemplar
    return found


@compiled
def _hessian(
    frame: Array, model: Array, exemplars: Array, chosen: Array, gains: Array, size: int
) -> Array:
    """W diag(x / model²) Wᵀ. Taking out what all rows share first keeps float32 accurate."""
    root = np.sqrt(frame)
    scale = (root / model).astype(np.float32)
    rows = np.zeros((size + -size % 4, len(frame) + -len(frame) % 16), np.float32)  # whole tiles
    for i in range(size):
        exemplar, row, gain = exemplars[chosen[i]], rows[i], np.float32(gains[i])
        for d in range(len(frame)):
            row[d] = exemplar[d] * scale[d] - gain * root[d]
    products = _lower_products(rows)
    hessian = np.empty((size, size))
    for i in range(size):
        for j in range(i + 1):
            hessian[i, j] = hessian[j, i] = products[i, j] + gains[i] * gains[j]
        hessian[i, i] += RIDGE * products[i, i] + 1e-9
    return hessian


@compiled
def _lower_products(rows: Array) -> Array:
    """The lower half of rows @ rows.T, in tiles of 2 × 4. At this size it is twice BLAS's speed."""
    products = np.empty((len(rows), len(rows)), np.float32)
    for i in range(0, len(rows), 2):
        u, v = rows[i], rows[i + 1]
        for j in range(0, i + 2, 4):
            a, b, c, e = rows[j], rows[j + 1], rows[j + 2], rows[j + 3]
            ua = ub = uc = ue = va = vb = vc = ve = np.float32(0)
            for d in range(len(u)):
                ua, ub = ua + u[d] * a[d], ub + u[d] * b[d]
                uc, ue = uc + u[d] * c[d], ue + u[d] * e[d]
                va, vb = va + v[d] * a[d], vb + v[d] * b[d]
                vc, ve = vc + v[d] * c[d], ve + v[d] * e[d]
            for k, (upper, lower) in enumerate(((ua, va), (ub, vb), (uc, vc), (ue, ve))):
                products[i, j + k], products[i + 1, j + k] = upper, lower
    return products


@compiled
def _solve_non_negative(hessian: Array, gains: Array, weights: Array, size: int) -> Array:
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


@compiled
def _step_length(frame: Array, model: Array, goal_model: Array, weight_change: float) -> float:
    """How far to go towards the goal, from 0 to 1, so that the cost falls."""
    slope, largest_fall = weight_change, 0.0
    for d in range(len(frame)):
        change = goal_model[d] / model[d] - 1
        slope -= frame[d] * change
        largest_fall = max(largest_fall, -change if frame[d] > 0 else 0.0)
    if slope >= 0:
        return 0.0
    if largest_fall < 0.2:  # the quadratic model is close enough here to need no check
        return 1.0
    length = min(1.0, 0.95 / largest_fall)
    for _ in range(20):
        rise = length * weight_change
        for d in range(len(frame)):
            if frame[d] > 0:
                rise -= frame[d] * np.log(1 + length * (goal_model[d] / model[d] - 1))
        if rise <= 0.1 * length * slope:
            return length
        length /= 2
    return 0.0
