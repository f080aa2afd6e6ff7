"""Spectrograms, from sound or from a table of powers. Lesson 01."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.mlab import specgram

from vclab.display.style import Picture, new_figure
from vclab.support.types import Array

RANGE_DB = 75
MOST_COLUMNS = 1200


class Sound(Protocol):
    """Anything with samples and a rate, such as a `Recording`."""

    @property
    def samples(self) -> Array: ...

    @property
    def rate(self) -> int: ...


def draw_power(
    axes: Axes, power: Array, seconds: float, rate: int, title: str = "", top: float | None = None
) -> AxesImage:
    """Draw powers (frames, bins) in dB below `top`, which defaults to their own maximum."""
    level_db = 10 * np.log10(power.T / ((top or power.max()) + 1e-30) + 1e-12)
    axes.set(title=title, xlabel="Time (s)", ylabel="Frequency (kHz)")
    extent = (0, seconds, 0, rate / 2000)
    return axes.imshow(
        level_db, origin="lower", aspect="auto", extent=extent, vmin=-RANGE_DB, vmax=0
    )


def sound_power(sound: Sound) -> Array:
    """Powers for drawing, (columns, bins), from 32 ms windows."""
    window = round(0.032 * sound.rate)
    hop = max(window // 4, len(sound.samples) // MOST_COLUMNS)
    samples = np.pad(sound.samples, window)[window // 2 :]
    return np.transpose(specgram(samples, NFFT=window, Fs=sound.rate, noverlap=window - hop)[0])


def spectrograms(sounds: Mapping[str, Sound], alt: str | None = None) -> Picture:
    """One spectrogram a sound, on one colour scale."""
    columns = len(sounds) if len(sounds) < 4 else 2 + (len(sounds) > 4)
    rows = -(-len(sounds) // columns)
    figure, grid = new_figure(rows, columns, height=0.4 + 2 * rows, squeeze=False, sharey=True)
    powers = [sound_power(sound) for sound in sounds.values()]
    top = max(np.percentile(power, 99.9) for power in powers)
    for axes, (label, sound), power in zip(grid.flat, sounds.items(), powers, strict=False):
        title = label.replace("$", r"\$")  # a file name is no formula
        image = draw_power(axes, power, len(sound.samples) / sound.rate, sound.rate, title, top)
        axes.set_ylim(0, max(other.rate for other in sounds.values()) / 2000)
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
    for axes in grid.flat[len(sounds) :]:
        axes.remove()
    figure.colorbar(image, ax=figure.axes, label="Level (dB)", pad=0.015, aspect=15 * rows)
    return Picture.of(figure, alt or f"Spectrograms: {'; '.join(sounds)}.")
