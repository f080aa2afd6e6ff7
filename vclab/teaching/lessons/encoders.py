"""Lesson 15."""

import functools
from collections.abc import Callable, Mapping

import numpy as np
from scipy.signal import butter, lfilter

from vclab.algorithms import generate, nearest, with_deltas
from vclab.algorithms.neighbours import unit_length
from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.evaluation import mcd, variance_ratio
from vclab.speech import (
    Features,
    PitchStatistics,
    Recording,
    analyse,
    aperiodicity_of,
    map_pitch,
    mel_bands,
    synthesise,
    to_envelope,
)
from vclab.support.types import Array
from vclab.systems import load_si_model, phone_evidence
from vclab.teaching import data
from vclab.teaching.lessons.speech_as_numbers import shifted
from vclab.teaching.panels import Panel
from vclab.teaching.plots import envelopes
from vclab.teaching.widgets import Explorer, choice, slider

SENTENCES = 30  # of the target, as exemplars
KEYS: dict[str, Callable[[Features], Array]] = {
    "mel-cepstra": lambda speech: speech.timbre - speech.timbre[speech.is_speech].mean(axis=0),
    "encoder": lambda speech: phone_evidence(
        load_si_model("classifier-118").log_posteriors(speech), speech
    ),
}
CHANGES = ("nothing", "played backwards", "lower pitch", "lower formants", "a dull microphone")


def similarity_view(describe: Callable[[Features], Array]) -> Picture:
    figure, grid = new_figure(1, 2, height=3.6, sharey=True)
    kinds = {"Mel-cepstra": KEYS["mel-cepstra"], "The encoder's vectors": describe}
    for axes, (title, kind) in zip(grid, kinds.items(), strict=True):
        his, hers = (unit_length(kind(one)[one.is_speech]) for one in data.pair())
        extent = (0, len(his) / 200, 0, len(hers) / 200)
        image = axes.imshow(
            hers @ his.T, origin="lower", aspect="auto", extent=extent, vmin=0, vmax=1
        )
        axes.set(title=title, xlabel="Source speech (s)")
    grid[0].set_ylabel("Target speech (s)")
    figure.colorbar(image, ax=grid, label="Cosine", pad=0.015)
    return Picture.of(figure, "His frames against hers. The encoder leaves one bright path.")


@functools.cache
def _exemplars(keys: str) -> list[Array]:
    hers = data.speech().targets[:SENTENCES]
    columns = KEYS[keys], lambda one: with_deltas(one.timbre)
    return [np.concatenate([column(one)[::4] for one in hers]) for column in columns]


def lookup_view(keys: str, neighbours: int) -> Panel:
    (source, target), (table, values) = data.pair(), _exemplars(keys)
    selection = nearest(KEYS[keys](source), table, neighbours)
    converted = source.with_timbre(generate(selection @ values, values.var(axis=0)))

    pitches = PitchStatistics.of([source.f0]), data.speech().voice.pitch
    sound = synthesise(converted.with_f0(map_pitch(source.f0, *pitches)), aperiodicity_of(source))
    caption = (
        f"A recogniser names the right sound in {data.phones_heard(converted):.0f}% of the frames. "
        f"The MCD is {mcd(converted, target):.1f} dB, and the output has "
        f"{variance_ratio(converted, target):.2f} of her variance."
    )
    picture = envelopes({"Converted": converted, "Target": target}, "The output, and her reading.")
    return Panel(picture, caption, {"converted": sound})


def lookup_widget() -> Explorer:
    return Explorer(
        lookup_view,
        keys=choice("Keys", KEYS, "encoder"),
        neighbours=slider("Neighbours", [1, 2, 8, 32, 256], 8),
    )


def average_voice(speech: Features) -> Array:
    """The simplest embedding, (20,): how the average spectrum differs from most people's."""
    everyone = load_si_model("phones-40").mixtures.mixture.means[:, :25].mean(axis=0)
    offset = speech.mel_cepstrum[speech.is_speech].mean(axis=0) - everyone
    warping = speech.analysis.warping
    # The top two bands show a file's resampling filter more than the voice.
    levels = mel_bands(np.log(to_envelope(offset[None], 513, warping)), 22, warping)[0, :20]
    levels -= levels.mean()  # loudness is no part of a voice
    return levels / np.linalg.norm(levels)


def changed(change: str) -> Recording:
    """The target's sentence, after one of `CHANGES`."""
    speech = data.pair()[1]
    if change in ("lower pitch", "lower formants"):
        amounts = (-9, 1.0) if change == "lower pitch" else (0, 0.85)
        return synthesise(shifted(speech, *amounts), aperiodicity_of(speech))
    samples = {
        "nothing": speech.samples,
        "played backwards": speech.samples[::-1],
        "a dull microphone": lfilter(*butter(2, 1000, fs=speech.analysis.rate), speech.samples),
    }[change]
    return Recording(samples.astype(np.float32), speech.analysis.rate)


def embedding_view(change: str) -> Panel:
    sound = changed(change)
    own = average_voice(analyse(sound))
    hers = unit_length(
        np.mean([average_voice(one) for one in data.speech().targets[:8]], axis=0)[None]
    )[0]
    figure, axes = new_figure(height=2.4)
    axes.bar(np.arange(1, 21) - 0.2, hers, 0.4, color=GREY, label="her enrolled voice")
    axes.bar(np.arange(1, 21) + 0.2, own, 0.4, color=BLUE, label="this sound")
    axes.set(xlabel="Mel band, from low to high", ylabel="Embedding", xticks=[1, 5, 10, 15, 20])
    figure.legend(loc="outside upper center", ncols=2)
    picture = Picture.of(figure, "The 20 numbers of two embeddings, side by side.")
    return Panel(picture, f"Cosine with her enrolled voice: {own @ hers:.2f}", {change: sound})


def embedding_widget() -> Explorer:
    return Explorer(embedding_view, change=choice("Change", CHANGES))


def scores_view(scores: Mapping[str, Array]) -> Picture:
    """A detector's scores for each kind of speech. The first kind is the genuine one."""
    figure, axes = new_figure(height=0.9 + 0.45 * len(scores))
    for row, values in enumerate(scores.values()):
        places = row + np.linspace(-0.2, 0.2, len(values))
        axes.plot(values, places, ".", color=ORANGE if row else BLUE)
    axes.axvline(0, color=GREY, linestyle=":")
    axes.set_yticks(range(len(scores)), scores)
    axes.set(xlabel="Score (log odds of being converted)", ylim=(len(scores) - 0.5, -0.5))
    return Picture.of(figure, "The detector's score for each piece of speech, by its origin.")
