"""Telling the user about something that does not stop the work."""

import logging

# With no handler set up, Python prints each warning to stderr as one plain line.
notify = logging.getLogger("vclab").warning
