"""Converting many files, so that none is lost and one bad file stops no other. Lesson 13."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vclab.corpora.folder import media_files
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.files import refuse_existing
from vclab.systems.model import Model


def convert_files(
    model: Model, inputs: Sequence[Path], folder: Path, *, overwrite: bool = False, **options: Any
) -> Iterator[Path | VclabError]:
    """Convert files or folders to `folder/<stem>.wav`. Yields each output, or why it failed."""
    files = [file for path in inputs for file in (media_files(path) if path.is_dir() else [path])]
    written_from: dict[str, Path] = {}
    for file in dict.fromkeys(files):
        output, key = folder / f"{file.stem}.wav", partner_key(file.name)
        try:
            if output.exists() and any(one.exists() and output.samefile(one) for one in files):
                raise VclabError(f"{output}: is an input. Choose another output folder.")
            if key in written_from:
                raise VclabError(
                    f"{file}: would replace the output of {written_from[key]}. Rename one of them."
                )
            if not overwrite:
                refuse_existing(output)
            model.convert(file, **options).save(output, overwrite=overwrite)
        except VclabError as error:
            yield error
        else:
            written_from[key] = file
            yield output
