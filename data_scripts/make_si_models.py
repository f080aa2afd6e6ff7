"""Train the speaker-independent models that ship in vclab/systems/si/shipped.

Needs the real recordings, and the neural extra for the classifier. A model's name is its units
and its number of mixtures. To train one of your own, for `--set si_model=mine/phones-800.npz`:

    python -m data_scripts.make_si_models phones-800 --output mine
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_scripts import unit_tables
from vclab.corpora.download import require
from vclab.corpora.librispeech import librispeech_speakers
from vclab.corpora.speakers import read_speaker
from vclab.speech.features import Features
from vclab.speech.labelling import with_phone_times
from vclab.speech.settings import Analysis
from vclab.systems import storage
from vclab.systems.codebook import observations
from vclab.systems.si import units
from vclab.systems.si.model import LAYOUTS, SHIPPED, SiModel
from vclab.systems.si.unit_mixtures import UnitMixtures

NAMES = ["phones-40", "phones-200", "phones-1720", "triphones-1720", "classifier-118"]
TIED_TRIPHONES = 172
CREDIT = "Trained on LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015), CC BY 4.0."


def train_si_model(name: str, speech: Sequence[Features]) -> SiModel:
    kind, _, size = name.partition("-")
    frames = np.vstack([observations(one) for one in speech])
    contexts = np.vstack([units.frame_contexts(one) for one in speech])
    table = {
        "phones": unit_tables.phone_table,
        "classifier": unit_tables.state_table,
        "triphones": lambda: unit_tables.triphone_table(frames, contexts, TIED_TRIPHONES),
    }[kind]()
    labels = table[tuple(contexts.T)].astype(int)
    if len(np.unique(labels)) <= table.max():
        raise SystemExit("These speakers do not say every phone. Give more speech.")
    mixtures = UnitMixtures.fit(frames, labels, int(size), iterations=15, seed=0)
    if kind != "classifier":
        return SiModel(CREDIT, table, mixtures)
    from data_scripts.classifier_training import train_classifier

    return SiModel(CREDIT, table, mixtures, train_classifier(speech, labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--librispeech", type=Path)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    options = parser.parse_args()
    speakers = librispeech_speakers(options.librispeech or require("LibriSpeech") / "LibriSpeech")
    if not speakers:
        raise SystemExit(f"{options.librispeech}: holds no LibriSpeech.")
    speech = [*read_speaker(said, Analysis()) for said in speakers.values()]
    speech = [one for one in with_phone_times(speech) if one.recording.phones]
    for name in options.names:
        model = train_si_model(name, speech)
        storage.write(model, LAYOUTS, options.output / f"{name}.npz", overwrite=True, compress=True)
        print(f"{name}: {len(model.mixtures.owners)} mixtures in {len(model.unit_phones)} units")


if __name__ == "__main__":
    main()
