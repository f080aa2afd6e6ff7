"""A trained model: one system, with the analysis before it and the synthesis after it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from vclab.speech.denoising import analysed_again, denoised
from vclab.speech.features import Features, analyse, check_has_speech, with_lips
from vclab.speech.files.media import load_recording
from vclab.speech.files.screening import concerns
from vclab.speech.mask_network import MaskNetwork, shipped_network
from vclab.speech.recording import Box, Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.support.errors import VclabError
from vclab.support.notices import muted, notify
from vclab.support.parallel import single_threaded_blas
from vclab.support.settings import declared
from vclab.support.types import AnyPath
from vclab.systems import model_files
from vclab.systems.conversion import Conversion, Working
from vclab.systems.interface import Converted, System
from vclab.systems.long_recordings import LONGEST_WHOLE_SECONDS, Overview, converted_in_pieces
from vclab.systems.presets import Preset
from vclab.systems.refiltering import at_full_band
from vclab.systems.rendering import CLEAN_DB, Original, Rendering, render
from vclab.systems.voice import Voice


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `vclab.train` or `vclab.load`. Lesson 00."""

    preset: Preset
    system: System
    voice: Voice
    uses_lips: bool
    denoiser: MaskNetwork | None = None  # from its file, so that it sounds as it did

    def __repr__(self) -> str:
        return f"<Model {self.summary}>"

    @property
    def summary(self) -> str:
        size, lips = getattr(self.system, "summary", ""), "with lips" * self.uses_lips
        return ", ".join(
            filter(None, [self.preset.method, f"preset {self.preset.name}", size, lips])
        )

    @property
    def analysis(self) -> Analysis:
        return self.preset.analysis

    @property
    def rendering(self) -> Rendering:
        return Rendering(**self.preset.settings_of(Rendering))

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
            source = speech if lips else speech.with_labels(lips=None)
            return self.converted(check_has_speech(source), speech.recording, speaker)
        whole = speech if isinstance(speech, Recording) else load_recording(speech)
        if whole.video and mouth_box:
            whole = replace(whole, video=replace(whole.video, mouth_box=Box(*mouth_box)))
        with single_threaded_blas():
            if whole.seconds <= LONGEST_WHOLE_SECONDS:
                return self._at_once(whole, lips, speaker)
            sound = converted_in_pieces(self, whole, lips, speaker)
        return Conversion(sound, partial(self._working, whole, lips, speaker))

    def converted(
        self,
        source: Features,
        original: Recording,
        speaker: Speaker | None = None,
        whole: Overview | None = None,
    ) -> Conversion:
        """`convert`, once `original` is analysed. It may be a piece of a longer `whole`."""
        for concern in concerns(source) if source.is_speech.any() else ():
            notify(concern)
        if not source.is_speech.any():  # its sound is converted all the same, as in any pause
            source = replace(source, is_speech=~source.is_speech)
        if whole:
            source = source.with_labels(snr_db=min(source.snr_db, whole.snr_db))
        heard, sound = self.heard(source, original, speaker)
        converted = self.map(heard)
        has_own_pitch = not np.array_equal(converted.features.f0, heard.f0)
        known = Original(sound, original.rate, None if has_own_pitch or not whole else whole.melody)
        features, recording = render(converted.features, heard, self.voice, self.rendering, known)
        return Conversion(recording, Working(source, features, converted.details))

    def analyse(
        self, recording: Recording, *, lips: bool = True, speaker: Speaker | None = None
    ) -> Features:
        """The features that this model needs of a recording."""
        features = analyse(recording, self.analysis, speaker)
        if not (lips and self.uses_lips):
            return features
        try:
            features = with_lips(features)
        except VclabError as error:
            notify(f"{error} It is converted from its sound alone.")
        return features

    def heard(
        self, source: Features, original: Recording, speaker: Speaker | None = None
    ) -> tuple[Features, Recording]:
        """What the system is given, denoised if need be, and its sound with all of its band."""
        is_wide = self.rendering.vocoder == "refilter"
        sound = at_full_band(source, original) if is_wide else source.recording
        if not self.rendering.denoise or source.snr_db >= CLEAN_DB:
            return source, sound
        sound = denoised(sound, self.denoiser)
        return analysed_again(source, sound, speaker), sound

    def map(self, source: Features) -> Converted[Any]:
        """What the system itself makes of the features, before any rendering."""
        if source.analysis != self.analysis:
            raise VclabError("These features were analysed with other settings than the model's.")
        converted = self._checked(source)
        if source.lips is None or source.sees_mouth[source.is_speech].all():
            return converted
        seconds = (source.is_speech & ~source.sees_mouth).sum() * self.analysis.hop_seconds
        lost = f"the mouth is lost for {seconds:.1f} s"
        notify(f"{source.recording.name}: {lost}, which are converted from their sound alone.")
        seen, unseen = converted.features, self._checked(source.with_labels(lips=None)).features
        envelope = np.where(source.sees_mouth[:, None], seen.envelope, unseen.envelope)
        f0 = np.where(source.sees_mouth, seen.f0, unseen.f0)
        return replace(converted, features=seen.with_envelope(envelope).with_f0(f0))

    def adjusted(self, **changes: Any) -> Model:
        """The model with settings changed that need no new training, such as `lip_weight=3`."""
        adjustable = declared(Rendering) | declared(self.preset.system.convert)
        if fixed := changes.keys() & self.preset.declared.keys() - adjustable.keys():
            raise VclabError(f"{min(fixed)} is fixed by training. Set it when you train.")
        return replace(self, preset=self.preset.changed(**changes))

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write one `.npz` file, which `vclab.load` reads."""
        denoiser = self.denoiser or (shipped_network() if self.rendering.denoise else None)
        contents = model_files.Contents(
            self.preset, self.system, self.voice, self.uses_lips, denoiser
        )
        model_files.write(contents, path, overwrite=overwrite)

    def _at_once(self, whole: Recording, lips: bool, speaker: Speaker | None) -> Conversion:
        source = self.analyse(whole, lips=lips, speaker=speaker)
        return self.converted(check_has_speech(source), whole, speaker)

    def _working(self, whole: Recording, lips: bool, speaker: Speaker | None) -> Working:
        with muted():
            found = self._at_once(whole, lips, speaker)
        return Working(found.source, found.features, found.details)

    def _checked(self, source: Features) -> Converted[Any]:
        result = self.system.convert(source, **self.preset.settings_of(self.preset.system.convert))
        converted = result if isinstance(result, Converted) else Converted(result, {})
        features, who = converted.features, f"{self.preset.method}.convert"
        if not isinstance(features, Features):
            raise VclabError(f"{who} must return Features, such as source.with_timbre(…).")
        for name in ("f0", "envelope"):
            values, wanted = getattr(features, name), getattr(source, name).shape
            if np.shape(values) != wanted:
                raise VclabError(f"{who} gave an {name} of shape {np.shape(values)}, not {wanted}.")
            if not 0 <= values.min() <= values.max() < np.inf:
                raise VclabError(f"{who} gave an {name} with NaN, infinite or negative values.")
        return converted


def load(path: AnyPath, *, system: type[System] | None = None) -> Model:
    """Read a model that `Model.save` or `vclab train` wrote. Lesson 00.

    A file never names code to run. So for a system of your own, pass its class as `system`.
    """
    return Model(*model_files.read(path, system))
