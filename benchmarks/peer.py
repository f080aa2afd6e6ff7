"""The usual pipeline: pyworld, pysptk, librosa's DTW, scikit-learn's mixture, nnmnkwii's MLPG."""

from collections.abc import Sequence
from pathlib import Path

import librosa
import numpy as np
import pysptk
import soundfile
from nnmnkwii.baseline.gmm import MLPG
from nnmnkwii.preprocessing import delta_features
from sklearn.mixture import GaussianMixture

from vclab.speech.world import pyworld
from vclab.support.types import Array

RATE, WARPING, ORDER = 16000, 0.42, 24
WINDOWS = [(0, 0, np.array([1.0])), (1, 1, np.array([-0.5, 0.0, 0.5]))]


def analyse(path: Path) -> tuple[Array, Array, Array, Array]:
    """Samples, F0, mel-cepstra, and which frames are speech."""
    samples, _ = soundfile.read(path)
    f0, times = pyworld.dio(samples, RATE)
    f0 = pyworld.stonemask(samples, f0, times, RATE)
    envelope = pyworld.cheaptrick(samples, f0, times, RATE)
    power = envelope.mean(axis=1)
    return samples, f0, pysptk.sp2mc(envelope, ORDER, WARPING), power > power.max() * 10**-3.5


class Peer:
    def __init__(self, source_paths: Sequence[Path], target_paths: Sequence[Path]) -> None:
        sources, targets = ([analyse(path) for path in x] for x in (source_paths, target_paths))
        joint = []
        for pair in zip(sources, targets, strict=True):
            x, y = (delta_features(mc[:, 1:], WINDOWS)[speech] for _, _, mc, speech in pair)
            _, path = librosa.sequence.dtw(x[:, :ORDER].T, y[:, :ORDER].T)
            joint.append(np.hstack([x[path[::-1, 0]], y[path[::-1, 1]]]))
        self.mapping = MLPG(GaussianMixture(32, random_state=0).fit(np.vstack(joint)), WINDOWS)
        self.variance = np.mean([mc[speech, 1:].var(axis=0) for _, _, mc, speech in targets], 0)
        self.log_f0 = [
            np.log(np.concatenate([f0[f0 > 0] for _, f0, _, _ in x])) for x in (sources, targets)
        ]

    def convert(self, path: Path) -> tuple[Array, Array]:
        """Mel-cepstra before global variance, and samples made with it."""
        samples, f0, cepstrum, speech = analyse(path)
        cepstrum[:, 1:] = self.mapping.transform(delta_features(cepstrum[:, 1:], WINDOWS))
        sharpened, timbre = cepstrum.copy(), cepstrum[speech, 1:]
        stretch = np.sqrt(self.variance / timbre.var(axis=0))
        sharpened[:, 1:] = timbre.mean(axis=0) + (cepstrum[:, 1:] - timbre.mean(axis=0)) * stretch
        aperiodicity = pyworld.d4c(samples, f0, np.arange(len(f0)) * 0.005, RATE)
        source, target = self.log_f0
        standard = (np.log(f0[f0 > 0]) - source.mean()) / source.std()
        f0[f0 > 0] = np.exp(target.mean() + target.std() * standard)
        envelope = pysptk.mc2sp(sharpened, WARPING, 1024)
        return cepstrum, pyworld.synthesize(f0, envelope, aperiodicity, RATE)
