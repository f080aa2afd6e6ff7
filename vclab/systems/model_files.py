"""What a model file holds. The names in `LAYOUTS` are the format, and never change. Lesson 13."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from vclab.algorithms.regression import Regression
from vclab.speech.mask_network import MaskNetwork
from vclab.speech.pitch import PitchStatistics
from vclab.support.errors import VclabError
from vclab.support.settings import checked
from vclab.support.types import AnyPath
from vclab.systems import presets, storage
from vclab.systems.codebook import Codebook
from vclab.systems.interface import System
from vclab.systems.si import model as si
from vclab.systems.voice import Voice

LAYOUTS: storage.Layouts = {
    **si.LAYOUTS,
    "denoiser": (MaskNetwork, "weights:N biases:N"),
    "pitch": (PitchStatistics, "mean deviation"),
    "voice": (Voice, "pitch timbre_variance:C aperiodicity:513 frames?:J,F"),
    "regression": (Regression, "source:K slopes:K,X,Y target_means:K,Y variances:K,Y"),
    "codebook": (Codebook, "mixture:K pitch_means:K,3 pitch_variances:K,3 voicing:K"),
    "nmf": (presets.ExemplarNmf, "source_audio:J,D target:J,513 source_lips?:J,250 lip_offset?:50"),
    "joint-gmm": (presets.JointGmm, "regression deltas"),
    "target-gmm": (presets.TargetGmm, "codebook"),
    "model-mapping": (presets.ModelMapping, "si:U codebook:K owners:K mapping_list:U"),
    "context-nmf": (
        presets.ContextNmf,
        "mel_bands? audio_neighbours audio_step lip_step remove_lip_mean log_domain band_gains:B "
        "source_audio:J,D target:J,T voicing:J source_lips?:J,250 lip_offset?:50",
    ),
    "ensemble-gmm": (
        presets.EnsembleGmm,
        "deltas trusted_band classifier?:U phone_axes?:U,P regressions:N exemplars?:J,E",
    ),
    "posterior-mapping": (presets.PosteriorMapping, "si codebook:K signatures:K,S"),
    "neural-exemplar": (presets.NeuralExemplar, "layer keys:J,D places:J timbre:L,C axes?:E,D"),
}


class Contents(NamedTuple):
    preset: presets.Preset
    system: Any
    voice: Voice
    uses_lips: bool
    denoiser: MaskNetwork | None


def write(contents: Contents, path: AnyPath, *, overwrite: bool) -> None:
    """A system of the user's is stored as a table of its attributes."""
    preset, system, voice, uses_lips, denoiser = contents
    if type(system) not in {kind for kind, _ in LAYOUTS.values()}:
        names = [one.name for one in fields(system)] if is_dataclass(system) else vars(system)
        system = {name: getattr(system, name) for name in names}
    parts = {"system": system, "voice": voice, "uses_lips": uses_lips, "denoiser": denoiser}
    parts |= {"method": preset.method, "preset": preset.name, "settings": dict(preset.settings)}
    storage.write(parts, LAYOUTS, path, overwrite=overwrite)


def read(path: AnyPath, system: type[System] | None) -> Contents:
    """What `write` was given, with every setting checked against its range."""

    def build(parts: dict[str, Any]) -> Contents:
        trained = parts["system"]
        if isinstance(trained, dict):
            trained = _own_system(parts["method"], trained, system)
        elif system and not isinstance(trained, system):
            raise VclabError(f"holds the method {parts['method']}, not a {system.__name__}.")
        preset = presets.Preset(parts["method"], parts["preset"], type(trained))
        known = preset.declared
        preset = preset.filled({k: v for k, v in parts["settings"].items() if k in known})
        for name, value in getattr(trained, "__dict__", {}).items():
            if name in known and isinstance(value, int | float):  # a setting that it keeps
                checked(known[name], value)
        if len(parts["voice"].timbre_variance) != preset.analysis.cepstrum_order:
            raise ValueError("timbre_variance")
        return Contents(preset, trained, parts["voice"], parts["uses_lips"], parts.get("denoiser"))

    return storage.read(path, LAYOUTS, build)


def _own_system(name: str, attributes: dict[str, Any], system: type[System] | None) -> System:
    if system is None:
        raise VclabError(
            f"holds a {name}, which is not one of vclab's systems. Give its class: "
            f"vclab.load(…, system={name}), or --system FILE.py:{name}."
        )
    if is_dataclass(system) and {one.name for one in fields(system)} != attributes.keys():
        raise VclabError(f"holds a {name} with other fields: {', '.join(attributes)}.")
    trained = object.__new__(system)
    for key, value in attributes.items():
        object.__setattr__(trained, key, value)  # also when it is frozen
    return trained
