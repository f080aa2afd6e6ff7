"""What every corpus consists of."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from vclab.speech.files.media import load_recording
from vclab.speech.recording import Recording, Segment


@dataclass(frozen=True)
class Utterance:
    """A file that has not been read yet, with its labels."""

    path: Path
    text: str = ""
    words: tuple[Segment, ...] = field(default=(), repr=False)
    phones: tuple[Segment, ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        """The file's name, with any byte that is not UTF-8 written out, so that it prints."""
        return os.fsencode(self.path.name).decode("utf-8", "backslashreplace")

    def load(self) -> Recording:
        recording = load_recording(self.path)
        return replace(
            recording, name=self.name, text=self.text, words=self.words, phones=self.phones
        )


type Pair = tuple[Utterance, Utterance]


@dataclass(frozen=True, repr=False)
class Corpus:
    """A source and a target speaker. Choose settings on `development`, never on `test`."""

    name: str
    description: str
    is_synthetic: bool
    source_train: tuple[Utterance, ...]
    target_train: tuple[Utterance, ...]  # for the parallel systems
    target_only_train: tuple[Utterance, ...]  # for the systems that need no source speaker
    development: tuple[Pair, ...]
    test: tuple[Pair, ...]

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {self.description}>"
