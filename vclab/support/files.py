"""Writing files so that an interruption leaves nothing half-written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from vclab.support.errors import VclabError
from vclab.support.types import AnyPath


def refuse_existing(path: AnyPath) -> None:
    """Raise if writing to `path` would replace something."""
    if Path(path).exists():
        raise VclabError(
            f"{path}: already exists. Choose another name, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


@contextmanager
def atomic_write(path: AnyPath, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path, and move it to `path` once the block has ended without error."""
    path = Path(path)
    if not overwrite:
        refuse_existing(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".vclab-") as folder:
            scratch = Path(folder) / path.name
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise VclabError(f"{path}: cannot be written ({error.strerror}).") from error
