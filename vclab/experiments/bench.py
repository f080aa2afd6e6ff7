"""`vclab.compare`: train any systems on any speakers, and score what comes out. Lesson 14."""

import traceback
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import joblib
import numpy as np

from vclab.corpora.catalogue import NOISE_FILES, noise_file
from vclab.corpora.corpus import Corpus, Utterance
from vclab.experiments.comparison import Comparison
from vclab.experiments.entrants import (
    TARGET,
    UNCONVERTED,
    Entrant,
    as_folder_name,
    entrants_of,
    held_out_as,
)
from vclab.experiments.runner import Outcome, claim_folder, fingerprint, run_cells
from vclab.experiments.scorer import Scorer, as_written
from vclab.experiments.trials import Folder, Trial, named_corpora, own_corpus, split_up
from vclab.speech.features import check_usable
from vclab.speech.files.media import load_recording
from vclab.speech.noise import POWER_SLOPES, add_noise
from vclab.speech.pairing import paired_indices
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.extras import has_extra, install_hint
from vclab.support.notices import muted
from vclab.support.types import AnyPath
from vclab.systems.model import Model
from vclab.systems.training import fit, read_speech, training_split

CLEAN = "clean"


@dataclass(frozen=True)
class Condition:
    label: str = CLEAN
    noise: str | Recording | None = None
    snr_db: float = np.inf

    def applied(self, clean: Recording, seed: int) -> Recording:
        """Every system hears the same mixture. The ratio holds within the band that is analysed."""
        if self.noise is None:
            return clean
        noisy = add_noise(
            clean.resampled(min(clean.rate, 16000)), self.noise, snr_db=self.snr_db, seed=seed
        )
        return replace(noisy, samples=noisy.samples / max(np.abs(noisy.samples).max(), 1))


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
    entrants, conditions = entrants_of(systems), conditions_of(noise, snr_db)
    corpora = named_corpora(_listed(corpus), split)
    corpora += [
        own_corpus(*pair) for pair in [*pairs, *([(source, target)] if source and target else [])]
    ]
    if not corpora or bool(source) != bool(target):
        raise VclabError("Give the speakers: a source and a target, or a corpus.")
    if len({one.name for one in corpora}) < len(corpora):
        corpora = [replace(one, name=f"{one.name}-{n}") for n, one in enumerate(corpora, start=1)]
    if any(one.files for one in entrants) and len(corpora) * len(conditions) > 1:
        raise VclabError(
            "A folder of output holds one pair of speakers in one condition. Compare each apart."
        )
    folders = [one.files for one in entrants if one.files and not folds]
    if folders and (converted := held_out_as(corpora[0], folders, hold_out)):
        corpora, hold_out, split = [converted], None, "development"
    trials = [one for each in corpora for one in split_up(each, split, hold_out, folds, seed)]
    folder = Path(output or mkdtemp(prefix="vclab-compare-"))
    cell_folder = claim_folder(
        folder, "compare", ("scores.csv", "report.html", "audio", "table.md", "table.tex")
    )

    files = [file for one in entrants for file in one.files[:1]] + [
        file for t in trials for file in t.held_out[0] if file
    ]
    rates = [one.preset.analysis.rate for one in entrants if one.preset] + [
        file.load().rate for file in files
    ]
    analysis = Analysis(rate=16000 if min(rates) >= 16000 else 8000)
    remarks = [f"Data: {one.description}." for one in corpora]
    if analysis.rate < 16000:
        remarks.append("Some sounds are narrow-band, so every MCD is taken at 8 kHz.")
    if judges and not has_extra("judges"):
        remarks.append(
            f"Word errors, similarity and naturalness are missing. Judging {install_hint('judges')}"
        )

    cells, with_judges = {}, judges and has_extra("judges")
    for trial in trials:
        said = trial.training
        data = [
            *said.source_train,
            *said.target_only_train,
            *(f for pair in trial.held_out for f in pair if f),
        ]
        context = (
            fingerprint(data),
            len(trial.held_out),
            said.name,
            len(corpora),
            seed,
            analysis,
            with_judges,
        )
        for entrant in entrants:
            place = Path(entrant.label, as_folder_name(said.name) * (len(corpora) > 1))
            key = context, conditions, repr(entrant), entrant.files and fingerprint(entrant.files)
            cells[joblib.hash(key)] = partial(
                run, entrant, Scorer(trial, analysis, with_judges), conditions, seed, place
            )
    scores, notes = run_cells(cells, cell_folder, folder / "audio", scheduler)
    comparison = Comparison(scores, folder, [*remarks, *notes])
    comparison.write()
    return comparison


