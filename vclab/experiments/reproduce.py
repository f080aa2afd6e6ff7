"""`vclab reproduce`: run one paper's experiments, and write what they show."""

import json
import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from vclab.corpora.catalogue import load_corpus
from vclab.evaluation.distortion import RECIPE
from vclab.experiments import mapping_cells, mapping_report, nmf_cells, nmf_report
from vclab.experiments.claims import markdown, verdict_table
from vclab.experiments.runner import claim_folder, fingerprint, run_cells, versions
from vclab.support.errors import VclabError
from vclab.support.extras import has_extra, install_hint
from vclab.support.files import atomic_write
from vclab.support.notices import notify
from vclab.support.types import AnyPath

STORED = Path(__file__).with_name("results")
REPORTS: dict[str, Any] = {"multimodal-nmf": nmf_report, "model-mapping": mapping_report}
REMARKS = {
    "multimodal-nmf": "Frames are paired by one DTW of the clean source, word by word.",
    "model-mapping": "The paper has only opinion scores. These measures stand in for listeners.",
}


def reproduce(
    paper: str,
    folder: AnyPath,
    *,
    quick: bool = False,
    scheduler: str | None = None,
    noise_files: Sequence[AnyPath] = (),
) -> pd.DataFrame:
    """Write results.csv, the report, figures and sounds. A second run goes on from the first."""
    _check_paper(paper)
    folder, start = Path(folder), time.perf_counter()
    own_cells = claim_folder(folder, paper, ("results.csv", "report.md", "run.json", "audio"))
    prepare: Callable[[], object]  # fills the feature cache once, so that the workers need not
    if paper == "multimodal-nmf":
        corpora, prepare = [load_corpus("grid")], nmf_cells.training_speech
        cells = [*nmf_cells.cells(quick=quick, noise_files=[*map(Path, noise_files)])]
    else:
        if noise_files:
            raise VclabError("model-mapping runs on clean speech. Leave the noise files out.")
        if not has_extra("neural"):
            notify(f"Word error rate is left out. It {install_hint('neural')}")
        corpora = [load_corpus(name) for name in mapping_cells.DIRECTIONS.values()]
        cells, prepare = (
            [*mapping_cells.cells(quick=quick)],
            lambda: [
                mapping_cells.training_speech(one) for one in {cell.args[0] for cell in cells}
            ],
        )
    utterances = [
        one
        for c in corpora
        for one in (*c.source_train, *c.target_only_train, *sum(c.development + c.test, ()))
    ]
    context = fingerprint(utterances)
    prepare()
    keyed = {joblib.hash((cell.func.__qualname__, cell.args, context)): cell for cell in cells}
    results, _ = run_cells(keyed, own_cells, folder / "audio", scheduler)
    _write(
        folder / "results.csv",
        results.to_csv(index=False, float_format="%.6g", lineterminator="\n"),
    )
    _write(folder / "report.md", report(paper, results))
    for name, picture in REPORTS[paper].figures(results).items():
        with atomic_write(folder / f"{name}.png", overwrite=True) as scratch:
            scratch.write_bytes(picture.png)
    record = {
        "paper": paper,
        "quick": quick,
        "seconds": round(time.perf_counter() - start),
        "seeds": "0 for training; noise seeds are in results.csv",
        "fingerprint": context,
        "versions": versions() | {"python": platform.python_version()},
    }
    _write(folder / "run.json", json.dumps(record, indent=2) + "\n")
    return results


def stored_results(paper: str) -> pd.DataFrame:
    """The per-utterance results of a whole run, as they ship with vclab. Lessons 06 and 10."""
    _check_paper(paper)
    return pd.read_csv(STORED / f"{paper}.csv")


def verdicts(paper: str, results: pd.DataFrame) -> pd.DataFrame:
    """Each claim, the paper's number, ours with a 95% paired bootstrap interval, the verdict."""
    return verdict_table(REPORTS[paper].claims(results))


def report(paper: str, results: pd.DataFrame) -> str:
    """The verdicts and the tables, as Markdown."""
    parts = [f"# {paper}", f"{RECIPE}. {REMARKS[paper]}", markdown(verdicts(paper, results))]
    for name, table in REPORTS[paper].tables(results).items():
        parts += [f"## {name}", markdown(table.round(2).reset_index())] if len(table) else []
    return "\n\n".join(parts) + "\n"


def _check_paper(paper: str) -> None:
    if paper not in REPORTS:
        raise VclabError(f"There is no experiment {paper!r}. Choose from {', '.join(REPORTS)}.")


def _write(path: Path, text: str) -> None:
    with atomic_write(path, overwrite=True) as scratch:
        scratch.write_text(text, "utf-8")
