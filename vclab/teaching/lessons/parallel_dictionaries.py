"""Lesson 03."""

import functools
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from vclab.algorithms.alignment import align
from vclab.display.style import BLUE, COLOURS, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import mcd
from vclab.speech.spectrum import decibels
from vclab.support.types import Array
from vclab.systems.conversion import Conversion
from vclab.systems.model import Model
from vclab.systems.papers.nmf import ExemplarNmf
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_words, envelopes, frame_at, kilohertz
from vclab.teaching.widgets import Explorer, slider

SIZES = [3, 10, 30, 100, 300, 1000, 3000, 10000]


def first_model() -> Model:
    """The paper's audio-only system, at 16 kHz and with the pitch mapped."""
    return data.model("nmf", "paper", rate=16000, map_pitch=True)


def dictionaries(model: Model) -> ExemplarNmf:
    assert isinstance(model.system, ExemplarNmf)
    return model.system


def with_rows(model: Model, source_rows: Array, target_rows: Array) -> Model:
    """The model with only some rows of its source dictionary, and the given rows as their twins."""
    whole = dictionaries(model)
    lips = None if whole.source_lips is None else whole.source_lips[source_rows]
    part = replace(
        whole,
        source_audio=whole.source_audio[source_rows],
        source_lips=lips,
        target=whole.target[target_rows],
    )
    return replace(model, system=part)


def thinned(model: Model, size: int) -> Model:
    rows = np.sort(np.random.default_rng(0).permutation(len(dictionaries(model).target))[:size])
    return with_rows(model, rows, rows)


@functools.cache
def first_conversion() -> Conversion:
    return first_model().convert(data.pair()[0])


def warping_view() -> Picture:
    source, target = (one.mel_cepstrum[one.is_speech, 1:] for one in data.pair())
    rows, columns = align(source, target)
    figure, axes = new_figure(height=4, width=5.6)
    extent = (0, len(source) / 200, 0, len(target) / 200)
    image = axes.imshow(
        cdist(target, source), origin="lower", aspect="auto", extent=extent, cmap="gray"
    )
    axes.plot(extent[:2], extent[2:], "--", color=BLUE, label="a steady tempo")
    axes.plot(rows / 200, columns / 200, color=ORANGE, linewidth=2, label="the cheapest path")
    axes.set(xlabel="Source speech (s)", ylabel="Target speech (s)")
    axes.legend(frameon=True, loc="upper left")
    figure.colorbar(image, label="Distance between mel-cepstra")
    return Picture.of(
        figure, "Distances between all frames of two readings, and the path along the valley."
    )


def twins_view() -> Picture:
    system = dictionaries(first_model())
    figure, grid = new_figure(2, 1, height=3.8, sharex=True)
    for axes, rows, title in zip(
        grid,
        (system.source_audio, system.target),
        ("Source dictionary: spectra", "Target dictionary: envelopes"),
        strict=True,
    ):
        axes.imshow(
            decibels(rows[:400].T ** 2),
            origin="lower",
            aspect="auto",
            extent=(0, 400, 0, 8),
            vmin=-90,
            vmax=-25,
        )
        axes.set(title=title, ylabel="Frequency (kHz)")
    axes.set_xlabel("Exemplar number")
    figure.colorbar(axes.images[0], ax=grid, label="Level (dB)", pad=0.015)
    return Picture.of(
        figure, "The first 400 exemplars of both dictionaries: the same sounds in the same order."
    )


def top_exemplars(frame: int) -> tuple[Array, Array]:
    """A frame's activities, (J,), and the numbers of its three most active exemplars."""
    weights = first_conversion().details["activity"][[frame]].toarray()[0]
    return weights, np.argsort(-weights)[:3]


def frame_view(percent: float, later: int = 0) -> Panel:
    system, source = dictionaries(first_model()), first_conversion().source
    frame = min(frame_at(source, percent) + later, len(source) - 1)
    (weights, strongest), spectrum = top_exemplars(frame), source.spectrum
    figure, _ = new_figure(height=4.4)
    figure.clear()
    axes = figure.subplot_mosaic("tt;lr", height_ratios=[1, 1.6])
    draw_frames(axes["t"], spectrum**2, source)
    axes["t"].set_ylim(0, 4)
    draw_words(axes["t"], source)
    axes["t"].axvline(source.times[frame], color="white")
    sides = (
        (
            "l",
            system.source_audio,
            spectrum[frame] / spectrum[frame].sum(),
            "The input frame, and its top exemplars",
        ),
        ("r", system.target, weights @ system.target, "The output frame, and their twins"),
    )
    for side, dictionary, whole, title in sides:
        khz = kilohertz(dictionary, source)
        for row, colour in zip(strongest, COLOURS, strict=False):
            axes[side].plot(
                khz,
                decibels(dictionary[row] ** 2),
                color=colour,
                linewidth=0.8,
                label=f"no. {row}: weight {weights[row]:.2f}",
            )
        axes[side].plot(khz, decibels(whole**2), color="black", linewidth=1.4, label="the frame")
        axes[side].set(
            title=title, xlim=(0, 4), ylim=(-90, -10), xlabel="Frequency (kHz)", ylabel="Level (dB)"
        )
    figure.legend(*axes["r"].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    share = weights[strongest].sum() / weights.sum()
    alt = "One frame with the three exemplars that explain most of it, and their twins."
    return Panel(Picture.of(figure, alt), f"The top three hold {share:.0%} of the activity.")


def frame_widget() -> Explorer:
    return Explorer(
        frame_view,
        percent=slider("Place in speech (%)", range(0, 101, 2), 30),
        later=slider("Frames later", [0, 1, 4], 0),
    )


@functools.cache
def size_scores() -> list[float]:
    """The MCD of the lesson's sentence for each of `SIZES`."""
    source, target = data.pair()
    return [mcd(thinned(first_model(), size).map(source).features, target) for size in SIZES]


def size_view(size: int) -> Panel:
    source, target = data.pair()
    conversion = thinned(first_model(), size).convert(source)
    figure, (curve, picture) = new_figure(1, 2, height=2.6, width_ratios=[1, 1.5])
    curve.semilogx(SIZES, size_scores(), "o-", markersize=4)
    curve.plot(size, mcd(conversion.features, target), "o", color=ORANGE, markersize=10)
    curve.axhline(mcd(source, target), color=GREY, linestyle=":", label="no conversion")
    curve.set(xlabel="Exemplars", ylabel="MCD to the target (dB)")
    curve.legend()
    draw_frames(picture, conversion.features.envelope, source, f"Converted with {size:,} exemplars")
    alt = "MCD falls ever more slowly as the dictionary grows; beside it, one conversion."
    caption = f"MCD to the target: {mcd(conversion.features, target):.1f} dB"
    return Panel(Picture.of(figure, alt), caption, {f"{size:,} exemplars": conversion.recording})


def size_widget() -> Explorer:
    return Explorer(size_view, size=slider("Exemplars", SIZES, 100))


def slipped(frames: int) -> Conversion:
    """The lesson's sentence, converted with every twin taken `frames` rows too late."""
    rows = np.arange(len(dictionaries(first_model()).target))
    return with_rows(first_model(), rows, np.roll(rows, -frames)).convert(data.pair()[0])


def conversion_view(conversion: Conversion) -> Panel:
    source, target = data.pair()
    panels = {"Source": source, "Converted": conversion.features, "Target": target}
    picture = envelopes(panels, "The envelopes of the source, the conversion and the target.")
    return Panel(
        picture,
        "",
        {"source": source.recording, "converted": conversion.recording, "target": target.recording},
    )