def conditions_of(
    noise: AnyPath | Sequence[AnyPath], snr_db: float | Sequence[float]
) -> list[Condition]:
    """Each noise at each SNR. A noise is "clean", a colour, a recorded one's name, or a file."""
    conditions: dict[str, Condition] = {}
    for name, ratio in product(_listed(noise), _listed(snr_db)):
        if not -50 <= ratio <= 100:
            raise VclabError(f"The SNR must lie between -50 and 100 dB, not {ratio}.")
        label, sound = as_folder_name(f"{Path(name).stem}-{ratio:g}dB"), name
        if name not in (CLEAN, *POWER_SLOPES):
            check_usable(sound := load_recording(noise_file(name) if name in NOISE_FILES else name))
        if label in conditions:
            raise VclabError(f"Two noises are called {label}. Rename one of the files.")
        conditions |= (
            {CLEAN: Condition()} if name == CLEAN else {label: Condition(label, sound, ratio)}
        )
    return [*conditions.values()]


def run(
    entrant: Entrant, scorer: Scorer, conditions: Sequence[Condition], seed: int, place: Path
) -> Outcome:
    """One system in one trial. Whatever goes wrong in it stops no other."""
    trial, outcome = scorer.trial, Outcome([])
    who = f"{entrant.label} on {trial.training.name}"
    try:
        model = trained(entrant, trial)
    except Exception as error:  # a user's class may raise anything
        return Outcome([], failures=[f"Failed: {who}: {described(error)}"])
    for condition, (source, target) in product(conditions, trial.held_out):
        sentence = source.path.stem
        try:
            if entrant.label != TARGET:
                mixture_seed = zlib.crc32(f"{seed} {sentence!a}".encode())
                sound = as_written(
                    _sound(entrant, model, source, condition.applied(source.load(), mixture_seed))
                )
                row = scorer.scores(sound, source, target)
            elif target:
                sound = as_written(target.load())
                row = scorer.judged(sound, target.text or source.text, source)
            else:
                continue
        except Exception as error:
            outcome.failures.append(f"Failed: {who}, {sentence}: {described(error)}")
            continue
        stem = (place / (condition.label * (condition.label != CLEAN)) / sentence).as_posix()
        labels = {
            "system": entrant.label,
            "sentence": sentence,
            "pair": trial.training.name,
            "condition": condition.label,
        }
        outcome.rows.append(
            labels
            | {name: np.asarray(value).item() for name, value in row.items()}
            | {"audio": f"audio/{stem}.wav"}
        )
        outcome.sounds[stem] = sound
    return outcome


def trained(entrant: Entrant, trial: Trial) -> Model | None:
    if (preset := entrant.preset) is None:
        return None
    return fit(preset, read_speech(preset, *training_split(trial.training, preset), entrant.lips))


def described(error: Exception) -> str:
    """One line, with the place in the user's own code where that is not vclab's error."""
    if isinstance(error, VclabError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"in {place.name}, {Path(place.filename).name} line {place.lineno}"
    return f"{type(error).__name__}: {error} ({where})"


def _sound(entrant: Entrant, model: Model | None, source: Utterance, heard: Recording) -> Recording:
    if model:
        with muted():  # about noise, which the condition has added
            return model.convert(heard).recording
    if entrant.label == UNCONVERTED:
        return heard
    if not (found := paired_indices([source], entrant.files)):
        raise VclabError("its folder has no file of that name.")
    named = [j for _, j in found if entrant.files[j].path.stem == source.path.stem]
    return entrant.files[(named or [found[0][1]])[0]].load()


def _listed(value: Any) -> list[Any]:
    return (
        [*value]
        if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)
        else [value]
    )
