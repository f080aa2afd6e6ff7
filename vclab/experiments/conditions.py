"""What the input is heard in: quiet, or a noise at an SNR. Lesson 14."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from vclab.corpora.catalogue import NOISE_FILES, noise_file
from vclab.experiments.entrants import (
    as_folder_name,
)
from vclab.speech.features import check_usable
from vclab.speech.files.media import load_recording
from vclab.speech.noise import POWER_SLOPES, add_noise
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.types import AnyPath

CLEAN = "clean"


@dataclass(frozen=True)
class Condition:
    label: str = CLEAN
    noise: str | Recording | None = None
    snr_db: float = np.inf

    def applied(self, clean: Recording, seed: int) -> Recording:
        """Noise above 8 kHz would count towards the ratio and harm nothing, so there is none."""
        if self.noise is None:
            return clean
        clean = clean.resampled(min(clean.rate, 16000))
        noisy = add_noise(clean, self.noise, snr_db=self.snr_db, seed=seed)
        return replace(noisy, samples=noisy.samples / max(np.abs(noisy.samples).max(), 1))


def conditions_of(
    noise: AnyPath | Sequence[AnyPath], snr_db: float | Sequence[float]
) -> list[Condition]:
    """Each noise at each SNR. A noise is "clean", a colour, a recorded one's name, or a file."""
    names = [noise] if isinstance(noise, str | PathLike) else noise
    conditions = [Condition()] * (CLEAN in names)
    for name, ratio in product([one for one in names if one != CLEAN], np.ravel(snr_db).tolist()):
        if not -50 <= ratio <= 100:
            raise VclabError(f"The SNR must lie between -50 and 100 dB, not {ratio}.")
        label = as_folder_name(f"{Path(name).stem}-{ratio:g}dB")
        sound: Any = name
        if name not in POWER_SLOPES:
            check_usable(
                sound := load_recording(noise_file(sound) if name in NOISE_FILES else name)
            )
        if label in [one.label for one in conditions]:
            raise VclabError(f"Two noises are called {label}. Rename one of the files.")
        conditions.append(Condition(label, sound, ratio))
    return conditions
