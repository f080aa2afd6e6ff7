"""Train vclab/speech/files/bandwidth.npz on the LibriSpeech speakers (CC BY 4.0)."""

import numpy as np

from vclab.algorithms.em import fit_mixture
from vclab.corpora.download import require
from vclab.corpora.librispeech import librispeech_speakers
from vclab.speech.files.bandwidth import MIXTURE, band_levels

if __name__ == "__main__":
    speakers = librispeech_speakers(require("LibriSpeech") / "LibriSpeech").values()
    rows = [
        np.hstack(band_levels(one.load().samples)[:2])[::5] for said in speakers for one in said
    ]
    joint = fit_mixture(np.vstack(rows), 16, variance_floor=0.05)
    parts = {"weights": joint.weights, "means": joint.means, "covariances": joint.covariances}
    np.savez_compressed(
        MIXTURE, allow_pickle=False, **{k: v.astype(np.float32) for k, v in parts.items()}
    )
