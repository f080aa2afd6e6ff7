"""`vclab.compare`: train any systems on any speakers, and score what comes out. Lesson 14."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import joblib

from vclab.corpora.corpus import Corpus
from vclab.evaluation.distortion import shared_rate
from vclab.experiments.comparison import Comparison
from vclab.experiments.conditions import CLEAN, conditions_of
from vclab.experiments.entrants import Entrant, as_folder_name, entrants_of, held_out_as
from vclab.experiments.heats import Heat
from vclab.experiments.runner import claim_folder, fingerprint, run_cells
from vclab.experiments.scorer import Scorer
from vclab.experiments.trials import Folder, Trial, named_corpora, own_corpus, split_up
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.extras import has_extra, install_hint
from vclab.support.parallel import attempt_all
from vclab.support.types import AnyPath

OUTPUTS = ("scores.csv", "report.html", "audio", "table.md", "table.tex")


def compare(
    systems: Sequence[Any] | Mapping[str, Any],
    *,
    source: Folder | None = None,
    target: Folder | None = None,
    pairs: Sequence[tuple[Folder, Folder]] = (),
    corpus: str | Corpus | Sequence[str | Corpus] = (),
    split: str = "development",
    hold_out: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    noise: AnyPath | Sequence[AnyPath] = CLEAN,
    snr_db: float | Sequence[float] = 5,
    judges: bool = True,
    output: AnyPath | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Train each system, convert sentences that it has not heard, and measure the WAV files.

    A system is a method such as "nmf" or "nmf:paper,lip_weight=5", a class, a pair of either and
    its settings, or a folder of another tool's output. A dictionary gives them labels. Speakers
    are `source` and `target`, several such `pairs`, or corpora. A second run into the same
    `output` folder goes on from the first.
    """
    if bool(source) != bool(target):
        raise VclabError("Give both a source and a target.")
    entrants, conditions = entrants_of(systems), conditions_of(noise, snr_db)
    corpora = _corpora(corpus, [*pairs, (source, target)] if source and target else pairs, split)
    if folders := [one.files for one in entrants if one.files]:
        if len(corpora) * len(conditions) > 1:
            raise VclabError("A folder of output holds one pair of speakers, in one condition.")
        if not folds and (converted := held_out_as(corpora[0], folders, hold_out)):
            corpora, hold_out, split = [converted], None, "development"
    trials = [*split_up(each, split, hold_out, folds, seed) for each in corpora]
    folder = Path(output or mkdtemp(prefix="vclab-compare-"))
    cell_folder = claim_folder(folder, "compare", OUTPUTS)

    analysis = _shared_band(entrants, trials)
    remarks = [*{one.training.name: _data_of(one.training) for one in trials}.values()]
    if analysis.rate < 16000:
        remarks.append("Some sounds are narrow-band, so every MCD is taken at 8 kHz.")
    if judges and not (judges := has_extra("judges")):
        missing = "Word errors, similarity and naturalness are missing."
        remarks.append(f"{missing} Judging {install_hint('judges')}")

    cells = {}
    for trial in trials:
        said, held_out = trial.training, [one for pair in trial.held_out for one in pair if one]
        roles = said.source_train, said.target_train, said.target_only_train, trial.word_tokens
        data = [fingerprint(files) for files in (*roles, held_out)]
        for entrant in entrants:
            place = Path(entrant.label, as_folder_name(said.name) if len(corpora) > 1 else "")
            who = repr(entrant), entrant.files and fingerprint(entrant.files), said.name, str(place)
            key = joblib.hash((who, data, conditions, seed, analysis, judges))
            cells[key] = Heat(entrant, Scorer(trial, analysis, judges), conditions, seed, place)
    scores, notes = run_cells(cells, cell_folder, folder / "audio", scheduler)
    comparison = Comparison(scores, folder, [*remarks, *notes])
    comparison.write()
    return comparison


def _corpora(
    named: str | Corpus | Sequence[str | Corpus], pairs: Sequence[tuple[Folder, Folder]], split: str
) -> list[Corpus]:
    corpora = named_corpora([named] if isinstance(named, str | Corpus) else named, split)
    corpora += [own_corpus(*pair) for pair in pairs]
    if not corpora:
        raise VclabError("Give the speakers: a source and a target, or a corpus.")
    if len({one.name for one in corpora}) == len(corpora):
        return corpora
    return [replace(one, name=f"{one.name}-{n}") for n, one in enumerate(corpora, start=1)]


def _data_of(said: Corpus) -> str:
    counts = f"{len(said.source_train)} source and {len(said.target_train)} target recordings"
    alone = f", or {len(said.target_only_train)} with no source" * (
        said.target_only_train != said.target_train
    )
    return f"Data: {said.description}. Training has {counts}{alone}."


def _shared_band(entrants: Sequence[Entrant], trials: Sequence[Trial]) -> Analysis:
    """MCDs at two rates cannot be compared, so the narrowest sound decides for all."""
    files = [*one.files[:3] for one in entrants]
    files += [file for trial in trials for pair in trial.held_out[:3] for file in pair if file]
    rates, _ = attempt_all(lambda file: file.load().rate, files)
    rates += [one.preset.analysis.rate for one in entrants if one.preset]
    return Analysis(rate=shared_rate(*rates))
