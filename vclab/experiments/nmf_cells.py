"""The experiments of the NMF paper (§4), cross-validated, with the `paper` presets. Lesson 06."""

import functools
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from vclab.corpora.catalogue import NOISE_FILES
from vclab.corpora.speakers import with_lips_if_filmed
from vclab.evaluation import measures
from vclab.evaluation.distortion import mean_distortion, without_band_edge
from vclab.experiments.conditions import Condition, conditions_of
from vclab.experiments.nmf_report import AUDIO, LIPS
from vclab.experiments.runner import Outcome
from vclab.experiments.scorer import Scorer, as_written
from vclab.experiments.study import HeldOut, Study, held_out
from vclab.experiments.trials import Trial, split_up
from vclab.speech.features import Features, analyse
from vclab.speech.noise import speech_span
from vclab.support.errors import VclabError
from vclab.support.types import Array
from vclab.systems.model import Model
from vclab.systems.papers.nmf import NOISE_EXEMPLARS, explain, margins, rebuild
from vclab.systems.rendering import render
from vclab.systems.training import fit, read_speech, training_split

CORPORA = ("grid:s1-s4", "grid:s2-s4", "grid:s3-s4", "grid:s5-s4")
METHODS = ("nmf", "joint-gmm")
CONTROLS = ("borrowed-lips", "reversed-lips", "frozen-lips")
BETAS, LOUD_BETAS, PAPER_BETA = (0.25, 0.5, 1, 2, 5, 7, 10), (0.25, 0.5, 1, 2, 5), 5
LOUD, MIDDLE, MILD = (Condition("white", "white", snr_db) for snr_db in (0.0, 10.0, 20.0))
FOLDS, QUICK_SENTENCES = 5, 6
SIDE_FOLDS = 2  # of the first speaker, for all but white noise at 0 dB
STEP = 8  # a sample of frames takes every eighth: then their 40 ms windows just touch

type Run = tuple[str, float]  # a system, and β
type Plan = list[tuple[Condition, int, list[Run]]]  # each noise, the step between frames, the runs


def cells(study: Study) -> Iterator[partial[Outcome]]:
    """One cell for each fold of each speaker."""
    beta = study.preset("nmf").settings["lip_weight"]

    def runs(*betas: float) -> list[Run]:
        swept = [beta] if "lip_weight" in dict(study.settings) else sorted({beta, *betas})
        baselines = [(name, np.nan) for name in ("no-conversion", "mean-frame", "gmm")]
        return [*baselines, (AUDIO, 0), *((LIPS, one) for one in swept)]

    loud = runs(*([PAPER_BETA] if study.quick else LOUD_BETAS)) + [(one, beta) for one in CONTROLS]
    recorded = [(noise, STEP, runs(PAPER_BETA)) for noise in _recorded_noises(study)]
    pair = (AUDIO, 0), (LIPS, beta)
    solvers = [(f"{s}-{how}", b) for how in ("exact", "300-iterations") for s, b in pair]
    side = [(noise, STEP, runs(*BETAS)) for noise in (MIDDLE, MILD, Condition())]
    side += [(LOUD, 1, [("single-offset", PAPER_BETA)]), (LOUD, 2 * STEP, solvers), *recorded]
    for place, corpus in enumerate(study.corpora):
        trials = split_up(corpus, "test", None, FOLDS, seed=0)
        if study.quick:  # each sentence counts as a fold, so that its β is chosen on the others
            for n in range(QUICK_SENTENCES):
                yield partial(run, study, trials[0], n, loud, recorded)
            return
        for fold, trial in enumerate(trials):
            yield partial(run, study, trial, fold, loud, side * (place == 0 and fold < SIDE_FOLDS))


def _recorded_noises(study: Study) -> Iterator[Condition]:
    for name in () if study.quick else NOISE_FILES:
        with suppress(VclabError):  # speakers of your own need no download
            yield replace(conditions_of(name, 10.0)[0], label=name)
    for n, path in enumerate(study.noise_files, start=1):
        yield replace(conditions_of(path, 10.0)[0], label=f"own noise {n}: {path.name}")


def run(study: Study, trial: Trial, fold: int, loud: list[Run], side: Plan) -> Outcome:
    """White noise at 0 dB on every held-out sentence, and any other experiments."""
    trained, outcome = _fold(study, trial), Outcome([])
    sentences = [*trained.sentences.values()]
    speaker = trial.training.name.split(":")[-1].rsplit("-", 1)[0]
    for number, sentence in enumerate(sentences[fold : fold + 1] if study.quick else sentences):
        name = sentence.source.path.stem
        labels = {"speaker": speaker, "split": "test", "fold": fold, "utterance": name}
        for experiment in [(LOUD, 1, loud), *side]:
            for row, sound in trained.scored(sentence, *experiment):
                outcome.rows.append(labels | row)
                if sound and fold == number == 0:
                    beta = f"-beta{row['beta']:g}" if row["beta"] > 0 else ""
                    outcome.sounds[f"white-0dB-{row['system']}{beta}"] = sound
    if outcome.sounds and (target := sentences[0].target):
        outcome.sounds["target"] = target.load()
    return outcome


