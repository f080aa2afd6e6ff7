"""The book-keeping of parallel dictionaries, and of their size. Lessons 03 and 05."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from vclab.algorithms.nmf import Solver, estimate_activity
from vclab.speech.features import Features
from vclab.support.notices import notify
from vclab.support.parallel import chunks
from vclab.support.types import Array
from vclab.systems.training_speech import TrainingSpeech

type Description = Callable[[Features], Array]  # gives a row for each frame


class Exemplars:
    """Which frames make up the rows of the dictionaries.

    DTW may pair one source frame with several target frames. Equal exemplars get equal activity
    under Eq. 4, so one exemplar with the mean of its twins gives the same result for less work.
    """

    def __init__(self, speech: TrainingSpeech, most: int, step: int = 1) -> None:
        self.stretches = speech.stretches
        sources = dict.fromkeys(one.source for one in self.stretches)
        stride = max(map(len, sources))
        starts = {source: number * stride for number, source in enumerate(sources)}
        keys = np.concatenate([starts[one.source] + one.source_frames for one in self.stretches])
        distinct, rows, counts = np.unique(keys, return_inverse=True, return_counts=True)
        kept = evenly(wanted := np.arange(0, len(distinct), step), most)
        if len(kept) < len(wanted):
            notify(f"The dictionary was thinned from {len(wanted):,} to {most:,} exemplars.")
        numbers, frames = np.divmod(distinct[kept], stride)
        self.frames = {source: frames[numbers == n] for n, source in enumerate(sources)}
        shares = (1 / counts[rows]).astype(np.float32), (rows, np.arange(len(rows)))
        self.averager = sparse.csr_array(shares)[kept]

    def source_rows(self, describe: Description) -> Array:
        """A source dictionary, (J, D)."""
        return np.concatenate([describe(source)[rows] for source, rows in self.frames.items()])

    def target_rows(self, describe: Description) -> Array:
        """The dictionary of their twins, (J, D)."""
        used = np.isin(np.arange(self.averager.shape[1]), self.averager.indices)
        ends = np.cumsum([len(one.target_frames) for one in self.stretches])
        wanted = zip(self.stretches, np.split(used, ends[:-1]), strict=True)
        twins = [describe(one.target)[one.target_frames[own]] for one, own in wanted]
        return self.averager[:, used] @ np.vstack(twins, dtype=np.float32)


def evenly(indices: Array, most: int) -> Array:
    """At most `most` of the indices, evenly spread."""
    if len(indices) <= most:
        return indices
    return indices[np.linspace(0, len(indices) - 1, most).round().astype(int)]


def sparse_activity(
    frames: Array, dictionary: Array, sparsity: Array, solver: Solver
) -> sparse.csr_array:
    """`estimate_activity` as a sparse table, whichever solver finds it."""
    if solver != "multiplicative":
        return estimate_activity(frames, dictionary, sparsity)
    parts = []
    for part in chunks(len(frames), 200):  # the paper's solver holds frames × exemplars numbers
        dense = estimate_activity(frames[part], dictionary, sparsity, solver=solver)
        parts.append(sparse.csr_array(dense * (dense > 1e-9)))
    return sparse.vstack(parts, format="csr")
