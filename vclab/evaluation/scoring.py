"""Scoring files: one converted recording against one target, or two folders of them. Lesson 01."""

from pathlib import Path

from vclab.corpora.folder import read_folder
from vclab.evaluation.distortion import recording_mcd
from vclab.speech.files.media import load_recording
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import keep_usable


def score_files(converted: Path, target: Path) -> dict[str, float]:
    """The MCD in dB of each converted file against the target's file of the same name."""
    if converted.is_dir() != target.is_dir():
        raise VclabError(f"{converted} and {target}: give two files, or two folders that exist.")
    pairs = [(converted, target)]
    if converted.is_dir():
        targets = {partner_key(one.path.name): one.path for one in read_folder(target)}
        paths = [one.path for one in read_folder(converted)]
        pairs = [
            (path, targets[key]) for path in paths if (key := partner_key(path.name)) in targets
        ]
        if not pairs:
            raise VclabError(f"{converted} and {target}: no two files share a name.")
        for path in sorted(set(paths) - dict(pairs).keys()):
            notify(f"Left out {path}: {target} holds no file of that name.")

    def score(pair: tuple[Path, Path]) -> tuple[str, float]:
        return pair[0].name, recording_mcd(*map(load_recording, pair))

    return dict(keep_usable(score, pairs, "Scoring"))