class Fold:
    """The systems as one fold trains them, and the sentences that it holds out."""

    def __init__(self, study: Study, trial: Trial) -> None:
        preset = study.preset("nmf")
        speech = read_speech(preset, *training_split(trial.training, preset))
        self.nmf, self.gmm = fit(preset, speech), fit(study.preset("joint-gmm"), speech)
        self.single = fit(preset.changed(lip_offset="single"), speech)
        spoken = np.vstack([one.timbre[one.is_speech] for one in speech.all_targets])
        self.mean_frame = spoken.mean(axis=0)
        self.scorer = Scorer(trial, preset.analysis, study.judges)
        self.makes_sound = trial.training.name == study.corpora[0].name
        said = {one.source.name: one for one in held_out(self.scorer)}
        filmed = with_lips_if_filmed([one.clean for one in said.values()])
        self.sentences = {one: said[one.recording.name]._replace(clean=one) for one in filmed}

    def scored(
        self, sentence: HeldOut, condition: Condition, step: int, runs: list[Run]
    ) -> Iterator[tuple[dict[str, Any], Any]]:
        """Every system hears the same mixture, and is scored on the same frames."""
        clean, seed = sentence.clean, zlib.crc32(ascii(sentence.source.path.stem).encode())
        heard = condition.applied(clean.recording, seed)
        noisy = replace(analyse(heard, clean.analysis), lips=clean.lips)
        wanted, (rows, columns) = self.scorer.reference(without_band_edge(clean), sentence.target)
        sample = np.unique(rows)[step // 2 :: step]
        pairs = rows[np.isin(rows, sample)], columns[np.isin(rows, sample)]
        audible = {"no-conversion", "mean-frame", AUDIO} if self.makes_sound and step == 1 else ()
        for system, beta in runs:
            if beta > 0 and not (self.nmf.uses_lips and clean.lips is not None):
                continue
            is_preset = (system, beta) == (LIPS, self.nmf.preset.settings["lip_weight"])
            is_heard = audible and (system in audible or is_preset)
            frames = np.arange(len(noisy)) if is_heard else sample
            converted = self.converted(system, beta, noisy, clean, frames)
            shape, sound = replace(without_band_edge(converted), is_speech=clean.is_speech), None
            row = {"system": system, "noise": condition.label, "snr_db": condition.snr_db}
            row |= {"beta": beta, "seed": seed, "frame_step": step}
            row["mcd_db"] = mean_distortion(shape, wanted, pairs)
            if step == 1:
                own_pairs = self.scorer.reference(shape, sentence.target)[1]
                row["realigned_mcd_db"] = mean_distortion(shape, wanted, own_pairs)
            if clean.recording.phones:
                row["vowel_mcdr"], row["consonant_mcdr"] = measures.distortion_ratios(
                    without_band_edge(noisy), shape, wanted, pairs, measures.frame_phones(clean)
                )
            if is_heard:
                made = render(converted, noisy, self.nmf.voice, self.nmf.rendering)[1]
                sound = as_written(heard if system == "no-conversion" else made)
                row |= sentence.word_errors(self.scorer, sound)
            yield row, sound

    def converted(
        self, system: str, beta: float, noisy: Features, clean: Features, frames: Array
    ) -> Features:
        if system == "no-conversion":
            return noisy
        if system == "mean-frame":
            return noisy.with_timbre(np.tile(self.mean_frame, (len(noisy), 1)))
        if system == "gmm":
            return self.gmm.map(noisy).features
        if system in CONTROLS:
            noisy = replace(noisy, lips=false_lips(system, clean, [*self.sentences]))
        model = (self.single if system == "single-offset" else self.nmf).adjusted(lip_weight=beta)
        if system.endswith("300-iterations"):
            model = model.adjusted(solver="multiplicative")
        return converted_at(frames, model, noisy)


_fold = functools.lru_cache(1)(Fold)


def converted_at(rows: Array, model: Model, source: Features) -> Features:
    """`ExemplarNmf.convert` for some frames only, since the paper solves each frame by itself."""
    system: Any = model.system
    given = model.preset.settings
    frames, speech = system.joint_problem(source, given["audio_weight"], given["lip_weight"])
    noise_frames = margins(source, NOISE_EXEMPLARS * given["use_noise_dictionary"])
    found = explain(frames, speech, noise_frames, given["sparsity"], given["solver"], rows)
    in_place = sparse.eye_array(len(source), dtype=np.float32, format="csc")[:, rows]
    return rebuild(source, in_place @ found["activity"], system.target)


def false_lips(control: str, clip: Features, others: list[Features]) -> Array:
    """Lips that say nothing, or the wrong thing. Borrowed ones still start and stop on time."""
    lips: Any = clip.lips
    if control == "reversed-lips":
        return lips[::-1]
    if control == "frozen-lips":
        return np.broadcast_to(lips.mean(axis=0), lips.shape)
    words = set(clip.recording.text.split())
    lender: Any = min(others, key=lambda x: (x is clip, len(words & {*x.recording.text.split()})))

    def landmarks(one: Features) -> Array:
        span = speech_span(one.recording)
        return np.array([0, span.start, span.stop, len(one.samples)]) / one.analysis.hop_samples

    places = np.interp(np.arange(len(clip)), landmarks(clip), landmarks(lender))
    borrowed = lender.lips[places.astype(int)]
    return borrowed - borrowed.mean(axis=0) + lips.mean(axis=0)
