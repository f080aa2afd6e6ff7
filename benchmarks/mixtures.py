"""EM beside scikit-learn's, and a whole joint-GMM training beside the usual pipeline."""

import os
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

import vclab
from benchmarks.peer import Peer
from benchmarks.timing import table_head, table_row, timed
from vclab.algorithms.em import fit_mixture, maximise
from vclab.algorithms.gmm import Mixture
from vclab.algorithms.mlpg import with_deltas
from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.speakers import read_speaker
from vclab.evaluation.distortion import mcd
from vclab.speech.features import analyse
from vclab.speech.pairing import parallel_stretches
from vclab.speech.settings import Analysis
from vclab.support.parallel import single_threaded_blas

FRAMES, COMPONENTS, ITERATIONS = 30_000, 32, 20


def compare_em(corpus: Corpus) -> None:
    speakers = (read_speaker(x, Analysis()) for x in (corpus.source_train, corpus.target_train))
    rows = []
    for pair in (stretch.aligned() for stretch in parallel_stretches(*speakers)):
        source, target = (with_deltas(f.mel_cepstrum[:, 1:], 1) for f in (pair.source, pair.target))
        rows.append(np.hstack([source[pair.source_frames], target[pair.target_frames]]))
    frames = np.resize(np.vstack(rows), (FRAMES, 96)).astype(np.float32)  # for both
    start = fit_mixture(frames, COMPONENTS, iterations=0)

    def ours() -> Mixture:
        mixture = start
        with single_threaded_blas():
            for _ in range(ITERATIONS):
                mixture = maximise(frames, mixture.responsibilities(frames)[0])
        return mixture

    precisions = np.linalg.inv(start.covariances)
    theirs = GaussianMixture(
        COMPONENTS,
        max_iter=ITERATIONS,
        tol=0,
        init_params="random_from_data",  # replaced by the shared start, and costs no time
        weights_init=start.weights.astype(np.float32),
        means_init=start.means.astype(np.float32),
        precisions_init=((precisions + precisions.mT) / 2).astype(np.float32),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        their_seconds, _ = timed(lambda: theirs.fit(frames))
    our_seconds, mixture = timed(ours, repeats=3)
    their_seconds /= ITERATIONS + 1  # it ends with one more E step
    our_seconds /= ITERATIONS
    table_row(
        "One EM iteration; log-likelihood per frame",
        f"{their_seconds:.2f} s",
        f"{our_seconds:.3f} s",
        f"{their_seconds / our_seconds:.1f}",
        f"{theirs.score(frames):.3f}",
        f"{mixture.responsibilities(frames)[1].mean():.3f}",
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


if __name__ == "__main__":
    table_head("Task; result", "Peer", "vclab", "Ratio", "Their result", "Ours")
    compare_em(load_corpus("arctic"))
    compare_training(load_corpus("arctic"))
