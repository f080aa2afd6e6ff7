"""Samples that are too many to hold. They wait in a scratch file, and look like any array."""

import io
import mmap
import tempfile
from collections.abc import Iterable

import numpy as np

from vclab.support.types import Array

HELD_BYTES = 1 << 26


class _Spool(mmap.mmap):
    """Ours, and so safe to release. A user's own mapping may hold changes that its file lacks."""


def spooled(parts: Iterable[Array]) -> Array:
    """The parts end to end, (samples,), in single precision."""
    with tempfile.SpooledTemporaryFile(HELD_BYTES) as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, np.float32).data)
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        content = _Spool(file.fileno(), size) if size > HELD_BYTES else bytearray(file.read())
    return np.ndarray(size // 4, np.float32, content)


def taken(samples: Array, part: slice) -> Array:
    """A copy of `samples[part]`. If they are spooled, reading leaves nothing in memory."""
    copy = samples[part].copy()
    if isinstance(samples.base, _Spool) and hasattr(mmap, "MADV_DONTNEED"):
        samples.base.madvise(mmap.MADV_DONTNEED)
    return copy
