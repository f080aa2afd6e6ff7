"""Running an experiment's cells on all cores, and keeping each one as it finishes."""

import functools
import hashlib
import json
import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import metadata
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import pooch
lazy from distributed import Client

from vclab.corpora.corpus import Utterance
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.files import write_file
from vclab.support.parallel import progress, worker_processes

PACKAGE = Path(__file__).parents[1]
RESULT_MAKERS = ("algorithms", "corpora", "evaluation", "experiments", "speech", "systems")
LIBRARIES = {"vclab", "numpy", "scipy", "numba", "scikit-learn", "librosa", "pyworld", "soxr", "av"}
LIBRARIES |= {"opencv-contrib-python-headless", "pocketsphinx", "torch", "transformers"}


@dataclass(frozen=True)
class Outcome:
    """What one cell gives: rows of a table, and sounds by their path less `.wav`."""

    rows: list[dict[str, Any]]
    sounds: dict[str, Recording] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # a cell with any is run again next time


type Cell = Callable[[], Outcome]


@functools.cache
def versions() -> dict[str, str]:
    """Of the libraries that results depend on."""
    installed = {one.name.lower(): one.version for one in metadata.distributions()}
    return {name: installed[name] for name in sorted(LIBRARIES & installed.keys())}


def fingerprint(utterances: Iterable[Utterance]) -> str:
    """A hash of all that a cell depends on besides its settings: data, code and libraries."""
    data = [(one.name, pooch.file_hash(str(one.path)), one.text, one.words) for one in utterances]
    files = [*(PACKAGE / part).rglob("*") for part in RESULT_MAKERS]
    code = sorted(pooch.file_hash(str(path)) for path in files if path.suffix in (".py", ".npz"))
    return hashlib.sha256(json.dumps([data, code, versions()]).encode()).hexdigest()


def claim_folder(folder: Path, experiment: str, outputs: Sequence[str]) -> Path:
    """Where to keep the cells. It marks `folder` as this experiment's, whose outputs may go."""
    cell_folder = folder / "cells" / experiment
    if not cell_folder.exists() and any((folder / name).exists() for name in outputs):
        raise VclabError(f"{folder}: holds other results. Choose another folder.")
    write_file(
        cell_folder / "about.txt",
        "Finished cells. Delete the .json files to run them all again.\n",
        overwrite=True,
    )
    return cell_folder


def run_cells(
    cells: Mapping[str, Cell], cell_folder: Path, sound_folder: Path, scheduler: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Every cell's rows, and its failures and notices. A cell is reused if its key is the same."""
    done = {key: _finished(cell_folder / f"{key}.json", sound_folder) for key in cells}
    if waiting := [key for key in cells if not done[key]]:
        with _workers(scheduler), warnings.catch_warnings():
            # joblib renews a worker whose memory has grown, which loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped")
            run = joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator_unordered")
            finished = run(joblib.delayed(_heard_out)(key, cells[key]) for key in waiting)
            for key, outcome, notices in progress(
                finished, "Cells", len(cells), len(cells) - len(waiting)
            ):
                hashes = {}
                for stem, sound in outcome.sounds.items():
                    save_recording(sound, path := sound_folder / f"{stem}.wav", overwrite=True)
                    hashes[stem] = pooch.file_hash(str(path))
                done[key] = {
                    "rows": outcome.rows,
                    "sounds": hashes,
                    "notes": outcome.failures + notices,
                }
                if not outcome.failures:
                    write_file(cell_folder / f"{key}.json", json.dumps(done[key]), overwrite=True)
    notes = [*dict.fromkeys(*one["notes"] for one in done.values())]
    if not (rows := [*one["rows"] for one in done.values()]):
        raise VclabError(f"Nothing could be scored. {' '.join(notes[:1])}")
    return pd.DataFrame(rows), notes


def _heard_out(key: str, cell: Cell) -> tuple[str, Outcome, list[str]]:
    """A worker's notices go into the report once, and not onto the screen from each cell."""
    logger, notices = logging.getLogger("vclab"), BufferingHandler(10**6)
    logger.addHandler(notices)
    try:
        return key, cell(), [record.getMessage() for record in notices.buffer]
    finally:
        logger.removeHandler(notices)


def _finished(path: Path, sound_folder: Path) -> dict[str, Any]:
    """A stored cell, unless it is damaged or its sounds have been replaced since."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        cell = json.loads(path.read_text("utf-8"))
        if all(
            pooch.file_hash(str(sound_folder / f"{stem}.wav")) == one
            for stem, one in cell["sounds"].items()
        ):
            return cell
    return {}


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        with worker_processes():
            yield
        return
    require_extra("cluster", "--scheduler")
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise VclabError(
            f"{scheduler}: no Dask scheduler answers there. Start one first."
        ) from error
    with client, joblib.parallel_config(backend="dask"):
        yield
