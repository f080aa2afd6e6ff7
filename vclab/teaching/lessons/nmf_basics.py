"""Lesson 02."""

import numpy as np

from vclab.algorithms.nmf import (
    kl_cost,
    unit_sum,
    update_activity,
    update_dictionary,
)
from vclab.display.style import BLUE, COLOURS, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import mcd
from vclab.speech.features import SILENT_POWER, Features, aperiodicity_of, synthesise
from vclab.speech.spectrum import decibels
from vclab.support.types import Array
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, envelopes, kilohertz
from vclab.teaching.widgets import Explorer, slider


def toy() -> tuple[Array, Array]:
    """A made-up activity (60, 3) and dictionary (3, 40): three sounds that overlap in time."""
    bins, frames = np.arange(40), np.arange(60)

    def bumps(axis: Array, centres: tuple[int, int], width: float) -> Array:
        return np.exp(-(((axis[:, None] - centres) / width) ** 2)).sum(axis=1)

    dictionary = np.array([bumps(bins, peaks, 2) + 0.005 for peaks in ((4, 30), (9, 16), (13, 23))])
    activity = np.array(
        [bumps(frames, times, 5) + 0.005 for times in ((7, 42), (20, 46), (31, 55))]
    )
    return activity.T, dictionary


def factorise(frames: Array, rank: int, iterations: int, seed: int = 0) -> tuple[Array, Array]:
    """Learn the activity (L, rank) and the dictionary (rank, D) together, from a random start."""
    random = np.random.default_rng(seed)
    activity, dictionary = (
        random.random((len(frames), rank)),
        random.random((rank, frames.shape[1])),
    )
    for _ in range(iterations):
        activity = update_activity(frames, dictionary, activity)
        dictionary = update_dictionary(frames, dictionary, activity)
    return activity * dictionary.sum(axis=1), unit_sum(dictionary)


def parts_view(activity: Array, dictionary: Array, title: str = "activity @ dictionary") -> Picture:
    figure, grid = new_figure(
        2, 2, height=3.8, width_ratios=[1, 3], height_ratios=[1, 2.2], sharex="col", sharey="row"
    )
    (corner, top), (left, product) = grid
    corner.set_axis_off()
    top.plot(activity)
    top.set(title="Activity: how much of each part, when", ylabel="Weight")
    top.tick_params(labelleft=True)
    left.plot(dictionary.T, np.arange(dictionary.shape[1]))
    left.set(title="Dictionary: the parts", xlabel="Magnitude", ylabel="Frequency bin")
    product.imshow((activity @ dictionary).T, origin="lower", aspect="auto")
    product.set(title=title, xlabel="Frame")
    return Picture.of(
        figure, "A toy spectrogram, with its three parts and their weights over time."
    )


def iterations_view(iterations: int, seed: int = 0) -> Panel:
    frames = np.matmul(*toy())
    activity, dictionary = factorise(frames, 3, iterations, seed)
    cost = kl_cost(frames, dictionary, activity).sum()
    match = np.corrcoef(toy()[1], dictionary)[:3, 3:].max(axis=1).min()
    return Panel(
        parts_view(activity, dictionary, f"The model after iteration {iterations}"),
        f"Cost: {cost:.1f}. The worst-matched true part correlates {match:.2f} with a learned one.",
    )


def iterations_widget() -> Explorer:
    steps = slider("Iterations", [0, 1, 2, 3, 5, 8, 12, 20, 50, 200], 0)
    return Explorer(iterations_view, iterations=steps, seed=slider("Random start", range(5), 0))


def costs_view() -> Picture:
    figure, grid = new_figure(1, 2, height=2.5, sharex=True)
    factors = np.geomspace(0.1, 4, 200)
    for level, colour, line in ((1.0, BLUE, "-"), (0.1, ORANGE, "--")):
        model = level * factors
        grid[0].semilogx(
            factors, (level - model) ** 2, line, color=colour, label=f"true value {level:g}"
        )
        grid[1].semilogx(factors, level * np.log(level / model) - level + model, line, color=colour)
    for axes, title in zip(grid, ("Euclidean", "Kullback–Leibler"), strict=True):
        axes.set(title=title, xlabel="Model ÷ true value", ylabel="Cost", ylim=(0, 1.5))
        axes.set_xticks([0.1, 0.25, 0.5, 1, 2, 4], ["0.1", "¼", "½", "1", "2", "4"])
        axes.minorticks_off()
    grid[0].legend(loc="upper left")
    return Picture.of(
        figure, "Both costs for a strong and a weak bin. Euclidean all but ignores the weak."
    )


def magnitudes(speech: Features) -> Array:
    """The envelope as magnitudes, (frames, 513)."""
    return np.sqrt(speech.envelope)


def rank_view(rank: int) -> Panel:
    speech = data.pair()[0]
    activity, dictionary = factorise(magnitudes(speech), rank, 60)
    rebuilt = speech.with_envelope((activity @ dictionary) ** 2 + SILENT_POWER)
    figure, (parts, model) = new_figure(1, 2, height=2.6, width_ratios=[1, 1.6])
    parts.plot(
        kilohertz(dictionary, speech), decibels(dictionary[: len(COLOURS)].T ** 2), linewidth=1
    )
    parts.set(
        title="The parts (at most seven)",
        xlabel="Frequency (kHz)",
        ylabel="Level (dB)",
        ylim=(-100, -15),
    )
    draw_frames(model, rebuilt.envelope, speech, f"The sentence from {rank} parts")
    picture = Picture.of(figure, f"Learned spectra, and the envelope that {rank} of them rebuild.")
    caption = f"MCD from the original: {mcd(rebuilt, speech, aligned_by=speech):.1f} dB"
    return Panel(picture, caption, {f"{rank} parts": synthesise(rebuilt, aperiodicity_of(speech))})


def rank_widget() -> Explorer:
    return Explorer(rank_view, rank=slider("Parts (rank)", [1, 2, 3, 4, 6, 8, 12, 16, 24, 32], 4))


def exemplar_dictionary() -> Array:
    """Every tenth speech frame of the source's training sentences, summing to one, (J, 513)."""
    return unit_sum(
        np.vstack([magnitudes(one)[one.is_speech][::10] for one in data.training_speech()[0]])
    )


def bases_and_exemplars_view() -> Picture:
    speech, exemplars = data.pair()[0], exemplar_dictionary()
    _, learned = factorise(exemplars[::3], 24, 80)
    figure, grid = new_figure(1, 2, height=2.6, sharey=True)
    for axes, rows, title in zip(
        grid,
        (learned[:3], exemplars[[40, 400, 900]]),
        ("Three learned bases", "Three exemplars"),
        strict=True,
    ):
        axes.plot(kilohertz(rows, speech), decibels(rows.T**2), linewidth=1.2)
        axes.set(title=title, xlabel="Frequency (kHz)", ylim=(-110, -15))
    grid[0].set_ylabel("Level (dB)")
    return Picture.of(figure, "Learned bases are a few sharp bumps; exemplars are whole spectra.")


def swapped_bases_view() -> Panel:
    source, target = data.pair()
    activity, _ = factorise(magnitudes(source), 12, 60)
    _, other = factorise(magnitudes(target), 12, 60, seed=1)
    swapped = source.with_envelope((activity @ other) ** 2 + SILENT_POWER)
    panels = {"Source": source, "His activity, her bases": swapped, "Target": target}
    picture = envelopes(
        panels, "Swapping bases that were learned apart gives neither speaker's speech."
    )
    return Panel(picture, "", {"swapped": synthesise(swapped, aperiodicity_of(source))})
