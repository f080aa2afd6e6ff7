"""Cutting a recording where its level or its background changes, to analyse each part alone."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from vclab.speech import world
from vclab.speech.settings import WIDEST_PITCH_RANGE_HZ, Analysis
from vclab.speech.spectrum import decibels
from vclab.support.types import Array

STEP_DB = 15  # the phrases of one sentence differ by less, in level and in noise
CONTRAST_DB = 10  # steady noise wavers by less
HARMLESS_NOISE_DB = 40  # below the speech
# How long things last, in frames of 10 ms.
VOWEL, PAUSE, PHRASE, LONGEST_BREATH, BACKGROUND = 10, 21, 50, 150, 201


def runs(mask: Array, shortest: int = 1) -> list[slice]:
    """The stretches in which (frames,) is True for at least `shortest` frames."""
    found = ndimage.find_objects(ndimage.label(mask)[0])
    return [run for (run,) in found if run.stop - run.start >= shortest]


def split_passages(samples: Array, analysis: Analysis) -> list[Array]:
    """The samples, cut between frames into parts that each have one level and one noise floor."""
    grid = Analysis(analysis.rate, hop_seconds=0.01)
    level_db, floor_db, is_phrase = _contours(samples, grid)
    sounds = []  # each as its frames, and its level and floor
    for run in runs(is_phrase):
        peak = np.percentile(level_db[run], 90)
        floor = level_db[max(run.start - PAUSE // 3, 0) : run.stop + PAUSE // 3].min()
        is_slight = peak < level_db.max() - STEP_DB and run.stop - run.start < LONGEST_BREATH
        if is_slight and (peak < floor + 2 * CONTRAST_DB or not _has_vowel(samples, run, grid)):
            continue  # a breath, or a stir in the background
        sounds.append((run, [peak, max(floor, peak - HARMLESS_NOISE_DB)]))
    quietest = min((floor for _, (_, floor) in sounds), default=np.inf)
    for run in runs(~is_phrase & (floor_db > quietest + STEP_DB), BACKGROUND):
        sounds.append((run, [np.nan, np.median(floor_db[run])]))  # music, or a spell of noise
    sounds.sort(key=lambda sound: sound[0].start)

    cuts, passage = [], []
    for (before, known), (after, new) in pairwise(sounds):
        passage.append(known)
        if (np.abs(np.subtract(passage, new)) > STEP_DB).any():
            # Cut where the floor steps, or else in the middle of the pause.
            steps = np.abs(np.diff(floor_db[before.stop - 1 : after.start + 1]))
            frame = before.stop + (steps + 3 * np.bartlett(len(steps))).argmax()
            cuts.append(analysis.frames_in(frame * grid.hop_seconds) * analysis.hop_samples)
            passage = []
    return np.split(samples, cuts)


def main_passage(samples: Array, grid: Analysis) -> Array:
    """The samples of the passage that holds the most phrases, on a `grid` of 10 ms."""
    parts = split_passages(samples, grid)
    return max(parts, key=lambda part: len(parts) > 1 and _contours(part, grid)[2].sum())


def _contours(samples: Array, grid: Analysis) -> tuple[Array, Array, Array]:
    """Every 10 ms: the level, the floor under it, and whether a phrase stands out from that."""
    hop = grid.hop_samples
    treble = samples - ndimage.uniform_filter1d(samples, hop // 2)  # rumble rises and falls too
    power = np.add.reduceat(treble**2, np.arange(0, len(samples), hop))
    level_db = decibels(ndimage.convolve1d(power / (power.max() + 1e-30), np.ones(5)))
    floor_db = ndimage.grey_opening(level_db, BACKGROUND)
    lively = ndimage.grey_closing(level_db > floor_db + CONTRAST_DB, PAUSE)
    # Where the syllables' tops take a step, a phrase ends even with no pause.
    top_db = ndimage.grey_closing(level_db, BACKGROUND // 2 | 1)
    for step in runs(ndimage.morphological_gradient(top_db, PHRASE) > CONTRAST_DB):
        lively[step.start + level_db[step].argmin()] = False
    return level_db, floor_db, ndimage.binary_opening(lively, np.ones(PHRASE))


def _has_vowel(samples: Array, run: slice, grid: Analysis) -> bool:
    sound = samples[run.start * grid.hop_samples : run.stop * grid.hop_samples]
    return bool(runs(world.track_pitch(sound, grid, WIDEST_PITCH_RANGE_HZ) > 0, VOWEL))
