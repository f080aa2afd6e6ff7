"""Short names for common annotations."""

from os import PathLike
from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type AnyPath = str | PathLike[str]
