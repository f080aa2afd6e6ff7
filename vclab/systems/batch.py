"""Converting many files, so that none is lost and one bad file stops no other. Lesson 13."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vclab.corpora.folder import media_files
from vclab.speech.files.containers import main_track, opened
from vclab.speech.files.writing import VIDEO_CODECS
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.files import destination, refuse_existing
from vclab.systems.model import Model


def convert_files(
    model: Model,
    inputs: Sequence[Path],
    folder: Path,
    *,
    overwrite: bool = False,
    video: bool = False,
    **options: Any,
) -> Iterator[Path | VclabError]:
    """Convert files or folders to `folder/<stem>.wav`. Yields each output, or why it failed.

    With `video`, an input that has a picture keeps it, and gives a video file.
    """
    files = []
    for path in inputs:
        try:
            files += media_files(path) if path.is_dir() else [path]
        except (VclabError, OSError) as error:
            yield _named(error, path)
    protected = {_identity(file) for file in files} - {None}
    written_from: dict[str, Path] = {}
    for file in dict.fromkeys(files):
        try:
            output = folder / (file.stem + (_video_suffix(file) if video else ".wav"))
            if _identity(destination(output)) in protected:
                raise VclabError(f"{output}: is an input. Choose another output folder.")
            if (key := partner_key(file.name)) in written_from:
                raise VclabError(
                    f"{file}: would replace the output of {written_from[key]}. Rename one of them."
                )
            if not overwrite:
                refuse_existing(output)
            model.convert(file, **options).save(output, overwrite=overwrite)
        except (VclabError, OSError) as error:
            yield _named(error, file)
        else:
            written_from[key] = file
            yield output


def _video_suffix(file: Path) -> str:
    with opened(file) as container:
        if main_track(container.streams.video) is None:
            return ".wav"
    return file.suffix if file.suffix.lower() in VIDEO_CODECS else ".mkv"  # which holds most


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    return (path.stat().st_dev, path.stat().st_ino) if os.path.exists(path) else None  # noqa: PTH110


def _named(error: Exception, path: Path) -> VclabError:
    return error if isinstance(error, VclabError) else VclabError(f"{path}: {error}")
