"""Lesson 04."""

import functools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.speech.features import Features, with_lips
from vclab.speech.files.media import read_pictures
from vclab.speech.recording import Box, Video
from vclab.speech.video.lips import lip_coefficients, rebuild_lips, zigzag
from vclab.speech.video.mouth import CROP_HEIGHT, CROP_WIDTH, MouthTrack, crop, track_mouth
from vclab.support.types import Array
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_words
from vclab.teaching.widgets import Explorer, slider

VOWELS_BY_OPENNESS = ("AA", "AE", "AY", "AW", "AH", "EH", "EY", "AO", "IH", "IY", "OW", "UW")


@functools.cache
def clip() -> Features:
    """The lesson's filmed sentence, at the paper's 8 kHz."""
    return with_lips(data.pair("audio-visual", 8000)[0])


@functools.cache
def track() -> MouthTrack:
    return track_mouth(_video())


@functools.cache
def pictures() -> list[Array]:
    return [picture for _, picture in read_pictures(_video())]


def _video() -> Video:
    video = clip().recording.video
    assert video is not None
    return video


def open_mouth() -> Array:
    """The crop from the middle of the sentence's most open vowel, (80, 130)."""
    vowels = [phone for phone in clip().recording.phones if phone.label in VOWELS_BY_OPENNESS]
    vowel = min(vowels, key=lambda phone: VOWELS_BY_OPENNESS.index(phone.label))
    middle = (vowel.start_seconds + vowel.end_seconds) / 2
    return track().crops[np.abs(track().times - middle).argmin()]


def _show(axes: Axes, picture: Array, title: str) -> None:
    axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
    axes.set_title(title)
    axes.set_axis_off()


def word_mouths_view() -> Picture:
    words = clip().recording.words
    figure, grid = new_figure(2, len(words), height=2.5, width=min(1.6 * len(words), 9))
    for column, word in zip(grid.T, words, strict=True):
        for axes, share, title in zip(
            column, (0.1, 0.6), (f"“{word.label}” begins", "and goes on"), strict=True
        ):
            time = word.start_seconds + share * (word.end_seconds - word.start_seconds)
            _show(axes, track().crops[np.abs(track().times - time).argmin()], title)
    return Picture.of(figure, "The mouth at the start and in the middle of each word.")


def distance_from_rest() -> Array:
    """How far each picture's coefficients are from the first's, as a share of the farthest."""
    coefficients = lip_coefficients(track().crops)
    distances = np.linalg.norm(coefficients - coefficients[0], axis=1)
    return distances / distances.max()


def scrub_view(seconds: float) -> Panel:
    speech, index = clip(), int(np.abs(track().times - seconds).argmin())
    assert speech.lips is not None
    figure, _ = new_figure(height=4)
    figure.clear()
    axes = figure.subplot_mosaic("fs;ml", width_ratios=[1, 3])
    _show(axes["f"], pictures()[index], "")
    left, top, width, height = track().boxes[index]
    axes["f"].add_patch(
        Rectangle((left, top), width, height, fill=False, color=ORANGE, linewidth=1.5)
    )
    _show(axes["m"], track().crops[index], "The crop, 130 × 80")
    draw_frames(axes["s"], speech.spectrum**2, speech)
    draw_words(axes["s"], speech)
    for number in np.argsort(-speech.lips.std(axis=0))[:3]:
        axes["l"].plot(
            speech.times,
            speech.lips[:, number] - speech.lips[:, number].mean(),
            label=f"no. {number}",
        )
    axes["l"].set(xlim=(0, speech.recording.seconds), xlabel="Time (s)", ylabel="Less its mean")
    axes["l"].legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8, handlelength=1)
    axes["s"].set_xlabel("")
    axes["s"].axvline(seconds, color="white")
    axes["l"].axvline(seconds, color="black")
    return Panel(
        Picture.of(
            figure,
            "One video picture and its crop, beside the spectrogram and three lip coefficients.",
        ),
        f"The mouth is {distance_from_rest()[index]:.0%} as far from rest as it ever gets.",
    )


def scrub_widget() -> Explorer:
    return Explorer(
        scrub_view, seconds=slider("Time (s)", [round(float(t), 2) for t in track().times], 1.0)
    )


