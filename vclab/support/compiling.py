"""A place for compiled code, where the installation is read-only."""

import atexit
import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def give_numba_a_cache() -> None:
    """Numba writes beside the source, librosa's too, or else at home. With neither, it raises."""
    sources = Path(__file__).parent, sysconfig.get_path("purelib")
    if os.environ.get("NUMBA_CACHE_DIR") or all(os.access(one, os.W_OK) for one in sources):
        return
    with suppress(OSError):
        if os.access(platformdirs.user_cache_dir("numba", ensure_exists=True), os.W_OK):
            return
    os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="vclab-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()
