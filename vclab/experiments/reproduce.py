"""`vclab reproduce`: run one paper's experiments, and write what they show."""

import json
import platform
import time
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from vclab.evaluation.distortion import RECIPE
from vclab.experiments import mapping_cells, mapping_report, nmf_cells, nmf_report
from vclab.experiments.claims import verdict_table
from vclab.experiments.runner import claim_folder, fingerprint, run_cells, versions
from vclab.experiments.study import Study
from vclab.experiments.tables import as_csv, as_text, heading, markdown
from vclab.experiments.trials import Folder, named_corpora, own_corpus
from vclab.support.errors import VclabError
from vclab.support.extras import has_extra, install_hint
from vclab.support.files import write_file
from vclab.support.types import AnyPath
from vclab.systems.presets import find_preset

STORED = Path(__file__).with_name("results")
CELLS: dict[str, Any] = {"multimodal-nmf": nmf_cells, "model-mapping": mapping_cells}
REPORTS: dict[str, Any] = {"multimodal-nmf": nmf_report, "model-mapping": mapping_report}
QUICK = "It is a quick run: a few sentences of one pair of speakers, too few for verdicts."


def reproduce(
    paper: str,
    folder: AnyPath,
    *,
    quick: bool = False,
    source: Folder | None = None,
    target: Folder | None = None,
    corpus: str | None = None,
    noise_files: Sequence[AnyPath] = (),
    judges: bool = True,
    scheduler: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Write results.csv, the report, a figure and sounds. A second run goes on from the first.

    Other speakers are two folders, `source` and `target`, or a `corpus` such as "grid:s3-s4".
    Further keywords change settings of the `paper` presets, as in `sparsity=0.2`.
    """
    plan, folder, start = CELLS[_known(paper)], Path(folder), time.perf_counter()
    if bool(source) != bool(target) or (source and corpus):
        raise VclabError("For other speakers, give both a source and a target, or else a corpus.")
    if noise_files and plan is mapping_cells:
        raise VclabError("model-mapping runs on clean speech. Leave the noise files out.")
    if "denoise" in settings:
        raise VclabError("The papers' systems hear the noise itself. Try denoise in `compare`.")
    changes = _changes(plan.METHODS, settings)
    cell_folder = claim_folder(folder, paper, ("results.csv", "report.md", "run.json", "audio"))
    names = [corpus] if corpus else plan.CORPORA[: 1 if quick else None]
    split = "development" if quick else "test"
    corpora = [own_corpus(source, target)] if source and target else named_corpora(names, split)
    varied = [f"The speakers are others: {corpora[0].description}."] if source or corpus else []
    varied += changes.values()
    if (earlier := folder / "run.json").exists():
        run = json.loads(earlier.read_text("utf-8"))
        if not run["quick"] and (quick or run.get("varied", []) != varied):
            raise VclabError(f"{folder}: holds a different, whole run. Choose another folder.")

    said = [(c.source_train, c.target_only_train, *c.development, *c.test) for c in corpora]
    context = fingerprint(one for parts in said for one in chain(*parts) if one.path.exists())
    noises, can_judge = tuple(map(Path, noise_files)), judges and has_extra("judges")
    study = Study((*corpora,), (*changes,), noises, quick, can_judge, context)
    cells = {joblib.hash(cell.args): cell for cell in plan.cells(study)}
    results, notes = run_cells(cells, cell_folder, folder / "audio", scheduler)

    differences = [QUICK] * quick + varied + [f"A noise is added: {one.name}." for one in noises]
    notes += [f"Judging {install_hint('judges')}"] * (judges and not can_judge)
    run = {"paper": paper, "quick": quick, "varied": varied, "differences": differences}
    run |= {"seconds": round(time.perf_counter() - start), "fingerprint": context}
    run["seeds"] = "0 for folds and training; noise seeds are in results.csv"
    run["versions"] = versions() | {"python": platform.python_version()}
    contents = {
        "results.csv": as_csv(results, digits=5),
        "report.md": report(paper, results, differences, notes),
        "run.json": json.dumps(run, indent=2) + "\n",
    } | {f"{name}.png": draw(results).png for name, draw in REPORTS[paper].FIGURES.items()}
    for name, data in contents.items():
        write_file(folder / name, data, overwrite=True)
    return results


def stored_results(paper: str) -> pd.DataFrame:
    """The per-utterance results of a whole run, as they ship with vclab. Lessons 06 and 10."""
    return pd.read_csv(STORED / f"{_known(paper)}.csv")


def verdicts(paper: str, results: pd.DataFrame) -> pd.DataFrame:
    """Each claim, the paper's number, ours with its 95% interval, and the verdict."""
    return verdict_table(REPORTS[_known(paper)].claims(results), results)


def report(
    paper: str, results: pd.DataFrame, differences: Sequence[str] = (), notes: Sequence[str] = ()
) -> str:
    """How the run differs from ours, the verdicts and the tables, as Markdown."""
    ours = REPORTS[paper]
    parts = [f"# {paper}", "## How this run differs from ours"]
    parts += [*map(as_text, differences or ["In nothing."]), "## Verdicts"]
    parts += [markdown(verdicts(paper, results)), f"{ours.NOTE} {RECIPE}.", *map(as_text, notes)]
    for title, table in zip(ours.TITLES, ours.tables(results).values(), strict=True):
        shown = table.round(2).reset_index().rename(columns=heading).astype(object).fillna("")
        parts += [f"## {title}", markdown(shown)] if table.size else []
    return "\n\n".join(parts) + "\n"


def _known(paper: str) -> str:
    if paper not in REPORTS:
        raise VclabError(f"There is no experiment {paper!r}. Choose from {', '.join(REPORTS)}.")
    return paper


def _changes(methods: Sequence[str], settings: dict[str, Any]) -> dict[tuple[str, Any], str]:
    """Each setting with its checked value, and a sentence about it."""
    presets, changes = [find_preset(method, "paper") for method in methods], {}
    for name, given in sorted(settings.items()):
        preset = next((one for one in presets if name in one.declared), presets[0])
        value = preset.changed(**{name: given}).settings[name]
        changes[name, value] = f"{name} is {value}, where the preset has {preset.settings[name]}."
    return changes