def patterns_view() -> Picture:
    figure, (order, patterns) = new_figure(1, 2, height=3.2, width_ratios=[1, 1.9])
    rows, columns = np.divmod(zigzag(CROP_HEIGHT, CROP_WIDTH)[:50], CROP_WIDTH)
    order.plot(columns, rows, "o-", markersize=3, linewidth=1)
    order.invert_yaxis()
    order.set(title="The zigzag, first 50", xlabel="Half-waves across", ylabel="Half-waves down")
    tiles = np.array([rebuild_lips(row) for row in np.eye(20)])
    tiles = np.pad(tiles, ((0, 0), (4, 4), (4, 4)), constant_values=np.nan)
    patterns.imshow(np.block([[*tiles[n : n + 5]] for n in range(0, 20, 5)]), cmap="gray")
    patterns.set_title("Patterns 0 to 19, row by row")
    patterns.set_axis_off()
    return Picture.of(
        figure, "The zigzag order, and the first twenty cosine patterns from coarse to fine."
    )


def rebuild_view(*counts: int) -> Panel:
    mouth = open_mouth()
    figure, grid = new_figure(
        1,
        len(counts) + 1,
        height=1.5 if len(counts) > 2 else 2.4,
        width=9 if len(counts) > 2 else 6.5,
    )
    for axes, count in zip(grid, counts, strict=False):
        rebuilt = rebuild_lips(lip_coefficients(mouth[None], count)[0])
        _show(axes, rebuilt, f"From {count:,}")
    _show(grid[-1], mouth, "All 10,400 pixels")
    held = 1 - (rebuilt - mouth).var() / mouth.var()
    return Panel(
        Picture.of(figure, "A mouth rebuilt from its first few coefficients, beside the original."),
        f"The first {count:,} hold {held:.0%} of its variance.",
    )


def rebuild_widget() -> Explorer:
    counts = [1, 3, 6, 10, 15, 21, 36, 50, 100, 300, 1000]
    return Explorer(lambda count: rebuild_view(count), count=slider("Coefficients", counts, 10))


def offsets_view() -> Picture:
    lips = clip().lips
    assert lips is not None
    shown = [9, 21, 35]
    versions = {
        "As they come": lips,
        "One offset for all": lips - lips.min(),
        "One offset each": lips - lips.min(axis=0),
    }
    figure, grid = new_figure(1, 3, height=2.5, sharey=True)
    for axes, (title, values) in zip(grid, versions.items(), strict=True):
        axes.plot(clip().times, values[:, shown], linewidth=1)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set(title=title, xlabel="Time (s)")
    grid[0].set_ylabel("Coefficient")
    return Picture.of(
        figure,
        "Three coefficients as they come, lifted together, and each lifted to just above zero.",
    )


def spline_view() -> Picture:
    speech = clip()
    assert speech.lips is not None
    number, start = speech.lips.std(axis=0).argmax(), speech.recording.words[0].start_seconds
    frames, seen = (np.abs(times - start - 0.2) < 0.2 for times in (speech.times, track().times))
    figure, axes = new_figure(height=2.4)
    axes.plot(
        speech.times[frames],
        speech.lips[frames, number],
        ".",
        color=BLUE,
        label="audio frames, by spline",
    )
    axes.plot(
        track().times[seen],
        lip_coefficients(track().crops[seen])[:, number],
        "o",
        color=ORANGE,
        label="video pictures",
    )
    axes.set(xlabel="Time (s)", ylabel=f"Coefficient {number}")
    axes.legend()
    return Picture.of(
        figure, "A dozen video pictures, and eighty audio frames on a smooth curve through them."
    )


def slip_sizes(pixels: float) -> tuple[float, float]:
    """How far the coefficients move when the box slips down, and how far speech moves them."""
    boxes = track().boxes + np.array([0, pixels, 0, 0])
    crops = [
        crop(picture, Box(*box), CROP_WIDTH, CROP_HEIGHT)
        for picture, box in zip(pictures(), boxes, strict=True)
    ]
    steady, slipped = lip_coefficients(track().crops), lip_coefficients(np.array(crops))
    return float(np.linalg.norm(slipped - steady, axis=1).mean()), float(
        np.linalg.norm(steady - steady.mean(axis=0), axis=1).mean()
    )
