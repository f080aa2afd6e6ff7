"""The units that model mapping recognises: phones, thirds of phones, or tied triphones.

A unit table is (left phone, phone, right phone, third) → unit. Lesson 09.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from vclab.speech.features import Features
from vclab.speech.phones import SILENCE
from vclab.support.types import Array

CLASSES = {
    "vowel": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    "front": "AE EH EY IH IY Y",
    "back": "AA AO OW UH UW W",
    "high": "IH IY UH UW",
    "low": "AA AE AH AO AW AY",
    "stop": "B D G K P T",
    "fricative": "DH F HH S SH TH V Z ZH",
    "sibilant": "CH JH S SH Z ZH",
    "nasal": "M N NG",
    "approximant": "L R W Y",
    "labial": "B F M P V W",
    "alveolar": "D L N S T Z",
    "palatal": "CH JH SH Y ZH",
    "velar": "G K NG",
    "rhotic": "ER R",
    "voiceless": "CH F HH K P S SH T TH SIL",
}
PHONES = (
    SILENCE,
    *sorted({p for members in CLASSES.values() for p in members.split()} - {SILENCE}),
)
TABLE_SHAPE = (len(PHONES), len(PHONES), len(PHONES), 3)
# Each row asks of a neighbour: is it in this class? Or: is it this very phone?
QUESTIONS = np.vstack(
    [[np.isin(PHONES, members.split()) for members in CLASSES.values()], np.eye(len(PHONES)) > 0]
)
LEAST_LEAF_FRAMES = 200


def frame_contexts(features: Features) -> Array:
    """Each frame's (left phone, phone, right phone, third), (frames, 4), from its phone times."""
    contexts = np.zeros((len(features), 4), int)
    phones = features.recording.phones
    numbers = [0, *(PHONES.index(phone.label) for phone in phones), 0]
    for position, phone in enumerate(phones):
        frames = features.frames_of(phone)
        contexts[frames, :3] = numbers[position : position + 3]
        contexts[frames, 3] = 3 * np.arange(len(frames)) // max(len(frames), 1)
    return contexts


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
