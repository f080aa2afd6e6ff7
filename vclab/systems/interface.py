"""What every conversion system takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, Self

from vclab.speech.features import Features


@dataclass(frozen=True, eq=False)
class Mapping:
    """A system's answer for one input."""

    features: Features
    details: dict[str, Any] = field(repr=False)  # the working, for a lesson to plot


class System(Protocol):
    """A frozen dataclass of settings and arrays, so that one function can save them all."""

    NEEDS_SOURCE: ClassVar[bool]
    ADJUSTABLE: ClassVar[frozenset[str]]  # the settings that can change after training

    @property
    def settings(self) -> Any: ...

    @property
    def summary(self) -> str:
        """What was trained, in a few words."""

    @classmethod
    def fit(cls, sources: Sequence[Features], targets: Sequence[Features], settings: Any) -> Self:
        """Learn from analysed speech. `sources` is empty for a system that needs none."""

    def convert(self, source: Features) -> Mapping: ...
