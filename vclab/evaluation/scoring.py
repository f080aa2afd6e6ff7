"""Scoring files: one converted recording against one target, or two folders of them. Lesson 01."""

from pathlib import Path

from vclab.corpora.corpus import Utterance
from vclab.corpora.folder import read_folder, some_of
from vclab.evaluation.distortion import recording_mcd, shared_rate
from vclab.speech.pairing import HOW_TO_PAIR, paired_indices
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import keep_usable


def score_files(converted: Path, target: Path) -> dict[str, float]:
    """The MCD in dB of each converted file against the target's reading of its sentence."""
    if converted.is_dir() != target.is_dir():
        raise VclabError(f"{converted} and {target}: give two files, or two folders that exist.")
    pairs = [(converted, target)]
    if converted.is_dir():
        ours, theirs = read_folder(converted), read_folder(target)
        partners = dict(reversed(paired_indices(ours, theirs)))  # a file's first partner counts
        pairs = [(ours[i].path, theirs[j].path) for i, j in sorted(partners.items())]
        if not pairs:
            raise VclabError(f"{converted} and {target}: share no sentence. {HOW_TO_PAIR}")
        for path in sorted({one.path for one in ours} - dict(pairs).keys()):
            notify(f"Left out {path}: {target} holds no file of that name or transcript.")

    def score(pair: tuple[Path, Path]) -> tuple[str, float, int]:
        recordings = [Utterance(path).load() for path in pair]
        return (
            recordings[0].name,
            recording_mcd(*recordings),
            shared_rate(*(one.rate for one in recordings)),
        )

    scores = keep_usable(score, pairs, "Scoring")
    if narrow := [name for name, _, rate in scores if rate == 8000]:
        notify(
            f"Scored at 8 kHz, since it or its partner is under 16 kHz: {some_of(narrow)}. "
            "Such scores cannot be compared with those at 16 kHz."
        )
    return {name: distortion for name, distortion, _ in scores}
