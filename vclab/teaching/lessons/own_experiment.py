"""Lesson 14."""

import functools
from dataclasses import replace

import numpy as np

from vclab.algorithms import stack_neighbours
from vclab.corpora import Corpus, load_corpus
from vclab.display.style import BLUE, GREY, ORANGE, RED, Picture, new_figure
from vclab.evaluation import estimate, frame_distortion
from vclab.support.types import Array
from vclab.systems import TrainingSpeech
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, slider, switch

TRAINING, HELD_OUT = 16, 5  # sentences: few, so that the lesson is quick
REACHES = [0, 1, 2, 4, 8]
STEP = 4  # frames between neighbours
TRUE_GAIN_DB, SENTENCE_DEVIATION_DB, CHANCE_DB = 0.1, 0.5, 0.1
REPEATS, DRAWN = 400, 40


def two_pairs() -> list[Corpus]:
    """A man to a woman and a woman to a man, each cut down to a few sentences."""
    first = data.corpus("sentences")
    if first.is_synthetic:
        first = replace(first, name="man to woman")
        second = replace(
            first,
            name="woman to man",
            description=f"{first.description}, the other way round",
            source_train=first.target_train[::-1],
            target_train=first.source_train[::-1],
        )
    else:
        second = load_corpus("vcc2018:SF3-TM1")
    return [_cut_down(first), _cut_down(second)]


def _cut_down(corpus: Corpus) -> Corpus:
    pairs = [*zip(corpus.source_train, corpus.target_train, strict=True)]
    sources, targets = zip(*pairs[:TRAINING], strict=True)
    return replace(
        corpus,
        source_train=sources,
        target_train=targets,
        target_only_train=targets,
        development=tuple(pairs[TRAINING : TRAINING + HELD_OUT]),
        test=(),
    )


@functools.cache
def _speech(start: int, stop: int) -> TrainingSpeech:
    return TrainingSpeech(*zip(*data.speech().pairs[start:stop], strict=True))


@functools.cache
def context_errors(sentences: int, reach: int) -> tuple[float, float]:
    """A linear map's distortion in dB, on its own training frames and on other sentences."""

    def frames(speech: TrainingSpeech) -> tuple[Array, Array]:
        x, _ = speech.aligned(lambda one: stack_neighbours(one.timbre, reach, STEP))
        return np.pad(x, ((0, 0), (0, 1)), constant_values=1), speech.aligned_timbre()[1]

    # The sentences that `two_pairs` holds out play no part in choosing the reach.
    start = TRAINING + HELD_OUT
    (x, y), unseen = frames(_speech(0, sentences)), frames(_speech(start, start + HELD_OUT))
    weights = np.linalg.solve(x.T @ x + 1e-6 * np.eye(x.shape[1]), x.T @ y)
    on_seen, on_unseen = (
        float(frame_distortion(*np.pad([x @ weights, y], ((0, 0), (0, 0), (1, 0)))).mean())
        for x, y in ((x, y), unseen)
    )
    return on_seen, on_unseen


def context_view(sentences: int, reach: int) -> Panel:
    seen, unseen = np.transpose([context_errors(sentences, one) for one in REACHES])
    figure, axes = new_figure(height=2.6, width=6.5)
    axes.plot(REACHES, seen, "o-", color=BLUE, label="training sentences")
    axes.plot(REACHES, unseen, "s--", color=ORANGE, label="other sentences")
    axes.axvline(reach, color=GREY, linestyle=":")
    axes.set(xlabel="Neighbours on each side", ylabel="Distortion (dB)", xticks=REACHES)
    figure.legend(loc="outside upper center", ncols=2)
    caption = "{:.2f} dB on the training sentences, {:.2f} dB on others."
    alt = "More context always fits the training sentences better, but not other sentences."
    return Panel(Picture.of(figure, alt), caption.format(*context_errors(sentences, reach)))


def context_widget() -> Explorer:
    return Explorer(
        context_view,
        sentences=slider("Sentences", [2, 4, 8, TRAINING], TRAINING),
        reach=slider("Neighbours", REACHES, 2),
    )


def interval_view(sentences: int, paired: bool = True) -> Panel:
    """Made-up experiments in which the new system really is better, by `TRUE_GAIN_DB`."""
    random = np.random.default_rng(0)
    hardness = random.normal(0, SENTENCE_DEVIATION_DB, (2, REPEATS, sentences))
    old, new = hardness[[0, 0 if paired else 1]] + random.normal(0, CHANCE_DB, hardness.shape)
    means, lows, highs = np.transpose([estimate(gains) for gains in old - new + TRUE_GAIN_DB])
    covers = (lows < TRUE_GAIN_DB) & (highs > TRUE_GAIN_DB)
    figure, axes = new_figure(height=2.6)
    numbers = np.arange(1, DRAWN + 1)
    axes.vlines(numbers, lows[:DRAWN], highs[:DRAWN], np.where(covers[:DRAWN], BLUE, RED).tolist())
    axes.plot(numbers, means[:DRAWN], ".", color="black")
    axes.axhline(TRUE_GAIN_DB, color=ORANGE, linestyle="--", label="the true gain")
    axes.axhline(0, color=GREY, label="no gain")
    axes.set(xlabel="Simulated experiment", ylabel="Gain (dB)")
    figure.legend(loc="outside upper center", ncols=2)
    caption = (
        f"{covers.mean():.0%} of the intervals hold the true gain, and {(lows > 0).mean():.0%} "
        f"lie wholly above zero. They reach {(highs - means).mean():.2f} dB to each side."
    )
    alt = "Forty intervals from forty simulated experiments. Nearly all cross the true gain."
    return Panel(Picture.of(figure, alt), caption)


def interval_widget() -> Explorer:
    return Explorer(
        interval_view,
        sentences=slider("Sentences", [2, 5, 10, 20, 40, 80], 5),
        paired=switch("The same sentences for both"),
    )
