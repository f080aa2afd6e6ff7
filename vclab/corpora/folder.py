"""A folder of one speaker's recordings: your own, or one of ARCTIC, GRID or LibriSpeech.

Lesson 13.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from charset_normalizer import from_path

from vclab.corpora import arctic, grid, librispeech
from vclab.corpora.corpus import Utterance
from vclab.speech.files.media import load_recording
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.notices import muted, notify
from vclab.support.types import AnyPath

# These count as recordings even if they do not play. A file of any other kind is tried.
MEDIA = re.compile(r"(?i)\.(aac|aiff?|avi|flac|m4[av]|mkv|mov|mp[34g]|mpeg|og[ag]|opus|wav|webm)$")
CLUTTER = re.compile(r"(?i)^\.|^thumbs\.db$|\.(align|csv|ini|json|lab|md|textgrid|tsv|txt)$")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Notepad offers


def read_folder(folder: AnyPath) -> list[Utterance]:
    """The recordings in a folder, by name. `hello.txt` is the transcript of `hello.wav`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise VclabError(f"{folder}: is not a folder. Give the folder that holds the recordings.")
    if (folder / "wav").is_dir() and (prompts := arctic.read_prompts(folder)):
        paths = _by_name(media_files(folder / "wav")).values()
        return [Utterance(path, prompts.get(path.stem, "")) for path in paths]
    if any(folder.glob("*/*.trans.txt")) and not _media(folder):
        speakers = librispeech.librispeech_speakers(folder)
        return [*utterances for utterances in speakers.values()]
    texts = {partner_key(path.name): path for path in folder.glob("*.[tT][xX][tT]")}

    def labelled(path: Path) -> Utterance:
        if grid.alignment_of(path).exists():
            return grid.read_clip(path)
        text = texts.get(partner_key(path.name))
        return Utterance(path, _transcript(text) if text and text.is_file() else "")

    return [labelled(path) for path in _by_name(media_files(folder)).values()]


def media_files(folder: Path) -> list[Path]:
    """The audio and video files in a folder, which must have some. The rest is named."""
    if not (paths := _media(folder)):
        raise VclabError(f"{folder}: holds no audio or video files.")
    if others := [path.name for path in sorted({*_contents(folder)} - {*paths})]:
        notify(f"{folder}: left out what is not an audio or video file: {some_of(others)}.")
    return paths


def media_by_name(folder: Path) -> dict[str, Path]:
    """A folder's recordings by `partner_key`. Two that share one would be ambiguous."""
    return _by_name(_media(folder))


def some_of(names: Sequence[str], most: int = 10) -> str:
    """A list for a notice, cut short if it is long."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _by_name(files: list[Path]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in files:
        if (twin := paths.setdefault(partner_key(path.name), path)) != path:
            raise VclabError(f"{twin} and {path.name} share a name. Rename or move one of them.")
    return paths


def _transcript(path: Path) -> str:
    said = from_path(path, cp_isolation=ENCODINGS).best()
    if said is None or "\0" in str(said):
        notify(f"{path}: is not plain text, so it is ignored. Save it again as UTF-8.")
        return ""
    return normalize("NFKC", str(said)).strip()


def _contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not CLUTTER.search(path.name))


def _media(folder: Path) -> list[Path]:
    files = filter(Path.is_file, _contents(folder))
    return [path for path in files if MEDIA.search(path.name) or _plays(path)]


def _plays(path: Path) -> bool:
    with suppress(VclabError), muted():
        return bool(load_recording(path))
    return False
