"""A trained model: one system, with the analysis before it and the synthesis after it."""

from dataclasses import dataclass, fields, replace
from typing import Any

from vclab.speech.features import Features, analyse, check_has_speech, with_lips
from vclab.speech.files.media import load_recording
from vclab.speech.recording import Box, Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.types import AnyPath
from vclab.systems import storage
from vclab.systems.conversion import Conversion
from vclab.systems.interface import Mapping, System
from vclab.systems.presets import SYSTEMS, Preset
from vclab.systems.rendering import Rendering, Voice, render, with_source_detail, with_target_pitch


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `vclab.train` or `vclab.load`. Lesson 00."""

    method: str
    preset: str
    analysis: Analysis
    system: System
    rendering: Rendering
    voice: Voice

    def __repr__(self) -> str:
        return f"<Model {self.method}, preset {self.preset}, {self.analysis.rate} Hz>"

    @property
    def uses_lips(self) -> bool:
        return bool(getattr(self.system, "uses_lips", False))

    def convert(
        self,
        speech: AnyPath | Recording | Features,
        *,
        lips: bool = True,
        mouth_box: Box | None = None,
        speaker: Speaker | None = None,
    ) -> Conversion:
        """Say `speech` in the target's voice. With `lips=False`, any video is ignored."""
        if isinstance(speech, Features):
            source = speech if lips else replace(speech, lips=None)
        else:
            if not isinstance(speech, Recording):
                speech = load_recording(speech, mouth_box=mouth_box)
            source = self.analyse(speech, lips=lips, speaker=speaker)
        check_has_speech(source)
        mapping = self.map(source)
        recording = render(mapping.features, source, self.voice, self.rendering)
        return Conversion(source, mapping.features, recording, mapping.details)

    def analyse(
        self, recording: Recording, *, lips: bool = True, speaker: Speaker | None = None
    ) -> Features:
        """The features that this model needs of a recording."""
        features = analyse(recording, self.analysis, speaker)
        if not (lips and self.uses_lips):
            return features
        if recording.video is None:
            notify(f"{recording.name}: has no video, so it is converted from its sound alone.")
            return features
        return with_lips(features)

    def map(self, source: Features) -> Mapping:
        """Features to features, with no synthesis: all that an objective score needs."""
        if source.analysis != self.analysis:
            raise VclabError("These features were analysed with other settings than the model's.")
        mapping = self.system.convert(source)
        if share := self.rendering.source_detail:
            mapping = replace(mapping, features=with_source_detail(mapping.features, source, share))
        if self.rendering.map_pitch:
            mapping = replace(mapping, features=with_target_pitch(mapping.features, self.voice))
        return mapping

    def adjusted(self, **changes: Any) -> "Model":
        """The model with settings changed that need no new training, such as `lip_weight=3`."""
        preset = Preset(self.analysis, self.system.settings, self.rendering).changed(**changes)
        adjustable = self.system.ADJUSTABLE | {field.name for field in fields(Rendering)}
        if fixed := changes.keys() - adjustable:
            raise VclabError(f"{min(fixed)} is fixed by training. Pass it to `vclab.train`.")
        system = replace(self.system, settings=preset.settings)  # type: ignore[type-var]
        return replace(self, system=system, rendering=preset.rendering)

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write one `.npz` file, which `vclab.load` reads."""
        storage.write(self, path, overwrite=overwrite)


def load(path: AnyPath) -> Model:
    """Read a model that `Model.save` or `vclab train` wrote. Lesson 00."""
    with storage.reading(path) as (description, arrays):
        return storage.rebuild(Model, description, arrays, system=SYSTEMS[description["method"]])
