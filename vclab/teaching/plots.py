"""Drawing features, for the lessons' figures."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from vclab.display.spectrograms import draw_power
from vclab.display.style import Picture, new_figure
from vclab.speech.features import Features
from vclab.support.types import Array


def draw_frames(
    axes: Axes, power: Array, features: Features, title: str = "", scale_of: Array | None = None
) -> None:
    """Powers (frames, bins) on the axes of `features`, in dB below the loudest of `scale_of`."""
    top = float(np.percentile((power if scale_of is None else scale_of)[::3], 99.9))
    draw_power(axes, power, features.times[-1], features.analysis.rate, title, top)


def envelopes(panels: Mapping[str, Features], alt: str) -> Picture:
    """Envelopes side by side, each scaled to its own loudest part."""
    figure, grid = new_figure(1, len(panels), height=2.6, sharey=True, squeeze=False)
    for axes, (title, features) in zip(grid.flat, panels.items(), strict=True):
        draw_frames(axes, features.envelope, features, title)
        axes.label_outer()
    figure.colorbar(axes.images[0], ax=grid, label="Level (dB)", pad=0.015)
    return Picture.of(figure, alt)


def draw_pitch(axes: Axes, features: Features, label: str | None = None, **style: object) -> None:
    axes.plot(features.times, np.where(features.f0 > 0, features.f0, np.nan), label=label, **style)  # type: ignore[arg-type]
    axes.set(xlabel="Time (s)", ylabel="F0 (Hz)")


def draw_words(axes: Axes, features: Features) -> None:
    """Write the words along the top edge."""
    words = features.recording.words
    top = axes.secondary_xaxis("top")
    top.set_xticks([(w.start_seconds + w.end_seconds) / 2 for w in words], [w.label for w in words])
    top.tick_params(length=0, labelsize=8.5)
    top.spines["top"].set_visible(False)


def kilohertz(values: Array, features: Features) -> Array:
    """The frequency of each of a spectrum's bins."""
    return np.linspace(0, features.analysis.rate / 2000, values.shape[-1])


def frame_at(features: Features, percent: float) -> int:
    """The speech frame that lies `percent` of the way through the speech."""
    return int(np.percentile(np.flatnonzero(features.is_speech), percent, method="nearest"))
