"""Telling the user about something that does not stop the work."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_logger = logging.getLogger("vclab")

# With no handler set up, Python prints each warning to stderr as one plain line.
notify = _logger.warning


@contextmanager
def muted() -> Iterator[None]:
    """Hold notices back, where they would only repeat themselves."""
    before, _logger.disabled = _logger.disabled, True
    try:
        yield
    finally:
        _logger.disabled = before


@contextmanager
def unrepeated() -> Iterator[None]:
    """Of notices that differ only in their numbers, give the first, and then how many followed."""
    counts = Counter[str]()

    def is_first(notice: logging.LogRecord) -> bool:
        counts[kind := re.sub(r"[-\d]", "", notice.getMessage())] += 1
        return counts[kind] == 1

    _logger.addFilter(is_first)
    try:
        yield
    finally:
        _logger.removeFilter(is_first)
    if held := counts.total() - len(counts):
        notify(f"Other parts of the recording gave {held} more of such notices.")
