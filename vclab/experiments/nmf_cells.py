"""The experiments of the NMF paper (§4), on GRID s1 to s4 with the `paper` presets. Lesson 06."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from vclab.corpora.catalogue import NOISE_FILES, load_corpus, noise_file
from vclab.corpora.speakers import read_speaker, with_lips_if_filmed
from vclab.evaluation.distortion import frame_distortion, mcd, paired_frames
from vclab.evaluation.measures import distortion_ratios, frame_phones
from vclab.experiments.runner import Outcome
from vclab.speech.features import Features, analyse, check_usable
from vclab.speech.files.media import load_recording
from vclab.speech.noise import add_noise
from vclab.speech.phones import with_phones
from vclab.speech.recording import Recording
from vclab.systems.model import Model
from vclab.systems.presets import find_preset
from vclab.systems.rendering import render
from vclab.systems.training import fit
from vclab.systems.training_speech import TrainingSpeech

SPLITS = ("development", "test")
BETAS = tuple(range(1, 11))
SINGLE_OFFSET_BETAS = (1, 5, 20, 100, 500, 2500)
WHITE_SNRS_DB = (0.0, 10.0, 20.0)
RECORDED_SNR_DB, PAPER_BETA = 10.0, 5
SLOW_SENTENCES = 3  # for the paper's own solver
PRESET = find_preset("nmf", "paper")

Run = tuple[str, float]  # a system, and β


def cells(*, quick: bool, noise_files: Sequence[Path] = ()) -> Iterator[partial[Outcome]]:
    """One cell for each sentence and noise. The quick run is a part of the whole one."""
    noises = {name: noise_file(name) for name in ([*NOISE_FILES][:1] if quick else NOISE_FILES)}
    noises |= {f"own noise {n}: {path.name}": path for n, path in enumerate(noise_files, start=1)}
    recorded = {name: load_recording(path).resampled(8000) for name, path in noises.items()}
    for noise in recorded.values():
        check_usable(noise)

    basic = [(system, np.nan) for system in ("no-conversion", "mean-frame", "gmm")] + [
        ("audio-nmf", 0)
    ]
    two_betas = [("multimodal-nmf", 1), ("multimodal-nmf", PAPER_BETA)]
    in_white = basic + (two_betas if quick else [("multimodal-nmf", beta) for beta in BETAS])
    controls = [(name, beta) for name in ("frozen-lips", "reversed-lips") for _, beta in two_betas]
    controls += [] if quick else [("single-offset", beta) for beta in SINGLE_OFFSET_BETAS]

    for index in range(0 if quick else SLOW_SENTENCES):
        slow = [("audio-nmf-300-iterations", 0), ("multimodal-nmf-300-iterations", 1)]
        yield partial(run, "test", index, "white", "white", 0.0, slow)
    for split in SPLITS:
        for index in range(2 if quick else len(load_corpus("grid").test)):
            sentence = partial(run, split, index)
            for snr_db in WHITE_SNRS_DB[:1] if quick else WHITE_SNRS_DB:
                yield partial(
                    sentence, "white", "white", snr_db, in_white + controls * (snr_db == 0)
                )
            if not quick:
                yield partial(sentence, "clean", None, np.inf, in_white)
            for name, noise in recorded.items():
                # The file's place on this disk is no part of the experiment.
                plain = Recording(noise.samples, noise.rate)
                yield partial(sentence, name, plain, RECORDED_SNR_DB, basic + two_betas)


def run(
    split: str,
    index: int,
    noise_name: str,
    noise: str | Recording | None,
    snr_db: float,
    runs: Sequence[Run],
) -> Outcome:
    """Every system hears the same mixture, and is scored on the same frames."""
    source, target_utterance = getattr(load_corpus("grid"), split)[index]
    clean = analyse(with_phones(source.load()), PRESET.analysis)
    target = analyse(target_utterance.load(), PRESET.analysis)
    seed = 100 * SPLITS.index(split) + index
    heard = (
        clean.recording
        if noise is None
        else add_noise(clean.recording, noise, snr_db=snr_db, seed=seed)
    )
    noisy = _model("nmf").analyse(heard)
    alignment, phones = paired_frames(clean, target), frame_phones(clean)

    outcome = Outcome([])
    for system, beta in runs:
        converted = _convert(system, beta, noisy)
        cepstra = converted.mel_cepstrum[alignment[0]], target.mel_cepstrum[alignment[1]]
        vowels, consonants = distortion_ratios(noisy, converted, target, alignment, phones)
        outcome.rows.append(
            {
                "split": split,
                "system": system,
                "noise": noise_name,
                "snr_db": snr_db,
                "beta": beta,
                "utterance": source.path.stem,
                "seed": seed,
                "mcd_db": float(frame_distortion(*cepstra).mean()),
                "realigned_mcd_db": mcd(converted, target),
                "vowel_mcdr": vowels,
                "consonant_mcdr": consonants,
            }
        )
        if (split, index, noise_name) == ("test", 0, "white") and beta not in set(BETAS) - {
            1,
            PAPER_BETA,
        }:
            stem = f"white-{snr_db:.0f}dB-{system}" + (f"-beta{beta}" if beta > 0 else "")
            sound = render(converted, noisy, _model("nmf").voice, _model("nmf").rendering)[1]
            outcome.sounds[stem] = heard if system == "no-conversion" else sound
            outcome.sounds["target"] = target.recording
    return outcome


def _convert(system: str, beta: float, noisy: Features) -> Features:
    lips = noisy.lips
    assert lips is not None
    if system == "no-conversion":
        return noisy
    if system == "mean-frame":
        return noisy.with_timbre(np.tile(_mean_target_frame(), (len(noisy), 1)))
    if system == "gmm":
        return _model("joint-gmm").map(noisy).features
    if system == "frozen-lips":
        noisy = replace(noisy, lips=np.tile(lips.mean(axis=0), (len(noisy), 1)))
    elif system == "reversed-lips":
        noisy = replace(noisy, lips=lips[::-1])
    model = _model("nmf", lip_offset="single") if system == "single-offset" else _model("nmf")
    solver = "multiplicative" if system.endswith("300-iterations") else "active-set"
    return model.adjusted(lip_weight=beta, solver=solver).map(noisy).features


@functools.cache
def training_speech() -> tuple[list[Features], list[Features]]:
    """The source's clips, with lips, and the target's sentences."""
    corpus = load_corpus("grid")
    sources = with_lips_if_filmed(read_speaker(corpus.source_train, PRESET.analysis))
    return sources, read_speaker(corpus.target_train, PRESET.analysis)


@functools.cache
def _model(method: str, **changes: str) -> Model:
    return fit(find_preset(method, "paper").changed(**changes), TrainingSpeech(*training_speech()))


@functools.cache
def _mean_target_frame() -> np.ndarray:
    return np.vstack([one.mel_cepstrum[one.is_speech, 1:] for one in training_speech()[1]]).mean(
        axis=0
    )
