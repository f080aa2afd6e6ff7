"""The settings of an analysis, which fix the time grid of every feature."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from vclab.support.errors import VclabError
from vclab.support.settings import checked, declared

MEL_WARPING = {8000: 0.312, 16000: 0.42}
WIDEST_PITCH_RANGE_HZ = (50.0, 1000.0)  # any lower, and three periods overflow WORLD's FFT


@dataclass(frozen=True)
class Analysis:
    """Frame `t` of every feature is centred on `t * hop_seconds`. Lesson 01."""

    rate: Annotated[int, Field(ge=8000, le=16000, multiple_of=8000)] = 16000
    hop_seconds: Annotated[float, Field(ge=0.001, le=0.02)] = 0.005
    window_seconds: Annotated[float, Field(ge=0.002, le=0.5)] = 0.04
    cepstrum_order: Annotated[int, Field(ge=1, le=256)] = 24

    def __post_init__(self) -> None:
        for name, setting in declared(Analysis).items():
            checked(setting, getattr(self, name))

    @property
    def hop_samples(self) -> int:
        return round(self.hop_seconds * self.rate)

    @property
    def window_samples(self) -> int:
        return round(self.window_seconds * self.rate)

    @property
    def spectrum_bins(self) -> int:
        """The bins of an FFT whose size is the first power of two that holds the window."""
        return 2 ** (self.window_samples - 1).bit_length() // 2 + 1

    @property
    def warping(self) -> float:
        """The all-pass constant that brings this rate's frequency axis closest to the mel scale."""
        return MEL_WARPING[self.rate]

    def frame_count(self, sample_count: int) -> int:
        return sample_count // self.hop_samples + 1

    def frames_in(self, seconds: float) -> int:
        return round(seconds / self.hop_seconds)


@dataclass(frozen=True)
class Speaker:
    """How to listen to one speaker. Whatever is left as None is estimated from the sound."""

    pitch_range_hz: tuple[float, float] | None = None
    speech_range_db: float | None = None  # how far below the loudest frames speech reaches

    def __post_init__(self) -> None:
        low, high = self.pitch_range_hz or WIDEST_PITCH_RANGE_HZ
        if not WIDEST_PITCH_RANGE_HZ[0] <= low < high <= WIDEST_PITCH_RANGE_HZ[1]:
            raise VclabError("The pitch range must rise, and lie between 50 and 1000 Hz.")
        if self.speech_range_db is not None and not self.speech_range_db > 0:
            raise VclabError("The speech range must be a positive number of decibels.")
