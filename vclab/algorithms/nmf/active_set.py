"""The fast solver for NMF activities: few exemplars are in use, so only those are worked on.

A round has two steps. One matrix product rates every exemplar for every unfinished frame. Then
each frame takes Newton steps over a shortlist of the best. A frame is finished when no exemplar
in the whole dictionary can lower its cost. The method is a relative of the active-set Newton
algorithm of Virtanen, Gemmeke and Raj (2013). Lesson 05.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from vclab.algorithms.nmf.newton import ENTRANTS, refine
from vclab.algorithms.nmf.quadratic import compiled
from vclab.support.parallel import core_count, map_threads
from vclab.support.types import Array

TOLERANCE = 1e-4  # on the gradient; the cost is then this close to its optimum, or closer
BLOCK_CELLS = 8_000_000  # frames × exemplars that one thread rates at a time


class Round(NamedTuple):
    rated: slice  # of the exemplars
    shortlist: int
    steps: int  # of Newton's method, at most


# The first pass rates each exemplar once. Its later shares meet a frame that is nearly solved.
FIRST_PASS = [
    Round(slice(first, None, 8), 64, 2 if first == 7 else 1) for first in (0, 4, 2, 6, 1, 5, 3, 7)
]
TO_OPTIMUM = [Round(slice(None), 256, 30)] * 100


def solve(frames: Array, dictionary: Array, sparsity: Array, to_optimum: bool) -> sparse.csr_array:
    """Frames (L, D), dictionary (J, D) and sparsity (J,) → activity (L, J)."""
    # Dividing an exemplar by its price, the cost of one unit of it, makes every price 1.
    prices = dictionary @ np.ones(dictionary.shape[1], np.float32) + sparsity
    per_price = np.divide(1, prices, out=np.zeros_like(prices), where=prices > 0)
    exemplars = np.empty((len(dictionary) + 1, dictionary.shape[1]), np.float32)
    np.multiply(dictionary, per_price[:, None], out=exemplars[:-1])
    # Every frame starts from this extra row, which covers all that any exemplar covers.
    # It is worse value than the real exemplars that it averages, so it never stays.
    exemplars[-1] = 0.5 * exemplars[:-1].mean(axis=0)

    frames = frames * (exemplars[-1] > 0)
    totals = frames.sum(axis=1, keepdims=True)
    np.divide(frames, totals, out=frames, where=totals > 0)

    blocks_per_core = len(frames) * max(len(exemplars), 4000) // (BLOCK_CELLS * core_count()) + 1
    blocks = np.array_split(frames, min(blocks_per_core * core_count(), len(frames)))
    rounds = FIRST_PASS + TO_OPTIMUM * to_optimum
    activity = sparse.vstack(map_threads(lambda one: _solve_block(one, exemplars, rounds), blocks))
    activity = sparse.csr_array(activity[:, :-1]).sorted_indices()
    activity.data *= per_price[activity.indices] * np.repeat(totals, np.diff(activity.indptr))
    return activity


def _solve_block(frames: Array, exemplars: Array, rounds: list[Round]) -> sparse.csr_array:
    capacity = min(frames.shape[1] + 4 * ENTRANTS, len(exemplars))
    chosen = np.full((len(frames), capacity), len(exemplars) - 1)
    weights = np.ones((len(frames), capacity))
    counts = (frames.max(axis=1) > 0).astype(np.int64)
    ratios = frames / np.maximum(exemplars[-1], 1e-20)
    unfinished = np.flatnonzero(counts)
    table = np.empty(len(frames) * len(exemplars), np.float32)

    for share, width, steps in rounds:
        if not len(rated := np.arange(len(exemplars))[share].copy()):
            continue
        gains = table[: len(unfinished) * len(rated)].reshape(len(unfinished), len(rated))
        np.matmul(ratios[unfinished], exemplars[share].T, out=gains)
        state = chosen, weights, counts, ratios
        improved = _sweep(frames, exemplars, unfinished, gains, rated, width, steps, *state)
        if len(rated) == len(exemplars):
            unfinished = unfinished[improved]
        if len(unfinished) == 0:
            break
    in_use = np.arange(capacity) < counts[:, None]
    rows = weights[in_use].astype(np.float32), chosen[in_use], np.append(0, counts.cumsum())
    return sparse.csr_array(rows, shape=(len(frames), len(exemplars)))


@compiled
def _sweep(
    frames: Array,
    exemplars: Array,
    unfinished: Array,
    gains: Array,
    rated: Array,
    width: int,
    steps: int,
    chosen: Array,
    weights: Array,
    counts: Array,
    ratios: Array,
) -> Array:
    """Refine each unfinished frame over its shortlist. Returns which of them had room to gain."""
    improved = np.zeros(len(unfinished), np.bool_)
    listed_for = np.full(len(exemplars), -1)
    candidates = np.empty(len(exemplars), np.int64)
    for row, t in enumerate(unfinished):
        best, highest = _shortlist(gains[row], min(width, len(rated)))
        if highest <= 1 + TOLERANCE:
            continue
        improved[row] = True
        size = 0
        for j in best:
            size = _enlist(rated[j], t, candidates, size, listed_for)
        # Speech changes slowly: what serves the frames next door is worth a try, and so are
        # the dictionary's neighbours of the exemplars already in use.
        for near in range(max(t - 1, 0), min(t + 2, len(frames))):
            for j in chosen[near, : counts[near]]:
                for shift in range(-1, 2):
                    size = _enlist(j + shift, t, candidates, size, listed_for)
        if t > 0 and counts[t] == 1 and chosen[t, 0] == len(exemplars) - 1:
            # Nor need a frame start from nothing, when the one before it has been solved.
            weights[t, 0] = 0.1
            for i in range(min(counts[t - 1], chosen.shape[1] - 1)):
                if chosen[t - 1, i] != chosen[t, 0]:
                    chosen[t, counts[t]] = chosen[t - 1, i]
                    weights[t, counts[t]] = weights[t - 1, i]
                    counts[t] += 1
        counts[t] = refine(
            frames[t],
            exemplars,
            candidates[:size],
            chosen[t],
            weights[t],
            counts[t],
            TOLERANCE / 2,
            steps,
            ratios[t],
        )
    return improved


@compiled
def _enlist(exemplar: int, frame: int, candidates: Array, size: int, listed_for: Array) -> int:
    if 0 <= exemplar < len(listed_for) and listed_for[exemplar] != frame:
        listed_for[exemplar], candidates[size] = frame, exemplar
        return size + 1
    return size


@compiled
def _shortlist(gains: Array, width: int) -> tuple[Array, float]:
    """The best exemplar of each of many groups, which is far quicker than sorting them all."""
    tops, places = gains[:width].copy(), np.arange(width).astype(np.int32)
    for start in range(width, len(gains), width):
        part = gains[start : start + width]
        for i in range(len(part)):
            better = part[i] > tops[i]
            places[i] = np.int32(start + i) if better else places[i]
            tops[i] = part[i] if better else tops[i]
    return places, tops.max()
