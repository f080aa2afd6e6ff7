"""Lesson 12."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from vclab.corpora import Corpus
from vclab.display.spectrograms import spectrograms
from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import frame_distortion, recording_mcd
from vclab.experiments import Comparison
from vclab.speech import Recording, add_noise, analyse, decibels
from vclab.speech.psola import pulse_times, with_pitch
from vclab.support.notices import muted
from vclab.systems import Conversion
from vclab.teaching import data
from vclab.teaching.lessons.speech_as_numbers import vowel_frame
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, choice, slider, switch

MEASURED = Path(__file__).with_name("measured")  # each scores.csv of benchmarks/quality.py
SHOWN = [
    "Condition",
    "System",
    "MCD (dB)",
    "Word errors (%)",
    "Similarity",
    "Predicted naturalness",
]


def measured(part: str, *systems: str, pair: str = "") -> pd.DataFrame:
    """Some rows of one of the manual's tables, which come from the real recordings."""
    scores = pd.read_csv(MEASURED / f"{part}.csv")
    wanted = scores.system.isin(systems) & scores.pair.str.endswith(pair)
    table = Comparison(scores[wanted], MEASURED, []).table()
    return table[[column for column in SHOWN if column in table]]


def small_corpus() -> Corpus:
    """Twenty sentences to train on and three to score, so that a comparison takes seconds."""
    whole = data.corpus("sentences")
    his, hers = whole.source_train[:20], whole.target_train[:20]
    training = replace(whole, source_train=his, target_train=hers, target_only_train=hers)
    return replace(training, development=whole.development[:3])


def grains_view() -> Picture:
    speech = data.pair()[0]
    middle, seconds = speech.times[vowel_frame(speech)], np.arange(len(speech.samples)) / 16000
    near, pulses = np.abs(seconds - middle) < 0.02, pulse_times(speech)
    figure, grid = new_figure(1, 2, height=2.3, sharey=True)
    waves = speech.samples, with_pitch(speech.recording, speech, 1.5 * speech.f0)
    for axes, wave, title in zip(
        grid, waves, ("His pulses", "The grains, 1.5 times as often"), strict=True
    ):
        axes.plot(1000 * (seconds[near] - middle), wave[near], color=BLUE, linewidth=1)
        axes.set(title=title, xlabel="Time (ms)")
    for pulse in pulses[np.abs(pulses - middle) < 0.02]:
        grid[0].axvline(1000 * (pulse - middle), color=ORANGE, linewidth=0.8)
    grid[0].set_ylabel("Amplitude")
    return Picture.of(figure, "A vowel with its pulses marked, and the same at a higher pitch.")


@functools.cache
def _converted(snr_db: float | None = None, **changes: object) -> Conversion:
    clean = data.pair()[0]
    speech = clean if snr_db is None else add_noise(clean.recording, snr_db=snr_db)
    with muted():
        return data.model("joint-gmm").adjusted(**changes).convert(speech)


def vocoder_pitch(vocoder: str, semitones: float) -> float:
    """The median F0 that is heard in the sound, in Hz."""
    f0 = analyse(_converted(vocoder=vocoder, semitones=semitones).recording).f0
    return float(np.median(f0[f0 > 0]))


def vocoder_view(vocoder: str = "refilter", semitones: float = 0) -> Panel:
    sound = _converted(vocoder=vocoder, semitones=semitones).recording
    sounds = {"source": data.pair()[0].recording, vocoder: sound}
    caption = f"The output's median pitch is {vocoder_pitch(vocoder, semitones):.0f} Hz."
    return Panel(spectrograms(sounds), caption, sounds)


def vocoder_widget() -> Explorer:
    return Explorer(
        vocoder_view,
        vocoder=choice("Vocoder", ["refilter", "world", "differential"]),
        semitones=slider("Semitones", [-5, 0, 5], 0),
    )


def detail_distances(share: float) -> tuple[float, float]:
    """The MCD of the sound to the source, and to the target."""
    sound = _converted(source_detail=share).recording
    to_him, to_her = (recording_mcd(sound, one.recording) for one in data.pair())
    return to_him, to_her


def detail_view(share: float = 0.25) -> Panel:
    figure, axes = new_figure(height=2.4)
    for value, colour in ((0, GREY), (share, BLUE)):
        features = _converted(source_detail=value).features
        axes.plot(features.times, features.timbre[:, 3], color=colour, label=f"share {value:g}")
    axes.set(xlabel="Time (s)", ylabel="c4")
    figure.legend(loc="outside upper center", ncols=2)
    caption = "MCD to him {:.1f} dB, to her {:.1f} dB.".format(*detail_distances(share))
    picture = Picture.of(figure, "One coefficient of the conversion, with and without his detail.")
    return Panel(picture, caption, {f"share {share:g}": _converted(source_detail=share).recording})


def detail_widget() -> Explorer:
    return Explorer(detail_view, share=slider("Share", [0, 0.25, 0.5, 1], 0.25))


def noise_scores(snr_db: float, denoise: bool) -> tuple[float, float]:
    """The distortion from the conversion of clean speech, and the level of the pauses, in dB."""
    clean, result = data.pair()[0], _converted(snr_db, denoise=denoise)
    gaps = frame_distortion(result.features.mel_cepstrum, _converted().features.mel_cepstrum)
    power = result.features.power
    pauses = np.median(power[~clean.is_speech]) / power[clean.is_speech].mean()
    return float(gaps[clean.is_speech].mean()), float(decibels(pauses))


def noise_view(snr_db: float = 5, denoise: bool = True) -> Panel:
    result = _converted(snr_db, denoise=denoise)
    sounds = {"input": result.source.recording, "converted": result.recording}
    caption = "{:.1f} dB from the conversion of clean speech. Pauses at {:.0f} dB."
    return Panel(spectrograms(sounds), caption.format(*noise_scores(snr_db, denoise)), sounds)


def denoiser_widget() -> Explorer:
    return Explorer(
        noise_view, snr_db=slider("SNR (dB)", [0, 5, 10, 20, 40], 5), denoise=switch("Denoise")
    )


def two_talkers() -> Recording:
    """His sentence, with her saying another one over it, half as loud."""
    return add_noise(data.pair()[0].recording, data.pair(index=1)[1].recording, snr_db=6)
