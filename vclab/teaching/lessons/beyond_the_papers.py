"""Lesson 12."""

import functools

import pandas as pd

from vclab.display.spectrograms import spectrograms
from vclab.evaluation import measures
from vclab.evaluation.distortion import mcd
from vclab.experiments.ablations import ladder
from vclab.speech.features import Features
from vclab.support.extras import has_extra
from vclab.systems.conversion import Conversion
from vclab.systems.presets import PRESETS
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, choice


def _kind(method: str) -> data.Kind:
    return "audio-visual" if method == "nmf" else "sentences"


@functools.cache
def at_step(method: str, step: str) -> Conversion:
    """The lesson's sentence at one step of a method's ladder. For `nmf` it is in noise at 0 dB."""
    model = data.model(method, "paper", _kind(method), rate=16000, **ladder(method)[step])
    return model.convert(
        data.in_noise(model, "audio-visual") if method == "nmf" else data.pair()[0]
    )


def _scores(method: str, converted: Features) -> dict[str, float]:
    clean, target = data.pair(_kind(method))
    if method != "nmf":
        return {"MCD (dB)": mcd(converted, target)}
    return {
        "MCD (dB)": mcd(converted, target, aligned_by=clean),
        "Voicing errors (%)": 100 * measures.voicing_error(converted, clean),
        "Pauses (dB)": measures.pause_level_db(converted, clean),
    }


def ladder_table(method: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"Step": step, **_scores(method, at_step(method, step).features)} for step in ladder(method)
    )


def step_view(method: str, step: str | None = None) -> Panel:
    """A step beside the one before it; with no step given, the last beside the first."""
    steps = [*ladder(method)]
    shown = (
        steps[max(steps.index(step) - 1, 0) : steps.index(step) + 1]
        if step
        else [steps[0], steps[-1]]
    )
    labels = shown if step else ["paper", "best"]
    sounds = {
        label: at_step(method, one).recording for label, one in zip(labels, shown, strict=True)
    }
    return Panel(spectrograms(sounds), "", sounds)


def _steps_explorer(method: str) -> Explorer:
    steps = [*ladder(method)]
    return Explorer(functools.partial(step_view, method), step=choice("Step", steps, steps[1]))


def nmf_widget() -> Explorer:
    return _steps_explorer("nmf")


def gmm_widget() -> Explorer:
    return _steps_explorer("joint-gmm")


def mapping_widget() -> Explorer:
    return _steps_explorer("model-mapping")


def all_systems_view() -> Panel:
    source, target = data.pair()
    methods = [method for method in PRESETS if method != "neural-exemplar" or has_extra("neural")]
    conversions = {method: data.model(method).convert(source) for method in methods}
    sounds = {method: one.recording for method, one in conversions.items()} | {
        "target": target.recording
    }
    scores = ", ".join(
        f"{method} {mcd(one.features, target):.1f}" for method, one in conversions.items()
    )
    missing = (
        "" if has_extra("neural") else " neural-exemplar is left out: it needs the neural extra."
    )
    caption = f"MCD in dB: source {mcd(source, target):.1f}, {scores}.{missing}"
    return Panel(spectrograms(sounds), caption, {"source": source.recording} | sounds)
