"""Writing files so that an interruption leaves nothing half-written."""

import functools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from vclab.support.errors import VclabError
from vclab.support.types import AnyPath


def destination(path: AnyPath) -> Path:
    """Where writing to `path` would land. `new/../a.wav` is `a.wav`, even before `new` is made."""
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def refuse_existing(path: AnyPath) -> None:
    """Raise if writing to `path` would replace something."""
    if os.path.lexists(destination(path)):
        raise VclabError(
            f"{path}: already exists. Choose another name, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


@contextmanager
def atomic_write(path: AnyPath, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path, and move it to `path` once the block has ended without error."""
    target = destination(path)
    if not overwrite:
        refuse_existing(path)
    try:
        if target.exists() and not target.is_file():
            raise VclabError(f"{path}: is a folder or a device. Give a file's name.")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        _remove_scraps(target.parent)
        with TemporaryDirectory(dir=target.parent, prefix=f".vclab-{os.getpid()}-") as folder:
            scratch = Path(folder) / target.name
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise VclabError(f"{path}: cannot be written ({error.strerror or error}).") from error


def write_file(path: AnyPath, content: str | bytes, *, overwrite: bool) -> None:
    """`atomic_write` of what is at hand already. Text becomes UTF-8."""
    with atomic_write(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(
            content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
        )


@functools.cache  # once a folder, or filling a large one would take quadratic time
def _remove_scraps(folder: Path) -> None:
    """Remove the scratch folders of processes that were killed while they wrote."""
    for scrap in folder.glob(".vclab-*"):
        owner = re.fullmatch(r"\.vclab-(\d{1,9})-\w{8}", scrap.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(scrap, ignore_errors=True)
