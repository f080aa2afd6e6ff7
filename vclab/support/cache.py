"""Results kept on disk, found again by the content of their inputs."""

import functools
import inspect
import logging
import os
import shutil
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import joblib
import platformdirs

CACHE_LIMIT_BYTES = 3 << 30
ENTRIES = "[0-9a-f]" * 32 + "/vclab/**/output.pkl"  # and nothing else that the folder holds
TRIM_EVERY_SECONDS = 60


# joblib rebuilds a damaged entry by itself. Its traceback would only alarm.
logging.getLogger("joblib").addFilter(lambda note: "while loading results" not in note.getMessage())
warnings.filterwarnings("ignore", "Unable to cache to disk")


def cache_folder() -> Path:
    """Where derived features live: `VCLAB_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("VCLAB_CACHE") or platformdirs.user_cache_path("vclab") / "features")


def disk_cached[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Keep a function's results on disk. Editing any module beside it starts a fresh set."""
    modules = sorted(Path(inspect.getfile(function)).parent.rglob("*.py"))
    module_version = joblib.hash([one.read_bytes() for one in modules])

    @functools.cache
    def stored_in(folder: Path) -> Callable[Arguments, Result]:
        return joblib.Memory(folder / module_version, verbose=0).cache(function)

    @functools.wraps(function)
    def look_up(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        _trim_now_and_then(folder := cache_folder())
        try:
            return stored_in(folder)(*args, **kwargs)
        except OSError:  # with nowhere to write, or a full disk, it is simply computed afresh
            return function(*args, **kwargs)

    return look_up


def _trim_now_and_then(folder: Path) -> None:
    """Drop the entries that have gone unused longest, until the cache is under its limit."""
    stamp = folder / "last-trimmed"  # on disk, so that many short commands count as one long one
    with suppress(OSError):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > TRIM_EVERY_SECONDS:
            stamp.touch()
            entries, total = {path: path.stat() for path in folder.glob(ENTRIES)}, 0
            for path in sorted(entries, key=lambda path: -entries[path].st_atime):
                if (total := total + entries[path].st_size) > CACHE_LIMIT_BYTES:
                    shutil.rmtree(path.parent, ignore_errors=True)
