"""Telling the user about something that does not stop the work."""

import logging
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
