"""Running an experiment's cells on all cores, and keeping each one as it finishes."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import pooch

from vclab.corpora.corpus import Utterance
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.files import atomic_write
from vclab.support.notices import muted
from vclab.support.parallel import progress

PACKAGE = Path(__file__).parents[1]
RESULT_MAKERS = ("algorithms", "corpora", "evaluation", "experiments", "speech", "systems")


@dataclass(frozen=True)
class Outcome:
    """What one cell gives: rows of results.csv, and sample sounds by file stem."""

    rows: list[dict[str, Any]]
    sounds: dict[str, Recording] = field(default_factory=dict)


Cell = partial[Outcome]  # a module-level function with all of its arguments


def fingerprint(utterances: Iterable[Utterance], versions: dict[str, str]) -> str:
    """A hash of all that a cell depends on besides its arguments: data, code and libraries."""
    data = [(pooch.file_hash(str(one.path)), one.text, one.words) for one in utterances]
    files = [path for part in RESULT_MAKERS for path in (PACKAGE / part).rglob("*")]
    code = sorted(pooch.file_hash(str(path)) for path in files if path.suffix in (".py", ".npz"))
    return hashlib.sha256(json.dumps([data, code, versions]).encode()).hexdigest()


def run_cells(
    cells: Sequence[Cell],
    cell_folder: Path,
    sound_folder: Path,
    context: str,
    scheduler: str | None = None,
    prepare: Callable[[], object] = lambda: None,
) -> pd.DataFrame:
    """Every cell's rows. A cell is reused only if its arguments and `context` are unchanged."""
    keys = [(cell.func.__qualname__, cell.args, cell.keywords, context) for cell in cells]
    paths = [cell_folder / f"{joblib.hash(key)}.json" for key in keys]
    if waiting := [index for index, path in enumerate(paths) if _rows_in(path) is None]:
        prepare()
        with _workers(scheduler), warnings.catch_warnings():
            # joblib renews a worker whose memory has grown, which loses nothing.
            warnings.filterwarnings("ignore", "A worker stopped")
            run = joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator_unordered")
            finished = run(joblib.delayed(_numbered)(index, cells[index]) for index in waiting)
            for index, outcome in progress(
                finished, "Cells", len(cells), done=len(cells) - len(waiting)
            ):
                for stem, sound in outcome.sounds.items():
                    save_recording(sound, sound_folder / f"{stem}.wav", overwrite=True)
                with atomic_write(paths[index], overwrite=True) as scratch:
                    scratch.write_text(json.dumps(outcome.rows), "utf-8")
    return pd.DataFrame([row for path in paths for row in _rows_in(path) or []])


def _numbered(index: int, cell: Cell) -> tuple[int, Outcome]:
    with muted():  # each worker would repeat what `prepare` has reported
        return index, cell()


def _rows_in(path: Path) -> list[dict[str, Any]] | None:
    try:
        return json.loads(path.read_text("utf-8"))
    except (OSError, ValueError):
        return None


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    require_extra("cluster", "--scheduler")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise VclabError(
            f"{scheduler}: no Dask scheduler answers there. Start one first."
        ) from error
    with client, joblib.parallel_config(backend="dask"):
        yield
