"""The one exception type."""


class VclabError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""
