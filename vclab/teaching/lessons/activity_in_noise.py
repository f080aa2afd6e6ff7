"""Lesson 05."""

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vclab.algorithms.nmf import TINY, estimate_activity, kl_cost, update_activity
from vclab.corpora.catalogue import NOISE_FILES, noise_file
from vclab.display.style import BLUE, GREEN, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import mcd
from vclab.speech.features import Features, check_has_speech
from vclab.speech.files.media import load_recording
from vclab.speech.noise import POWER_SLOPES, add_noise, speech_span
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.notices import muted
from vclab.support.types import Array
from vclab.systems.model import Model
from vclab.systems.papers.nmf import NOISE_EXEMPLARS, margins
from vclab.teaching import data
from vclab.teaching.lessons.parallel_dictionaries import dictionaries, thinned
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_words, frame_at
from vclab.teaching.widgets import Explorer, choice, slider

STEPS = [0, 1, 3, 10, 30, 100, 300, 1000, 3000]
DROWNED = (
    "Nothing stands out from this noise, so the detector finds no speech. Every frame would "
    "become a noise exemplar and explain itself, and the output would be silence."
)


def paper_model(**changes: object) -> Model:
    return data.model("nmf", "paper", "audio-visual", **changes)


@functools.cache
def noisy(noise: str = "white", snr_db: float = 0) -> Features:
    clean = data.pair("audio-visual", 8000)[0].recording
    sound = noise if noise in POWER_SLOPES else load_recording(noise_file(noise))
    return paper_model().analyse(add_noise(clean, sound, snr_db=snr_db))


def score(converted: Features, index: int = 0) -> float:
    """MCD to the target, on the frames that the clean source pairs with it."""
    clean, target = data.pair("audio-visual", 8000, index)
    return mcd(converted, target, aligned_by=clean)


def margins_view() -> Picture:
    speech = noisy()
    figure, axes = new_figure(height=2.6)
    draw_frames(axes, speech.spectrum**2, speech)
    axes.images[0].set_clim(-40, 0)
    draw_words(axes, speech)
    taken = np.isin(np.arange(len(speech)), margins(speech, NOISE_EXEMPLARS))
    axes.fill_between(
        speech.times, 3.6, 4, where=taken, color=GREEN, label="taken as noise exemplars"
    )
    axes.fill_between(
        speech.times,
        3.6,
        4,
        where=speech.is_speech,
        color="white",
        edgecolor=GREY,
        label="detected as speech",
    )
    figure.legend(loc="outside lower center", ncols=2)
    return Picture.of(
        figure, "A noisy spectrogram, with the margins marked as noise and the middle as speech."
    )


def noise_view(
    noise: str = "white", snr_db: float = 0, beta: float = 1, sparsity: float = 0.1
) -> Panel:
    speech = noisy(noise, snr_db)
    try:
        check_has_speech(speech)
    except VclabError:  # whose advice is for someone with a microphone
        return Panel(None, DROWNED, {"input": speech.recording})
    with muted():
        conversion = paper_model().adjusted(lip_weight=beta, sparsity=sparsity).convert(speech)
    activity = conversion.details["activity"].tocoo()
    figure, ((heard, output), (used, totals)) = new_figure(2, 2, height=4.4, sharex=True)
    draw_frames(heard, speech.spectrum**2, speech, "Input")
    draw_frames(
        output,
        conversion.features.envelope,
        speech,
        "Converted, on the same scale",
        speech.spectrum**2,
    )
    used.scatter(speech.times[activity.row], activity.col, s=14 * activity.data, linewidths=0)
    used.set(title="Speech exemplars in use", xlabel="Time (s)", ylabel="Exemplar number")
    used.set_ylim(0, activity.shape[1])
    for key, label, colour in (("activity", "speech", BLUE), ("noise_activity", "noise", ORANGE)):
        totals.plot(
            speech.times,
            conversion.details[key].sum(axis=1),
            color=colour,
            linewidth=1,
            label=label,
        )
    totals.set(
        title="Who explains the frame", xlabel="Time (s)", ylabel="Sum of activities", ylim=(0, 1.3)
    )
    totals.legend(ncols=2, loc="upper center", borderpad=0)
    for axes in (heard, output):
        axes.set_xlabel("")
    picture = Picture.of(
        figure,
        "The noisy input, its conversion, the exemplars in use, and the speech and noise shares.",
    )
    shares = conversion.details["activity"].sum(axis=1)[speech.is_speech]
    caption = (
        f"MCD: {score(speech):.1f} dB before, {score(conversion.features):.1f} dB after. "
        f"While he speaks, the speech activities sum to {shares.mean():.2f} on average."
        if shares.any()
        else "No speech exemplar is in use, so the output is silence."
    )
    return Panel(picture, caption, {"input": speech.recording, "converted": conversion.recording})


