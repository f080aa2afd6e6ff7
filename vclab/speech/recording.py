"""A recording: samples, and whatever else is known about them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from vclab.speech.channels import as_float, mixed_down
from vclab.support.errors import VclabError
from vclab.support.types import Array


class Segment(NamedTuple):
    """A word or a phone, with its times."""

    label: str
    start_seconds: float
    end_seconds: float


class Box(NamedTuple):
    """A rectangle in a picture, in pixels from the top left corner."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Video:
    """The pictures that go with a recording. They are decoded only when they are needed."""

    path: Path
    sound_start_seconds: float = 0.0  # the first sample, on the clock of the pictures
    mouth_box: Box | None = None  # set by hand, in place of face detection
    seconds: float | None = None  # how long the recording lasts, if it is a piece of the file


@dataclass(frozen=True, eq=False)
class Recording:
    """One channel of sound, (samples,), with full scale at ±1. Lesson 01."""

    samples: Array = field(repr=False)
    rate: int
    name: str = "recording"
    video: Video | None = None
    text: str = ""
    words: tuple[Segment, ...] = field(default=(), repr=False)
    phones: tuple[Segment, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        samples = np.asarray(self.samples)
        if samples.dtype in (np.uint8, np.int16, np.int32):  # as a WAV file holds them
            samples = as_float(samples)
        if samples.ndim == 2 and 0 < samples.shape[1] < len(samples) and samples.dtype.kind == "f":
            samples = mixed_down(samples)
        if samples.ndim != 1 or samples.dtype not in (np.float32, np.float64) or not self.rate > 0:
            raise VclabError(
                f"{self.name}: has {samples.dtype} samples of shape {samples.shape} at {self.rate} "
                "Hz. Give floats within ±1, as (samples,) or (samples, channels), and their rate."
            )
        object.__setattr__(self, "samples", samples)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> Recording:
        """The same recording at another sample rate, in Hz."""
        if rate == self.rate:
            return self
        return replace(self, samples=soxr.resample(self.samples, self.rate, rate), rate=rate)
