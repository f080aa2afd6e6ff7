"""The methods by name. A preset names a class, and gives every one of its settings a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from inspect import Parameter, ismethod
from typing import Any

from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.settings import checked, declared
from vclab.systems.improved.joint_gmm import EnsembleGmm
from vclab.systems.improved.model_mapping import PosteriorMapping
from vclab.systems.improved.neural_exemplar import NeuralExemplar
from vclab.systems.improved.nmf import ContextNmf
from vclab.systems.interface import System
from vclab.systems.papers.joint_gmm import JointGmm
from vclab.systems.papers.model_mapping import ModelMapping
from vclab.systems.papers.nmf import ExemplarNmf
from vclab.systems.papers.target_gmm import TargetGmm
from vclab.systems.rendering import Rendering

NATURAL = {
    "denoise": True,
    "map_pitch": True,
    "detail_blur_frames": 0,
    "steady_frames": 6,
    "target_detail": 1.0,
    "global_variance": 1.0,
    "vocoder": "refilter",
    "aperiodicity": "target",
}

ENSEMBLE_GMM = {"frame_step": 2, "doubt_in_noise": 1, "source_detail": 0.25, "steady_frames": 3}
CONTEXT_NMF = {
    "frame_step": 3,  # frames 5 ms apart say almost the same
    "exemplar_step": 2,
    "solver": "one-pass",
    "smoothing_seconds": 0.008,
    "source_detail": 0.2,
    "steady_frames": 4,
    "exemplar_share": 0.3,
}

PRESETS: dict[str, dict[str, tuple[Any, dict[str, Any]]]] = {
    "nmf": {
        "paper": (ExemplarNmf, {"rate": 8000}),
        "best": (ContextNmf, NATURAL | CONTEXT_NMF),
    },
    "joint-gmm": {
        "paper": (JointGmm, {"rate": 8000}),
        "best": (EnsembleGmm, NATURAL | ENSEMBLE_GMM),
    },
    "target-gmm": {
        "paper": (TargetGmm, {"vocoder": "mlsa"}),
        "best": (TargetGmm, NATURAL | {"source_detail": 0.3, "prosody": "source"}),
    },
    "model-mapping": {
        "paper": (ModelMapping, {"vocoder": "mlsa"}),
        "best": (PosteriorMapping, NATURAL | {"frame_step": 2, "source_detail": 0.3}),
    },
    "neural-exemplar": {"best": (NeuralExemplar, NATURAL | {"source_detail": 0.15})},
}


@dataclass(frozen=True)
class Preset:
    """All that is decided before training. Its settings go to four places, by their names."""

    method: str
    name: str
    system: type[System]
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def analysis(self) -> Analysis:
        return Analysis(**self.settings_of(Analysis))

    @property
    def declared(self) -> dict[str, Parameter]:
        places = Analysis, Rendering, self.system.fit, self.system.convert
        return {name: one for place in places for name, one in declared(place).items()}

    def settings_of(self, place: Callable[..., Any]) -> dict[str, Any]:
        return {name: self.settings[name] for name in declared(place)}

    def filled(self, values: Mapping[str, Any]) -> Preset:
        """The preset with these values, each checked, and defaults wherever it has none yet."""
        known = self.declared
        if unknown := [name for name in values if name not in known]:
            raise VclabError(f"There is no setting {unknown[0]!r}. Choose from {', '.join(known)}.")
        defaults = {name: one.default for name, one in known.items()}
        new = {name: checked(known[name], value) for name, value in values.items()}
        return replace(self, settings={**defaults, **self.settings, **new})

    def changed(self, **changes: Any) -> Preset:
        """`filled` with the user's own changes, which the class may prepare for."""
        preset = self.filled(changes)
        if prepare := getattr(self.system, "prepare", None):
            prepare(**{name: preset.settings[name] for name in changes})
        return preset


def find_preset(method: str | type[System], name: str = "best") -> Preset:
    """A method's preset by name, "best" or "paper". A class of your own has only "best"."""
    if isinstance(method, str):
        if method not in PRESETS:
            choices = f"{', '.join(PRESETS)}, or name a class of your own, as in mine.py:Linear"
            raise VclabError(f"There is no method {method!r}. Choose from {choices}.")
        label, presets = method, PRESETS[method]
    elif (
        isinstance(method, type)
        and ismethod(getattr(method, "fit", 0))
        and hasattr(method, "convert")
    ):
        label, presets = method.__name__, {"best": (method, NATURAL)}
    else:
        called = getattr(method, "__name__", repr(method))
        raise VclabError(f"{called} is no class with `convert` and a classmethod `fit`.")
    if name not in presets:
        raise VclabError(f"{label} has no preset {name!r}, only {', '.join(presets)}.")
    system, settings = presets[name]
    return Preset(label, name, system).filled(settings)
