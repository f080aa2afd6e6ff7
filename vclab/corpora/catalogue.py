"""Corpora by name, and the choice between the real recordings and the bundled ones. Lesson 00."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from vclab.corpora.arctic import arctic_corpus
from vclab.corpora.bundled import bundled_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.download import data_folder
from vclab.corpora.grid import grid_corpus
from vclab.corpora.vcc2018 import vcc2018_corpus
from vclab.support.errors import VclabError

REAL: dict[str, Callable[..., Corpus]] = {
    "grid": grid_corpus,
    "arctic": arctic_corpus,
    "vcc2018": vcc2018_corpus,
}
BUNDLED = {
    "bundled": ("digits", "sentences"),
    "bundled-digits": ("digits",),
    "bundled-sentences": ("sentences",),
}
REAL_AND_BUNDLED = {
    "audio-visual": ("grid", "bundled-digits"),
    "sentences": ("arctic", "bundled-sentences"),
}
NOISE_FILES = {
    "restaurant": "restaurant.ogg",
    "crowd": "crowd.mp3",
    "street": "street.ogg",
    "train": "train.ogg",
}


def load_corpus(name: str) -> Corpus:
    """grid, arctic, vcc2018 or bundled. A colon chooses the speakers, as in `arctic:slt-bdl`."""
    if name in BUNDLED:
        return bundled_corpus(*BUNDLED[name])
    family, _, pair = name.replace("arctic-reversed", "arctic:slt-bdl").partition(":")
    if family not in REAL or (pair and pair.count("-") != 1):
        raise VclabError(
            f"There is no corpus {name!r}. Choose from {', '.join([*REAL, *BUNDLED])}."
        )
    try:
        corpus = REAL[family](data_folder() / family, *filter(None, pair.split("-")))
    except FileNotFoundError as error:
        raise not_fetched(error.filename) from None
    for utterance in (
        *corpus.source_train,
        *corpus.target_only_train,
        *sum(corpus.development, ()),
    ):
        if not utterance.path.exists():
            raise not_fetched(utterance.path)
    return corpus


def available_corpus(kind: Literal["audio-visual", "sentences"]) -> Corpus:
    """The real recordings if they are there, else the bundled ones. `VCLAB_CORPUS` overrules."""
    real, bundled = REAL_AND_BUNDLED[kind]
    choice = os.environ.get("VCLAB_CORPUS", "")
    if choice not in ("", "real", "bundled"):
        raise VclabError(f"VCLAB_CORPUS is {choice!r}. Set it to real or bundled, or unset it.")
    try:
        return load_corpus(bundled if choice == "bundled" else real)
    except VclabError:
        if choice:
            raise
        return load_corpus(bundled)


def noise_file(name: str) -> Path:
    """The recorded noise of that name: restaurant, crowd, street or train."""
    path = data_folder() / "noise" / NOISE_FILES[name]
    if not path.exists():
        raise not_fetched(path)
    return path


def not_fetched(path: Path) -> VclabError:
    """The error for a missing file of the real recordings."""
    return VclabError(
        f"{path}: is missing. Get the real recordings (160 MB) with `vclab data fetch`, "
        "or set VCLAB_DATA to the folder that holds them."
    )
