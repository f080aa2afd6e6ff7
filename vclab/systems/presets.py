"""The methods by name, and their presets. A preset is only a set of settings. Lesson 12."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin, get_type_hints

from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.systems.exemplars import NmfSettings
from vclab.systems.interface import System
from vclab.systems.joint_gmm import JointGmm, JointGmmSettings
from vclab.systems.model_mapping import ModelMapping, ModelMappingSettings
from vclab.systems.neural_exemplar import NeuralExemplar, NeuralExemplarSettings
from vclab.systems.nmf import ExemplarNmf
from vclab.systems.rendering import Rendering
from vclab.systems.target_gmm import TargetGmm, TargetGmmSettings

NUMBERS: dict[type, type] = {float: Real, int: Integral}


@dataclass(frozen=True)
class Preset:
    analysis: Analysis
    settings: Any
    rendering: Rendering

    def changed(self, **changes: Any) -> "Preset":
        """The preset with some settings replaced, whichever of its parts they belong to."""
        parts = self.analysis, self.settings, self.rendering
        known = [field.name for part in parts for field in fields(part)]
        if unknown := [name for name in changes if name not in known]:
            raise VclabError(f"There is no setting {unknown[0]!r}. Choose from {', '.join(known)}.")
        return Preset(*(_changed(part, changes) for part in parts))


def _changed(part: Any, changes: dict[str, Any]) -> Any:
    hints = get_type_hints(type(part))
    own = {name: value for name, value in changes.items() if name in hints}
    for name, value in own.items():
        kind = hints[name]
        if get_origin(kind) is Literal:
            if value not in get_args(kind):
                raise VclabError(f"{name} is one of {', '.join(get_args(kind))}, not {value!r}.")
        elif not isinstance(value, tuple(NUMBERS.get(k, k) for k in get_args(kind) or [kind])):
            raise VclabError(f"{name} takes {getattr(kind, '__name__', kind)}, not {value!r}.")
        elif isinstance(value, Real) and not 0 <= float(value) < math.inf:
            raise VclabError(f"{name} must be finite and not negative.")
    return replace(part, **own)


NATURAL = Rendering(map_pitch=True, aperiodicity="target", global_variance=1.0)

SYSTEMS: dict[str, type[System]] = {
    "nmf": ExemplarNmf,
    "joint-gmm": JointGmm,
    "target-gmm": TargetGmm,
    "model-mapping": ModelMapping,
    "neural-exemplar": NeuralExemplar,
}

PRESETS = {
    "nmf": {
        "paper": Preset(Analysis(rate=8000), NmfSettings(), Rendering()),
        "best": Preset(
            Analysis(),
            NmfSettings(
                lip_weight=None,
                sparsity=0.14,
                lip_step=8,
                remove_lip_mean=True,
                mel_bands=28,
                audio_neighbours=8,
                audio_decay=0.65,
                flattening=0.3,
                log_domain=True,
                smoothing_seconds=0.0125,
                exemplar_voicing=True,
                focus_when_clean=True,
            ),
            replace(NATURAL, source_detail=0.2),
        ),
    },
    "joint-gmm": {
        "paper": Preset(Analysis(rate=8000), JointGmmSettings(), Rendering()),
        "best": Preset(
            Analysis(),
            JointGmmSettings(
                mixtures=16,
                iterations=2,
                least_frames=300,
                deltas=True,
                realign=True,
                ensemble=4,
                source_floor=0.01,
                phone_dimensions=32,
                exemplar_share=0.45,
                trusted_band=0.9,
            ),
            replace(NATURAL, source_detail=0.1),
        ),
    },
    "target-gmm": {
        "paper": Preset(Analysis(), TargetGmmSettings(), Rendering(vocoder="mlsa")),
        "best": Preset(
            Analysis(), TargetGmmSettings(prosody="source"), replace(NATURAL, source_detail=0.3)
        ),
    },
    "model-mapping": {
        "paper": Preset(Analysis(), ModelMappingSettings(), Rendering(vocoder="mlsa")),
        "best": Preset(
            Analysis(),
            ModelMappingSettings(
                si_model="classifier-118",
                sd_mixtures=13760,
                use_transcripts=False,
                iterations=1,
                match="posteriors",
                neighbours=8,
                prosody="source",
            ),
            replace(NATURAL, source_detail=0.3),
        ),
    },
    "neural-exemplar": {
        "best": Preset(Analysis(), NeuralExemplarSettings(), replace(NATURAL, source_detail=0.15)),
    },
}


def find_preset(method: str, preset: str) -> Preset:
    """A method's preset by name: "best" or "paper"."""
    if method not in PRESETS:
        raise VclabError(f"There is no method {method!r}. Choose from {', '.join(PRESETS)}.")
    if preset not in PRESETS[method]:
        raise VclabError(f"{method} has no preset {preset!r}, only {', '.join(PRESETS[method])}.")
    return PRESETS[method][preset]
