"""The units of an SI model: phones, thirds of phones, or tied triphones."""

import heapq
from collections.abc import Iterator

import numpy as np

from vclab.support.types import Array
from vclab.systems.si.units import CLASSES, PHONES

TABLE_SHAPE = (len(PHONES), len(PHONES), len(PHONES), 3)
# Each row asks of a neighbour: is it in this class? Or: is it this very phone?
QUESTIONS = np.vstack(
    [[np.isin(PHONES, members.split()) for members in CLASSES.values()], np.eye(len(PHONES)) > 0]
)
LEAST_LEAF_FRAMES = 200


def phone_table() -> Array:
    """40 units: one for each phone, whatever is around it."""
    return np.indices(TABLE_SHAPE)[1].astype(np.uint8)


def state_table() -> Array:
    """118 units: the start, middle and end of each phone, and silence."""
    _, phone, _, third = np.indices(TABLE_SHAPE)
    return np.where(phone == 0, 0, 3 * phone + third - 2).astype(np.uint8)


def triphone_table(frames: Array, contexts: Array, count: int) -> Array:
    """Tie triphones into `count` units with a phonetic decision tree (mapping paper §3.1).

    Starting from the phones, it always makes the split, by one question about one neighbour,
    that most raises the likelihood of frames (L, D). An unseen triphone gets a unit too.
    """
    triphones, members = np.unique(contexts[:, :3], axis=0, return_inverse=True)
    statistics = np.zeros((len(triphones), 1 + 2 * frames.shape[1]))
    np.add.at(statistics, members, np.column_stack([np.ones(len(frames)), frames, frames**2]))

    table, sides = phone_table(), np.indices(TABLE_SHAPE)

    def best_split(unit: int) -> tuple[float, int, int, int]:
        own = table[(*triphones.T, 0)] == unit
        return min(_splits(triphones[own], statistics[own], unit), default=(np.inf, unit, 0, 0))

    candidates = sorted(best_split(unit) for unit in range(1, len(PHONES)))  # silence stays whole
    for new_unit in range(len(PHONES), count):
        loss, unit, side, question = heapq.heappop(candidates)
        if loss == np.inf:
            break
        table[(table == unit) & QUESTIONS[question][sides[side]]] = new_unit
        heapq.heappush(candidates, best_split(unit))
        heapq.heappush(candidates, best_split(new_unit))
    return table


def _splits(
    triphones: Array, statistics: Array, unit: int
) -> Iterator[tuple[float, int, int, int]]:
    whole = statistics.sum(axis=0)
    for side in (0, 2):
        for question, yes in enumerate(QUESTIONS[:, triphones[:, side]] @ statistics):
            if min(yes[0], whole[0] - yes[0]) >= LEAST_LEAF_FRAMES:
                yield _misfit(yes) + _misfit(whole - yes) - _misfit(whole), unit, side, question


def _misfit(statistics: Array) -> float:
    """Minus the log-likelihood, up to a constant, of frames under their own diagonal Gaussian."""
    means, squares = np.split(statistics[1:] / statistics[0], 2)
    return 0.5 * statistics[0] * np.log(squares - means**2 + 1e-9).sum()
