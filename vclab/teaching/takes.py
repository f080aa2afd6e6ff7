"""A folder of one speaker's takes, in which nothing is ever written over. Lesson 13."""

import filecmp
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from vclab.corpora.folder import media_by_name
from vclab.speech.files.media import save_recording
from vclab.speech.pairing import partner_key
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError

EARLIER, FREE = "earlier", "free"  # subfolders, so training does not read them


@dataclass(frozen=True)
class Takes:
    """`NAME.wav` is the take in use, and `earlier/NAME/` holds that sentence's others.

    The name None stands for free sentences. Those are numbered, in `free/`.
    """

    folder: Path

    def in_use(self, name: str | None) -> Path | None:
        return _media(self.folder).get(partner_key(f"{name}.wav")) if name else None

    def of(self, name: str | None) -> list[Path]:
        """Every take of a sentence: the one in use, then the others from the last to the first."""
        others = sorted(_media(self._shelf(name)).values(), reverse=True)
        return [present, *others] if (present := self.in_use(name)) else others

    def add(self, name: str | None, recording: Recording, *, is_whole: bool = True) -> Path:
        """Keep a take, once however often it is sent. One cut short displaces no other."""
        with TemporaryDirectory() as scratch:
            save_recording(recording, new := Path(scratch) / "take.wav")
            for path in self.of(name):
                if filecmp.cmp(path, new, shallow=False):
                    return path
        if name is None:
            save_recording(recording, path := self._next_place(None, ".wav"))
            return path
        # Written in full before anything moves, so a full disk leaves the take in use where it is.
        save_recording(recording, path := self.folder / f".{name}.wav", overwrite=True)
        if is_whole or not self.in_use(name):
            return self.use(name, path)
        return _move(path, self._next_place(name, ".wav"))

    def use(self, name: str, take: Path) -> Path:
        """Make this the take that training reads. The one that was goes to the others."""
        if take == (present := self.in_use(name)):
            return take
        if present:
            _move(present, self._next_place(name, present.suffix))
        return _move(take, self.folder / f"{name}{take.suffix}")

    def _shelf(self, name: str | None) -> Path:
        return self.folder / EARLIER / name if name else self.folder / FREE

    def _next_place(self, name: str | None, suffix: str) -> Path:
        endings = [stem.rpartition("_")[2] for stem in _media(self._shelf(name))]
        number = 1 + max((int(ending) for ending in endings if ending.isdecimal()), default=0)
        return self._shelf(name) / f"{'take' if name else FREE}_{number:03}{suffix}"


def _media(folder: Path) -> dict[str, Path]:
    return media_by_name(folder) if folder.is_dir() else {}


def _move(path: Path, destination: Path) -> Path:
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        return path.rename(destination)
    except OSError as error:
        raise VclabError(f"{path}: cannot be moved ({error.strerror}).") from error
