"""The result of a conversion. Lesson 00."""

from dataclasses import dataclass
from typing import Any

from vclab.speech.features import Features
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
from vclab.support.types import AnyPath


@dataclass(frozen=True, eq=False, repr=False)
class Conversion:
    """Converted speech, and how it came about. A notebook shows a player and a spectrogram."""

    source: Features
    features: Features  # converted, before global variance
    recording: Recording
    details: Any  # the system's working, typed in its own file: activities, phones, mixtures

    def __repr__(self) -> str:
        return f"<Conversion of {self.recording.name}, {self.recording.seconds:.1f} s>"

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write the converted speech in the format that the name gives."""
        save_recording(self.recording, path, overwrite=overwrite)

    def _repr_html_(self) -> str:
        from vclab.display.players import players  # matplotlib is slow to import

        return players({f"{self.recording.name}, converted": self.recording}, pictures=True).html
