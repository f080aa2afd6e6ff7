"""A folder of one speaker's recordings: your own, or one of ARCTIC, GRID or LibriSpeech.

Lesson 13.
"""

from pathlib import Path
from unicodedata import normalize

from charset_normalizer import from_path

from vclab.corpora import arctic, grid, librispeech
from vclab.corpora.corpus import Utterance
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.types import AnyPath

AUDIO_SUFFIXES = {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav"}
VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm"}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Notepad offers


def read_folder(folder: AnyPath) -> list[Utterance]:
    """The recordings in a folder, by name. `hello.txt` is the transcript of `hello.wav`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise VclabError(f"{folder}: is not a folder. Give the folder that holds the recordings.")
    if (folder / "wav").is_dir() and (prompts := arctic.read_prompts(folder)):
        paths = _distinct_media(folder / "wav")
        return [Utterance(path, prompts.get(path.stem, "")) for path in paths]
    if not _files(folder, AUDIO_SUFFIXES | VIDEO_SUFFIXES) and any(folder.glob("*/*.trans.txt")):
        speakers = librispeech.librispeech_speakers(folder)
        return [utterance for utterances in speakers.values() for utterance in utterances]
    texts = {partner_key(path.name): path for path in _files(folder, {".txt"})}

    def labelled(path: Path) -> Utterance:
        if grid.alignment_of(path).exists():
            return grid.read_clip(path)
        text = texts.get(partner_key(path.name))
        return Utterance(path, _transcript(text) if text else "")

    return [labelled(path) for path in _distinct_media(folder)]


def media_files(folder: Path) -> list[Path]:
    """The audio and video files in a folder, which must have some."""
    if not (paths := _files(folder, AUDIO_SUFFIXES | VIDEO_SUFFIXES)):
        raise VclabError(f"{folder}: holds no audio or video files.")
    return paths


def media_by_name(folder: Path) -> dict[str, Path]:
    """A folder's recordings by `partner_key`. Two that share one would be ambiguous."""
    paths: dict[str, Path] = {}
    for path in _files(folder, AUDIO_SUFFIXES | VIDEO_SUFFIXES):
        if (twin := paths.setdefault(partner_key(path.name), path)) != path:
            raise VclabError(f"{twin} and {path.name} share a name. Rename or move one of them.")
    return paths


def _transcript(path: Path) -> str:
    said = from_path(path, cp_isolation=ENCODINGS).best()
    if said is None or "\0" in str(said):
        notify(f"{path}: is not plain text, so it is ignored. Save it again as UTF-8.")
        return ""
    return normalize("NFKC", str(said)).strip()


def _distinct_media(folder: Path) -> list[Path]:
    return [*media_by_name(folder).values()] or media_files(folder)


def _files(folder: Path, suffixes: set[str]) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in suffixes and not path.name.startswith(".") and path.is_file()
    )
