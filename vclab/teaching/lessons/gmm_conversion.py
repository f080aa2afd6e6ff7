"""Lesson 07."""

import functools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from scipy.ndimage import convolve1d

from vclab.algorithms.em import fit_mixture, maximise
from vclab.algorithms.gmm import Mixture
from vclab.algorithms.mlpg import generate
from vclab.algorithms.regression import Regression
from vclab.display.style import BLUE, COLOURS, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import mcd
from vclab.evaluation.measures import variance_ratio
from vclab.speech.spectrum import decibels
from vclab.support.types import Array
from vclab.systems.conversion import Conversion
from vclab.systems.model import Model
from vclab.systems.rendering import restore_variance
from vclab.teaching import data
from vclab.teaching.lessons.speech_as_numbers import vowel_frame
from vclab.teaching.panels import Panel
from vclab.teaching.plots import frame_at, kilohertz
from vclab.teaching.widgets import Explorer, slider


def frame_wise_model() -> Model:
    """The NMF paper's baseline, at 16 kHz and with the pitch mapped."""
    return data.model("joint-gmm", "paper", rate=16000, map_pitch=True, iterations=10)


def trajectory_model() -> Model:
    return data.model("joint-gmm", "paper", rate=16000, map_pitch=True, iterations=10, deltas=True)


@functools.cache
def trajectory_conversion() -> Conversion:
    return trajectory_model().convert(data.pair()[0])


