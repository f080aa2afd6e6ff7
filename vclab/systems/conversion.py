"""The result of a conversion. Lesson 00."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from vclab.speech.features import Features
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
from vclab.support.types import AnyPath
lazy from vclab.display.players import players


class Working(NamedTuple):
    source: Features
    features: Features
    details: Any


@dataclass(frozen=True, eq=False, repr=False)
class Conversion:
    """Converted speech, and how it came about. A notebook shows a player and a spectrogram."""

    recording: Recording
    working: (
        Working | Callable[[], Working]
    )  # a long recording's is not kept, but made if asked for

    @property
    def source(self) -> Features:
        """The input, as it was analysed."""
        return self._working.source

    @property
    def features(self) -> Features:
        """Converted, before global variance."""
        return self._working.features

    @property
    def details(self) -> Any:
        """The system's own, typed in its file: activities, phones, mixtures."""
        return self._working.details

    @cached_property
    def _working(self) -> Working:
        return self.working() if callable(self.working) else self.working

    def __repr__(self) -> str:
        return f"<Conversion of {self.recording.name}, {self.recording.seconds:.1f} s>"

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write the converted speech in the format that the name gives."""
        save_recording(self.recording, path, overwrite=overwrite)

    def _repr_html_(self) -> str:
        return players({f"{self.recording.name}, converted": self.recording}, pictures=True).html
