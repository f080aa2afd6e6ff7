"""Voice conversion, small enough to read: see `train` and `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vclab.support.errors import VclabError

if TYPE_CHECKING:
    from vclab.systems.model import load
    from vclab.systems.training import train

__all__ = ["VclabError", "load", "train"]

_FUNCTION_HOMES = {"load": "vclab.systems.model", "train": "vclab.systems.training"}
_SUBPACKAGES = {"algorithms", "corpora", "display", "evaluation", "speech", "systems"}


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `vclab --help` quick.
    if name in _FUNCTION_HOMES:
        return getattr(import_module(_FUNCTION_HOMES[name]), name)
    if name in _SUBPACKAGES:
        return import_module(f"vclab.{name}")
    raise AttributeError(f"module 'vclab' has no attribute {name!r}")
