"""What a system is: any class with `fit` and `convert`. It needs no base class. Lesson 14.

Keywords of `fit` are its settings. So are those of `convert`, which can change after training.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from vclab.speech.features import Features
from vclab.systems.training_speech import TrainingSpeech


@dataclass(frozen=True, eq=False)
class Converted[Details]:
    """Converted features, with the working that led to them, for a lesson to plot."""

    features: Features
    details: Details = field(repr=False)


class System(Protocol):
    @classmethod
    def fit(cls, speech: TrainingSpeech) -> Self: ...

    def convert(self, source: Features) -> Features | Converted[Any]: ...


def needs(system: type[System], what: str) -> bool:
    """A class may set `NEEDS = ("target",)`, or `("source", "target", "lips")`."""
    return what in getattr(system, "NEEDS", ("source", "target"))
