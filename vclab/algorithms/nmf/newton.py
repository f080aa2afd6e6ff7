"""Newton's method for the activities of one frame, over a few dozen exemplars at a time.

With frame x and exemplars W scaled as in `active_set`, the cost is  Σ h − Σ x log(hW).
An exemplar's *gain*, w · (x / hW), is one minus its gradient. At the optimum the gain is 1 for
every exemplar in use and at most 1 for all the others. Lesson 05.
"""

import numpy as np

from vclab.algorithms.nmf.quadratic import compiled, solve_non_negative
from vclab.support.types import Array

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
    model = _mix(exemplars, chosen, weights, count)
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
            gains[i] = _dot(exemplars[chosen[i]], ratio)
            error = max(error, abs(gains[i] - 1))
        for i in range(len(candidates)):
            candidate_gains[i] = _dot(exemplars[candidates[i]], ratio)
        size = _admit(candidates, candidate_gains, 1 + tolerance, chosen, weights, gains, count)
        if size == count and error < tolerance:
            break

        hessian = _hessian(frame, model, exemplars, chosen, gains, size)
        goal = solve_non_negative(hessian, gains, weights, size)
        goal_model = _mix(exemplars, chosen, goal, size)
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
def _dot(first: Array, second: Array) -> np.float32:
    total = np.float32(0)
    for d in range(len(first)):
        total += first[d] * second[d]
    return total


@compiled
def _mix(exemplars: Array, chosen: Array, weights: Array, count: int) -> Array:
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
