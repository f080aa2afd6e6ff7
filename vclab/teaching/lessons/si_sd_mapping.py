"""Lesson 09."""

import functools
from itertools import product

import numpy as np
from scipy.special import logsumexp

from vclab.display.style import BLUE, GREEN, GREY, ORANGE, RED, Picture, new_figure
from vclab.evaluation import measures
from vclab.evaluation.distortion import mcd
from vclab.evaluation.measures import frame_phones
from vclab.speech.features import Features
from vclab.systems.codebook import observations
from vclab.systems.interface import Converted
from vclab.systems.model import Model
from vclab.systems.papers.model_mapping import ModelMapping, Recognition
from vclab.systems.si.units import PHONES
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_words, frame_at
from vclab.teaching.widgets import Explorer, choice, slider

SI_MODELS = ["phones-40", "phones-200", "phones-1720", "triphones-1720"]
SD_SIZES = [40, 200, 860, 3440]


def mapping_model(si_model: str = "phones-1720", sd_mixtures: int = 860) -> Model:
    return data.model("model-mapping", "paper", si_model=si_model, sd_mixtures=sd_mixtures)


def parts_of(model: Model) -> ModelMapping:
    assert isinstance(model.system, ModelMapping)
    return model.system


@functools.cache
def _mapped() -> Converted[Recognition]:
    return mapping_model().map(data.pair()[0])


def phone_accuracy(model: Model, speech: Features) -> float:
    """The percentage of speech frames in which the SI model names the phone that was said."""
    return measures.phone_accuracy(model.map(speech).details["phones"], speech)


def recognition_view() -> Picture:
    speech = data.pair()[0]
    figure, axes = new_figure(height=5)
    for phones, style in (
        (frame_phones(speech), {"color": ORANGE, "markersize": 7, "label": "said"}),
        (_mapped().details["phones"], {"color": BLUE, "markersize": 2.5, "label": "recognised"}),
    ):
        axes.plot(speech.times, [PHONES.index(phone) for phone in phones], ".", **style)
    axes.set_yticks(range(len(PHONES)), PHONES, fontsize=7)
    axes.set(xlabel="Time (s)", ylabel="Phone", ylim=(-1, len(PHONES)))
    draw_words(axes, speech)
    figure.legend(loc="outside lower center", ncols=2)
    return Picture.of(
        figure, "The phones that were said, as steady bars, and the recognised ones, which flicker."
    )


def frame_view(percent: float) -> Panel:
    speech, system, details = data.pair()[0], parts_of(mapping_model()), _mapped().details
    frame = frame_at(speech, percent)
    unit, heard, moved = (
        details["units"][frame],
        observations(speech)[frame],
        details["shifted"][frame],
    )
    figure, (scores, plane) = new_figure(1, 2, height=3.4, width_ratios=[1, 1.7])
    posteriors = np.exp(system.si.log_posteriors(speech)[frame])
    best = np.argsort(posteriors)[-5:]
    scores.barh(system.si.unit_phones[best], posteriors[best])
    scores.set(
        title=f"1. Recognise (said: {frame_phones(speech)[frame]})", xlabel="Posterior", xlim=(0, 1)
    )
    for mixture, label, colour in (
        (system.si.mixtures.of_unit(unit), "SI mixtures", GREY),
        (system.sd.of_unit(system.mapping_list[unit]), "SD mixtures", GREEN),
    ):
        plane.plot(*mixture.means[:, 1:3].T, ".", color=colour, label=label)
    plane.annotate("", moved[1:3], heard[1:3], arrowprops={"arrowstyle": "->"})
    plane.plot(*heard[1:3], "o", color=BLUE, label="the frame")
    plane.plot(*moved[1:3], "s", color=ORANGE, label="shifted")
    plane.plot(
        *system.codebook.mixture.means[details["mixtures"][frame], 1:3],
        "*",
        color=RED,
        markersize=13,
        label="chosen",
    )
    plane.set(
        title=f"2. Shift, and 3. select, within {details['phones'][frame]}",
        xlabel="c1",
        ylabel="c2",
    )
    figure.legend(loc="outside right center")
    return Panel(
        Picture.of(
            figure,
            "One frame's likeliest phones, its shift, and the chosen SD mixture.",
        )
    )


def frame_widget() -> Explorer:
    return Explorer(frame_view, percent=slider("Place in speech (%)", range(0, 101, 2), 24))


def fit_scores(sd_mixtures: int) -> tuple[float, float]:
    """The SD model's log-likelihood per frame, on the target's training and on unheard speech."""
    sd = parts_of(mapping_model(sd_mixtures=sd_mixtures)).sd
    seen, unseen = data.training_speech()[1][:4], [data.pair(index=index)[1] for index in range(4)]
    frames = (np.vstack([observations(one)[one.is_speech] for one in x]) for x in (seen, unseen))
    on_seen, on_unseen = (float(logsumexp(sd.log_likelihoods(x), axis=1).mean()) for x in frames)
    return on_seen, on_unseen


def overfitting_view() -> Picture:
    figure, axes = new_figure(height=2.7, width=6)
    seen, unseen = np.transpose([fit_scores(size) for size in SD_SIZES])
    axes.semilogx(SD_SIZES, seen, "o-", label="her training sentences")
    axes.semilogx(SD_SIZES, unseen, "s--", label="her other sentences")
    axes.set_xticks(SD_SIZES, map(str, SD_SIZES))
    axes.minorticks_off()
    axes.set(xlabel="SD mixtures asked for", ylabel="Log-likelihood per frame")
    axes.legend()
    return Picture.of(
        figure,
        "More mixtures keep improving the fit to training speech, but not to other speech.",
    )


def size_view(si_model: str, sd_mixtures: int) -> Panel:
    (source, target), model = data.pair(), mapping_model(si_model, sd_mixtures)
    conversion = model.convert(source)
    figure, axes = new_figure(height=2.5)
    draw_frames(axes, conversion.features.envelope, source)
    draw_words(axes, source)
    accuracy, distortion = phone_accuracy(model, source), mcd(conversion.features, target)
    caption = f"Right phone in {accuracy:.0f}% of frames. MCD {distortion:.2f} dB."
    return Panel(
        Picture.of(figure, "The converted envelope."), caption, {"converted": conversion.recording}
    )


def size_widget() -> Explorer:
    # Whatever is one move from the start is trained now, so that it answers at once.
    for si_model, size in [*product(SI_MODELS, [860]), *product(["phones-1720"], SD_SIZES)]:
        mapping_model(si_model, size)
    return Explorer(
        size_view,
        si_model=choice("SI model", SI_MODELS, "phones-1720"),
        sd_mixtures=slider("SD mixtures", SD_SIZES, 860),
    )
