"""EM beside scikit-learn's, and a whole joint-GMM training beside the usual pipeline."""

import os
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

import vclab
from benchmarks.peer import Peer
from benchmarks.timing import run_without_subnormals, table_head, table_row, timed
from vclab.algorithms.em import fit_mixture
from vclab.algorithms.mlpg import with_deltas
from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.speakers import read_speaker
from vclab.evaluation.distortion import mcd
from vclab.speech.features import analyse
from vclab.speech.settings import Analysis
from vclab.systems.training_speech import TrainingSpeech

FRAMES, COMPONENTS, ITERATIONS = 30_000, 32, 20


def compare_em(corpus: Corpus) -> None:
    """Whole fits from the same frames, each from its own k-means, for the same number of steps."""
    speakers = (read_speaker(x, Analysis()) for x in (corpus.source_train, corpus.target_train))
    pairs = TrainingSpeech(*speakers).aligned(lambda one: with_deltas(one.timbre, 1))
    frames = np.hstack(pairs)[:FRAMES].astype(np.float32)  # for both
    theirs = GaussianMixture(COMPONENTS, max_iter=ITERATIONS, tol=0, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        their_seconds, _ = timed(lambda: theirs.fit(frames))
    ours = partial(fit_mixture, frames, COMPONENTS, iterations=ITERATIONS, tolerance=0)
    our_seconds, mixture = timed(ours, repeats=3)
    table_row(
        f"EM on {corpus.name}; log-likelihood per frame",
        f"{their_seconds:.1f} s",
        f"{our_seconds:.2f} s",
        f"{their_seconds / our_seconds:.1f}",
        f"{theirs.score(frames):.2f}",
        f"{mixture.responsibilities(frames)[1].mean():.2f}",
    )


def compare_training(corpus: Corpus) -> None:
    paths = ([one.path for one in x] for x in (corpus.source_train, corpus.target_train))
    their_seconds, peer = timed(lambda: Peer(*paths))
    with TemporaryDirectory() as folder:
        file = Path(folder) / "model.npz"
        command = [sys.executable, "-m", "vclab", "train", "joint-gmm", "--corpus", corpus.name]
        cold = os.environ | {"VCLAB_CACHE": folder}
        our_seconds, _ = timed(
            lambda: subprocess.run(
                [*command, "-o", file], env=cold, check=True, capture_output=True
            )
        )
        model = vclab.load(file)
    scores = []
    for pair in corpus.development:
        source, target = (analyse(utterance.load()) for utterance in pair)
        theirs = source.with_mel_cepstrum(peer.convert(pair[0].path)[0])
        ours = model.map(source).features
        scores.append([mcd(one, target) for one in (theirs, ours)])
    table_row(
        "Training from 50 pairs of files; MCD of the features in dB",
        f"{their_seconds:.1f} s",
        f"{our_seconds:.1f} s",
        f"{their_seconds / our_seconds:.1f}",
        *(f"{score:.2f}" for score in np.mean(scores, axis=0)),
    )


def main() -> None:
    table_head("Task; result", "Peer", "vclab", "Ratio", "Their result", "Ours")
    compare_em(load_corpus("arctic"))
    compare_em(load_corpus("vcc2018:SM2-TF1"))
    compare_training(load_corpus("arctic"))


if __name__ == "__main__":
    run_without_subnormals(main)