def noise_widget() -> Explorer:
    recorded = [] if data.corpus("audio-visual").is_synthetic else NOISE_FILES
    return Explorer(
        noise_view,
        noise=choice("Noise", [*POWER_SLOPES, *recorded]),
        snr_db=slider("SNR (dB)", [-10, -5, 0, 5, 10, 20, 40], 0),
        beta=slider("Lip weight β", [0, 0.3, 1, 2, 5, 10, 100], 1),
        sparsity=slider("Penalty λ", [0, 0.03, 0.1, 0.3, 1, 3], 0.1),
    )


def printed_update(frames: Array, dictionary: Array, activity: Array, sparsity: Array) -> Array:
    """Eqs. 4–6 as the paper prints them: the model in the ratio holds the speech exemplars only."""
    is_speech = sparsity > 0
    ratio = frames / (activity[:, is_speech] @ dictionary[is_speech] + TINY)
    return activity * (ratio @ dictionary.T) / (dictionary.sum(axis=1) + sparsity)


@functools.cache
def small_problem() -> tuple[Array, Array, Array]:
    """Frames, dictionary and λ for ten noisy frames and 1,500 speech exemplars."""
    system, speech = dictionaries(thinned(paper_model(), 1500)), noisy()
    frames, dictionary = system.joint_problem(speech, alpha=1, beta=1)
    noise = frames[margins(speech, NOISE_EXEMPLARS)]
    sparsity = np.repeat([0.1, 0], [len(dictionary), len(noise)])
    chosen = [frame_at(speech, percent) for percent in range(5, 100, 10)]
    return frames[chosen].astype(float), np.vstack([dictionary, noise], dtype=float), sparsity


def costs_under(update: Callable[..., Array], iterations: int = 40) -> Array:
    """The cost of Eq. 3 after each iteration of an update rule."""
    frames, dictionary, sparsity = small_problem()
    activity, costs = np.ones((len(frames), len(dictionary))), []
    for _ in range(iterations):
        activity = update(frames, dictionary, activity, sparsity)
        costs.append(kl_cost(frames, dictionary, activity, sparsity).mean())
    return np.array(costs)


def updates_view() -> Picture:
    figure, axes = new_figure(height=2.6, width=6)
    axes.semilogy(range(1, 41), costs_under(printed_update), "--", color=ORANGE, label="as printed")
    axes.semilogy(
        range(1, 41), costs_under(update_activity), color=BLUE, label="with the noise in the model"
    )
    axes.set(xlabel="Iteration", ylabel="Cost of Eq. 3 per frame")
    axes.legend()
    return Picture.of(
        figure, "The cost climbs under the printed rule, and falls under the corrected one."
    )


@functools.cache
def _one_frame_activities() -> dict[int, Array]:
    frames, dictionary, sparsity = small_problem()
    activity, snapshots = np.full((1, len(dictionary)), 1 / len(dictionary)), {}
    for step in range(STEPS[-1] + 1):
        snapshots[step] = activity[0]
        activity = np.maximum(update_activity(frames[[3]], dictionary, activity, sparsity), 1e-30)
    return {step: snapshots[step] for step in STEPS}


def solvers_view(iterations: int) -> Panel:
    frames, dictionary, sparsity = small_problem()
    slow, fast = (
        _one_frame_activities()[iterations],
        estimate_activity(frames[[3]], dictionary, sparsity),
    )
    figure, axes = new_figure(height=2.6)
    axes.semilogy(slow, ".", color=BLUE, markersize=3, label=f"after {iterations} updates")
    axes.semilogy(fast.indices, fast.data, "o", color=ORANGE, fillstyle="none", label="the optimum")  # type: ignore[union-attr]
    axes.axvline(np.count_nonzero(sparsity), color=GREY, linestyle=":")
    axes.set(
        ylim=(1e-8, 1),
        xlabel="Exemplar number (noise exemplars right of the line)",
        ylabel="Activity",
    )
    figure.legend(loc="outside upper center", ncols=2)
    costs = [kl_cost(frames[[3]], dictionary, one, sparsity).item() for one in (slow[None], fast)]
    alt = "One frame's activities: the updates slowly single out the few that the optimum uses."
    caption = "Cost: {:.2f}, against {:.2f} at the optimum.".format(*costs)
    return Panel(Picture.of(figure, alt), caption)


def solvers_widget() -> Explorer:
    return Explorer(solvers_view, iterations=slider("Updates", STEPS, 10))


def interrupted() -> Recording:
    """The clean sentence, with the target talking over it but silent in its margins."""
    clean = data.pair("audio-visual", 8000)[0].recording
    other, span = data.pair("audio-visual", 8000, 1)[1].recording, speech_span(clean)
    talk = np.zeros_like(clean.samples)
    talk[span] = np.resize(other.samples[speech_span(other)], len(talk[span]))
    return add_noise(clean, replace(other, samples=talk), snr_db=0)
