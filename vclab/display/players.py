"""Audio players for a notebook or a web page."""

import base64
import html
import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import soundfile
import soxr

from vclab.display.spectrograms import Sound, spectrograms
from vclab.support.errors import VclabError

PEAK = 0.9
PLAYER_RATE = 16000


@dataclass(frozen=True, repr=False)
class Html:
    """A piece of a page. A notebook displays it."""

    html: str

    def __repr__(self) -> str:
        return "<Html>"

    def _repr_html_(self) -> str:
        return self.html


def mp3_address(sound: Sound, gain: float = 1.0) -> str:
    """The sound as a `data:` address, at about 5 kB a second."""
    samples = soxr.resample(sound.samples * gain, sound.rate, PLAYER_RATE)
    soundfile.write(file := io.BytesIO(), samples, PLAYER_RATE, format="MP3", compression_level=0.4)
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def players(sounds: Mapping[str, Sound], *, pictures: bool = False) -> Html:
    """A row of labelled players. They share one gain, so what is quieter sounds quieter."""
    for label, sound in sounds.items():
        if len(sound.samples) == 0 or not np.isfinite(sound.samples).all():
            raise VclabError(f"{label}: cannot be played: it is empty, or holds NaN or infinity.")
    gain = PEAK / max(*(float(np.abs(sound.samples).max()) for sound in sounds.values()), 1e-9)
    cells = "".join(
        f'<div><div style="margin:0 0 2px 4px">{html.escape(label)}</div>'
        f'<audio controls aria-label="{html.escape(label)}" style="width:210px;height:36px" '
        f'src="{mp3_address(sound, gain)}"></audio></div>'
        for label, sound in sounds.items()
    )
    row = f'<div style="display:flex;flex-wrap:wrap;gap:6px 12px;margin:6px 0">{cells}</div>'
    return Html(spectrograms(sounds).html + row if pictures else row)
