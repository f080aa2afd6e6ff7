"""Results kept on disk, found again by the content of their inputs."""

import functools
import inspect
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import joblib
import platformdirs

CACHE_LIMIT = "3G"
TRIM_EVERY_SECONDS = 60

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# joblib rebuilds a damaged entry by itself. Its traceback would only alarm.
logging.getLogger("joblib").addFilter(lambda note: "while loading results" not in note.getMessage())


def cache_folder() -> Path:
    """Where derived features live: `VCLAB_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("VCLAB_CACHE") or platformdirs.user_cache_path("vclab") / "features")


def disk_cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep a function's results on disk. Editing its module starts a fresh set of entries."""
    module_version = joblib.hash(Path(inspect.getfile(function)).read_bytes())

    @functools.cache
    def stored_in(folder: Path) -> Callable[Arguments, Result]:
        return _memory(folder / module_version).cache(function)

    @functools.wraps(function)
    def look_up(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        _trim_now_and_then(folder := cache_folder())
        return stored_in(folder)(*args, **kwargs)

    return look_up


def _trim_now_and_then(folder: Path) -> None:
    """Drop the entries that have gone unused longest, until the cache is under its limit."""
    stamp = folder / "last-trimmed"  # on disk, so that many short commands count as one long one
    with suppress(OSError):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > TRIM_EVERY_SECONDS:
            stamp.touch()
            _memory(folder).reduce_size(bytes_limit=CACHE_LIMIT)


def _memory(folder: Path) -> joblib.Memory:
    try:
        return joblib.Memory(folder, verbose=0)
    except OSError:  # with nowhere to write, everything is simply computed afresh
        return joblib.Memory(None)
