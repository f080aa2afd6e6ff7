"""The fast activity solvers beside scikit-learn's 300 multiplicative iterations."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.decomposition import non_negative_factorization

from benchmarks.timing import run_without_subnormals, table_head, table_row, timed
from vclab.algorithms.nmf import estimate_activity, kl_cost, unit_sum
from vclab.corpora.catalogue import load_corpus, noise_file
from vclab.corpora.speakers import read_speaker
from vclab.speech.detection import clear_of_speech
from vclab.speech.features import Features, analyse, with_lips
from vclab.speech.files.media import load_recording
from vclab.speech.noise import add_noise
from vclab.speech.settings import Analysis
from vclab.support.parallel import keep_usable
from vclab.support.types import Array
from vclab.systems.papers.nmf import lift, lip_part

EXEMPLARS, FRAMES = 23_000, 520
ANALYSIS = Analysis(rate=8000)


def problems() -> Iterator[tuple[str, Array, Array, Array]]:
    """Name, frames, speech exemplars and noise exemplars. The frames are held-out sentences."""
    for speaker, name in (("bdl", "arctic"), ("slt", "arctic-reversed")):
        corpus = load_corpus(name)
        train = read_speaker(corpus.source_train, ANALYSIS)
        test = read_speaker([source for source, _ in corpus.development[40:42]], ANALYSIS)
        dictionary, frames = (unit_sum(np.vstack([f.spectrum for f in x])) for x in (train, test))
        yield f"ARCTIC {speaker}", frames, dictionary, frames[:0]

    corpus = load_corpus("grid")
    train = keep_usable(with_lips, read_speaker(corpus.source_train, ANALYSIS), "Lips")
    offset = lift([one.lips for one in train], "per-coefficient")

    def joined(features: Features, beta: float) -> Array:
        lips = beta * lip_part(features.lips, offset)
        return np.hstack(
            [unit_sum(features.spectrum), lips] if beta else [unit_sum(features.spectrum)]
        )

    clean = corpus.test[0][0].load().resampled(ANALYSIS.rate)
    for label, recording, beta in (
        ("white noise at 0 dB", add_noise(clean, snr_db=0), 0),
        ("white noise at 0 dB, lips, β = 5", add_noise(clean, snr_db=0), 5),
        (
            "crowd at 10 dB, lips, β = 1",
            add_noise(clean, load_recording(noise_file("crowd")), snr_db=10),
            1,
        ),
    ):
        noisy = with_lips(analyse(recording, ANALYSIS))
        frames = joined(noisy, beta)
        dictionary = np.vstack([joined(one, beta)[one.is_speech] for one in train])
        yield (
            f"GRID s1, {label}",
            frames,
            dictionary,
            frames[clear_of_speech(noisy.is_speech, ANALYSIS)],
        )


def scikit_learn_activity(frames: Array, dictionary: Array, sparsity: Array) -> Array:
    # λ goes in as one more dimension, since scikit-learn's own penalty grows at each iteration.
    return non_negative_factorization(
        np.pad(frames, ((0, 0), (0, 1))),
        H=np.column_stack([dictionary, sparsity]),
        n_components=len(dictionary),
        update_H=False,
        solver="mu",
        beta_loss="kullback-leibler",
        max_iter=300,
        tol=0,
    )[0]


def main() -> None:
    estimate_activity(np.ones((2, 2)), np.eye(2))  # compile
    table_head("Problem", "Exemplars × bins", "scikit-learn", "`one-pass`", "`active-set`")
    for name, frames, speech, noise in problems():
        frames, dictionary = frames[:FRAMES], np.vstack([speech[: EXEMPLARS - len(noise)], noise])
        sparsity = np.where(np.arange(len(dictionary)) < len(dictionary) - len(noise), 0.1, 0)
        problem = frames, dictionary, sparsity.astype(np.float32)
        their_seconds, theirs = timed(partial(scikit_learn_activity, *problem))
        cells = [
            f"{their_seconds:.1f} s; {kl_cost(frames, dictionary, theirs, sparsity).mean():.4f}"
        ]
        for solver in ("one-pass", "active-set"):
            seconds, ours = timed(partial(estimate_activity, *problem, solver=solver), repeats=5)
            cost = kl_cost(frames, dictionary, ours, sparsity).mean()
            cells.append(f"{their_seconds / seconds:.0f} ×; {cost:.4f}")
        table_row(name, "{:,} × {}".format(*dictionary.shape), *cells)


if __name__ == "__main__":
    run_without_subnormals(main)
