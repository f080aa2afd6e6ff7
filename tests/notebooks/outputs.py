"""Whether two runs of a cell show the same, allowing for another processor or encoder."""

import base64
import functools
import io
import re

import numpy as np
import soundfile
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.signal import spectrogram

EMBEDDED = re.compile(r"data:(\w+)/[\w.+-]+;base64,([A-Za-z0-9+/=]+)")
NUMBER = re.compile(r"(?<![\w.#])([-+]?\d+(?:,\d{3})*(?:\.\d+)?)(?!\w)")
SILENCE_DB = -70


def contents(cell):
    """What a cell shows, in order, as (kind, text or bytes)."""
    for output in cell.get("outputs", []):
        data = output.get("data") or {"text/plain": output.text}
        if "image/png" in data:
            yield "image", base64.b64decode(data["image/png"])
        elif "text/markdown" in data:
            yield "source", data["text/markdown"]
        else:
            text = data.get("text/html") or data["text/plain"]
            yield "text", EMBEDDED.sub(r"\1", text)
            yield from ((kind, base64.b64decode(code)) for kind, code in EMBEDDED.findall(text))


def same_text(stored, fresh, strict=False):
    """The words must match. A number may be out by 1% or one last digit; if strict, by 0.2%."""
    stored, fresh = NUMBER.split(stored), NUMBER.split(fresh)
    if [words.split() for words in stored[::2]] != [words.split() for words in fresh[::2]]:
        return False
    for old, new in zip(stored[1::2], fresh[1::2], strict=True):
        last_digit = 10.0 ** -max(len(number.partition(".")[2]) for number in (old, new))
        old, new = float(old.replace(",", "")), float(new.replace(",", ""))
        allowed = 0.002 * abs(old) if strict else max(1.001 * last_digit, 0.01 * abs(old))
        if abs(new - old) > allowed:
            return False
    return True


def ink(png):
    """How dark a figure is from place to place, too blurred to show a pixel's shift."""
    image = Image.open(io.BytesIO(png)).convert("L").reduce(4)
    return gaussian_filter(255.0 - np.asarray(image), 2)


def same_figure(stored, fresh):
    old, new = ink(stored), ink(fresh)
    return (
        old.shape == new.shape and (abs(new - old) > 3 + 0.3 * np.maximum(old, new)).mean() < 0.02
    )


def levels_db(sound):
    """A sound's level in each tenth of a second, in the four octaves from 250 Hz to 4 kHz."""
    samples, rate = soundfile.read(io.BytesIO(sound))
    hz, _, power = spectrogram(samples, rate, "hann", rate // 10, scaling="spectrum")
    bands = [power[(hz >= low) & (hz < 2 * low)].sum(axis=0) for low in (250, 500, 1000, 2000)]
    return 10 * np.log10(np.array(bands) + 10 ** (SILENCE_DB / 10))


def same_sound(stored, fresh):
    old, new = levels_db(stored), levels_db(fresh)
    shared = min(old.shape[1], new.shape[1])  # an encoder may pad the end
    return (
        abs(old.shape[1] - new.shape[1]) <= 1 and abs(old[:, :shared] - new[:, :shared]).mean() < 2
    )


def differences(stored_cell, fresh_cell, strict):
    if any(tag.endswith("ignore-output") for tag in stored_cell.metadata.get("tags", [])):
        return
    text = functools.partial(same_text, strict=strict)
    same = {"text": text, "source": str.__eq__, "image": same_figure, "audio": same_sound}
    stored, fresh = list(contents(stored_cell)), list(contents(fresh_cell))
    kinds = [[kind for kind, _ in shown] for shown in (stored, fresh)]
    if kinds[0] != kinds[1]:
        yield f"showed {kinds[0]}, and now shows {kinds[1]}"
        return
    for place, ((kind, old), (_, new)) in enumerate(zip(stored, fresh, strict=True), 1):
        if not same[kind](old, new):
            yield (
                f"{old}\nis now\n{new}"
                if isinstance(old, str)
                else f"output {place}, {kind}, changed"
            )