@functools.cache
def points() -> Array:
    """c1 of the source and of the target in aligned frames, (about 1,500, 2)."""
    x, y = data.speech().aligned_timbre()
    return np.column_stack([x[:, 0], y[:, 0]])[:: len(x) // 1500]


def after_steps(count: int, steps: int) -> Mixture:
    """EM from a poor start: round Gaussians in a ring about the middle."""
    angles = 2 * np.pi * np.arange(count) / count + 2
    means = points().mean(axis=0) + np.column_stack([np.cos(angles), np.sin(angles)])
    mixture = Mixture(np.full(count, 1 / count), means, np.tile(0.15 * np.eye(2), (count, 1, 1)))
    for _ in range(steps):
        shares, _ = mixture.responsibilities(points())  # E
        mixture = maximise(points(), shares)  # M
    return mixture


def _draw_mixture(axes: Axes, mixture: Mixture) -> None:
    owners = mixture.responsibilities(points())[0].argmax(axis=1)
    for k, (mean, covariance) in enumerate(zip(mixture.means, mixture.covariances, strict=True)):
        colour = COLOURS[k % len(COLOURS)]
        axes.plot(*points()[owners == k].T, ".", color=colour, markersize=2, alpha=0.45)
        variances, directions = np.linalg.eigh(covariance)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        width, height = 4 * np.sqrt(variances)
        axes.add_patch(
            Ellipse(mean, width, height, angle=angle, fill=False, color=colour, linewidth=1.8)
        )
    (left, bottom), (right, top) = points().min(axis=0) - 0.3, points().max(axis=0) + 0.3
    axes.set(xlabel="Source c1", ylabel="Target c1", xlim=(left, right), ylim=(bottom, top))


def em_view(count: int, *steps: int) -> Panel:
    figure, grid = new_figure(
        1, len(steps), height=3.1, width=min(2 + 3 * len(steps), 9), squeeze=False, sharey=True
    )
    for axes, step in zip(grid.flat, steps, strict=True):
        mixture = after_steps(count, step)
        _draw_mixture(axes, mixture)
        axes.set_title(
            f"Step {step}: log-likelihood {mixture.responsibilities(points())[1].mean():.2f}"
        )
        axes.label_outer()
    return Panel(
        Picture.of(figure, "Ellipses move from a poor start until they cover a cloud of points.")
    )


def em_widget() -> Explorer:
    return Explorer(
        lambda count, step: em_view(count, step),
        count=slider("Gaussians", range(1, 7), 3),
        step=slider("EM steps", [0, 1, 2, 3, 5, 10, 20, 40], 0),
    )


def regression_curve(count: int) -> tuple[Mixture, Array, Array]:
    """A mixture of `points`, and its prediction from one end of the cloud to the other."""
    mixture = fit_mixture(points(), count, iterations=10)
    xs = np.linspace(points()[:, 0].min(), points()[:, 0].max(), 300)
    return mixture, xs, Regression.from_joint(mixture, 1).predict(xs[:, None])[0][:, 0]


def regression_view(*counts: int) -> Panel:
    figure, grid = new_figure(
        1, len(counts), height=3.1, width=min(2 + 3 * len(counts), 9), squeeze=False, sharey=True
    )

    for axes, count in zip(grid.flat, counts, strict=True):
        mixture, xs, ys = regression_curve(count)
        _draw_mixture(axes, mixture)
        axes.plot(xs, ys, color="black", linewidth=2)
        axes.set_title(f"{count} Gaussians" if count > 1 else "One Gaussian")
        axes.label_outer()
    return Panel(
        Picture.of(
            figure,
            "The predicted target value: a straight line for one Gaussian, a curve for more.",
        )
    )


def regression_widget() -> Explorer:
    return Explorer(
        lambda count: regression_view(count), count=slider("Gaussians", [1, 2, 4, 8, 16, 40], 2)
    )


def trajectory_view(delta_trust: float = 1) -> Panel:
    conversion = trajectory_conversion()
    source, means, variances = (
        conversion.source,
        conversion.details["means"],
        conversion.details["variances"],
    )
    path = generate(means, variances / np.repeat([1, delta_trust], 24), order=1)
    part = slice(start := frame_at(source, 25), start + 140)
    times, mean, spread = source.times[part], means[part, 3], np.sqrt(variances[part, 3])
    figure, axes = new_figure(height=2.6)
    axes.fill_between(
        times, mean - spread, mean + spread, color=GREY, alpha=0.2, step="mid", linewidth=0
    )
    axes.step(
        times, mean, where="mid", color=GREY, linewidth=1, label="each frame's own mean ± deviation"
    )
    axes.plot(times, path[part, 3], color=BLUE, linewidth=2, label="MLPG")
    axes.set(xlabel="Time (s)", ylabel="c4")
    figure.legend(loc="outside upper center", ncols=2)
    alt = "A jagged frame-by-frame estimate of one coefficient, and the smooth path through it."
    speech = source.is_speech
    away, zigzag = (
        np.sqrt((gap[speech] ** 2).mean())
        for gap in (path - means[:, :24], path - convolve1d(path, [0.25, 0.5, 0.25], axis=0))
    )
    caption = f"Distance from the frames' own means: {away:.3f}. Zigzag: {zigzag:.3f}."
    return Panel(Picture.of(figure, alt), caption)


def trajectory_widget() -> Explorer:
    return Explorer(
        trajectory_view, delta_trust=slider("Trust in deltas ×", [0.001, 0.1, 1, 10, 100, 10000], 1)
    )


def variance_view(strength: float) -> Panel:
    plain, model = trajectory_conversion(), trajectory_model()
    speech, wanted = plain.source.is_speech, model.voice.timbre_variance
    timbre, target = plain.features.timbre, data.pair()[1]
    sharp = plain.features.with_timbre(restore_variance(timbre, speech, wanted, strength))
    figure, (ratios, envelope) = new_figure(1, 2, height=2.6)
    for features, label, colour in (
        (plain.features, "converted", GREY),
        (sharp, "stretched", BLUE),
    ):
        ratios.plot(
            range(1, 25),
            features.timbre[speech].var(axis=0) / wanted,
            "o-",
            color=colour,
            markersize=3,
            label=label,
        )
        envelope.plot(
            kilohertz(features.envelope, features),
            decibels(features.envelope[vowel_frame(features)]),
            color=colour,
        )
    ratios.axhline(1, color=ORANGE, linestyle="--", label="target")
    ratios.set(xlabel="Coefficient", ylabel="Variance ÷ the target's", ylim=(0, None))
    envelope.set(title="One vowel", xlim=(0, 5), xlabel="Frequency (kHz)", ylabel="Level (dB)")
    figure.legend(loc="outside upper center", ncols=3)
    sounds = {
        "converted": plain.recording,
        "stretched": model.adjusted(global_variance=strength).convert(plain.source).recording,
    }
    return Panel(
        Picture.of(
            figure, "Converted speech varies less than the target; stretching deepens its valleys."
        ),
        f"Stretched, it has {variance_ratio(sharp, target):.2f} of the variance of her own "
        f"reading, and an MCD of {mcd(sharp, target, aligned_by=plain.source):.2f} dB.",
        sounds,
    )


def variance_widget() -> Explorer:
    return Explorer(variance_view, strength=slider("Strength", [0, 0.5, 1, 1.5, 2, 3], 1))
