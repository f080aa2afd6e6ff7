"""The experiments of the mapping paper, with the `paper` presets. Lesson 10."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from vclab.evaluation import measures
from vclab.evaluation.distortion import mean_distortion, without_band_edge
from vclab.experiments.entrants import as_folder_name
from vclab.experiments.mapping_report import MAPPING, OTHER_READING, TARGET_ONLY
from vclab.experiments.runner import Outcome
from vclab.experiments.scorer import Scorer, as_written
from vclab.experiments.study import HeldOut, Study, held_out
from vclab.experiments.trials import Trial, split_up
from vclab.speech.features import Features
from vclab.speech.labelling import with_phone_times
from vclab.support.types import Array
from vclab.systems.codebook import observations
from vclab.systems.model import Model
from vclab.systems.rendering import render
from vclab.systems.si.unit_mixtures import UnitMixtures
from vclab.systems.si.units import PHONES, frame_contexts
from vclab.systems.training import fit, read_speech
from vclab.systems.training_speech import TrainingSpeech

CORPORA = ("arctic:bdl-slt", "arctic:slt-bdl")
METHODS = MAPPING, TARGET_ONLY
UNCONVERTED = "no-conversion"
ABLATIONS = ("no-si-model", "no-shift", "no-smoothing")
CHANGES: dict[str, dict[str, Any]] = {
    OTHER_READING: {"spread": "mixture"},  # of Eq. 14
    "no-shift": {"shift": "none"},
    "no-smoothing": {"smooth": False},
}
SIZES = (1720, 3440, 6880, 13760)
FEW = 10  # sentences whose sound is judged outside the main comparison, as Whisper is slow
QUICK_TRAINING, QUICK_SENTENCES = 100, 4


def cells(study: Study) -> Iterator[partial[Outcome]]:
    """One cell for each direction, system and size. A quick run leaves the test split unseen."""
    trials = []
    for corpus in study.corpora:
        split = "test" if corpus.test and not study.quick else "development"
        [trial] = split_up(corpus, split, None, None, seed=0)
        if study.quick:
            targets = trial.training.target_only_train[:QUICK_TRAINING]
            training = replace(trial.training, target_only_train=targets)
            trial = Trial(training, trial.held_out[:QUICK_SENTENCES], trial.word_tokens)
        trials.append((trial, split))

    asked = dict(study.settings)
    base = int(asked.get("sd_mixtures", asked.get("mixtures", SIZES[0])))
    runs = [(system, base, None) for system in (TARGET_ONLY, MAPPING, OTHER_READING)]
    further = [(system, base, FEW) for system in ABLATIONS]
    for size in (size for size in SIZES if size != base):
        further += [(MAPPING, size, FEW), (OTHER_READING, size, 0)]
        further += [(TARGET_ONLY, size, 0)] if size <= 3440 else []  # larger ones train for minutes
    chosen = [*runs, *([] if study.quick else further), (UNCONVERTED, 0, FEW)]
    for system, (trial, split) in product(chosen, trials):
        yield partial(run, study, trial, split, *system)


def run(
    study: Study, trial: Trial, split: str, system: str, size: int, judged: int | None
) -> Outcome:
    """Score every sentence's features, and the sound of the first `judged` ones, or of all."""
    scorer, _, sentences = _read(study, trial)
    model, phones = _variant(study, trial, system, size) if size else (None, None)
    direction, outcome = as_folder_name(trial.training.name.removeprefix("arctic:")), Outcome([])
    labels = {"split": split, "direction": direction, "system": system, "mixtures": size}
    labels["mixtures_trained"] = len(vars(model.system)["codebook"]) if model else 0
    for number, sentence in enumerate(sentences):
        source, found = sentence.clean, model and model.map(sentence.clean)
        converted = found.features if found else source
        row = labels | {"utterance": sentence.source.path.stem}
        row |= _measured(scorer, sentence, converted)
        if found and source.recording.phones:
            heard = found.details["phones"] if phones is None else phones[found.details["mixtures"]]
            row["phone_accuracy_percent"] = measures.phone_accuracy(heard, source)
        if judged is None or number < judged:
            sound = sentence.source.load()
            if model:
                sound = as_written(render(converted, source, model.voice, model.rendering)[1])
            row |= sentence.word_errors(scorer, sound)
            row |= {"similarity": scorer.similarity(sound)} if study.judges else {}
            outcome.sounds.setdefault(f"{direction}-{system}-{size}", sound)
        outcome.rows.append(row)
    if system == UNCONVERTED and (target := sentences[0].target):
        outcome.sounds[f"{direction}-target"] = target.load()
    return outcome


def _measured(scorer: Scorer, sentence: HeldOut, converted: Features) -> dict[str, float]:
    converted = without_band_edge(converted)
    wanted, frames = scorer.reference(converted, sentence.target)
    return {
        "mcd_db": mean_distortion(converted, wanted, frames),
        "jump_db": measures.jump_db(converted),
        "variance_ratio": measures.variance_ratio(converted, wanted),
        "f0_error_cents": measures.f0_error_cents(converted, wanted, frames),
    }


@functools.lru_cache(len(CORPORA))
def _read(study: Study, trial: Trial) -> tuple[Scorer, TrainingSpeech, list[HeldOut]]:
    """The target's training speech and the held-out sources, with automatic phone times."""
    preset = study.preset(MAPPING)
    targets = read_speech(preset, None, trial.training.target_only_train).targets
    scorer = Scorer(trial, preset.analysis, study.judges)
    return scorer, TrainingSpeech([], with_phone_times(targets)), held_out(scorer)


@functools.lru_cache(len(CORPORA))
def _trained(study: Study, trial: Trial, method: str, size: int) -> Model:
    name = "mixtures" if method == TARGET_ONLY else "sd_mixtures"
    return fit(study.preset(method).changed(**{name: size}), _read(study, trial)[1])


def _variant(study: Study, trial: Trial, system: str, size: int) -> tuple[Model, Array | None]:
    """The model, and if its mixtures have no labels, the commonest phone of each one's frames."""
    model = _trained(study, trial, TARGET_ONLY if system == TARGET_ONLY else MAPPING, size)
    fitted: Any = model.system
    if system == TARGET_ONLY:
        votes = np.zeros((len(fitted.codebook), len(PHONES)))
        for one in (one for one in _read(study, trial)[1].targets if one.recording.phones):
            np.add.at(votes, (fitted.select(observations(one)), frame_contexts(one)[:, 1]), 1)
        return model, np.array(PHONES)[votes.argmax(axis=1)]
    if system == "no-si-model":  # the SD model recognises too, which leaves nothing to shift
        own = UnitMixtures.joined(dict(enumerate(map(fitted.sd.of_unit, fitted.mapping_list))))
        model = replace(model, system=replace(fitted, si=replace(fitted.si, mixtures=own)))
    return model.adjusted(**CHANGES.get(system, {})), None
