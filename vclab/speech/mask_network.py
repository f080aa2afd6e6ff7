"""A small convolutional network that says how much of each band is speech. Lesson 12.

It sees a spectrogram as cells of eight bands. Most layers treat all cells alike, so what they learn
about harmonics holds at any pitch. Those in the middle see the whole spectrum, and further in time.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special

from vclab.support.parallel import chunks, map_threads
from vclab.support.types import Array

SHIPPED = Path(__file__).with_name("denoiser.npz")  # by data_scripts/make_denoiser.py
BANDS, CELLS, NARROW, WIDE = 128, 16, 48, 160
AROUND = 301  # frames within which the noise and the speech are taken to keep their levels


class Layer(NamedTuple):
    outputs: int
    frames: int  # that each output sees
    cells: int
    inputs: int
    step: int = 0  # between those frames. A layer with a step corrects the last one's output


BEFORE = (
    Layer(NARROW, 3, 3, 3 * BANDS // CELLS),
    *(Layer(NARROW, 3, 3, NARROW, n) for n in (1, 2)),
)
MIDDLE = (
    Layer(WIDE, 1, 1, CELLS * NARROW),
    *(Layer(WIDE, 3, 1, WIDE, step) for step in (1, 2, 4, 8, 16)),
    Layer(CELLS * NARROW, 1, 1, WIDE),
)
AFTER = (*(Layer(NARROW, 3, 3, NARROW, n) for n in (2, 1)), Layer(BANDS // CELLS, 1, 3, NARROW))
LAYERS = BEFORE + MIDDLE + AFTER


def relative_levels(bands: Array) -> Array:
    """Powers (frames, 128) → each band's level over the noise floor, its level under the peak,
    and its place in the spectrum: (frames, cells, 24)."""
    peak = ndimage.maximum_filter1d(bands.mean(axis=1), AROUND)[:, None] + 1e-20
    levels = np.log(bands / peak + 1e-8)
    steady = ndimage.uniform_filter1d(levels, 15, axis=0)
    is_silent = ndimage.maximum_filter1d(levels.max(axis=1) < -18, 21)  # digitally, not the room
    floor = ndimage.minimum_filter1d(np.where(is_silent[:, None], 0, steady), AROUND, axis=0)
    places = np.broadcast_to(np.linspace(-2, 2, BANDS), levels.shape)
    planes = np.stack([levels - floor - 2, levels + 6, places], axis=2, dtype=np.float32)
    return planes.reshape(len(bands), CELLS, -1) / 3


def logits(levels: Any, apply: Callable[[int, Any], Any]) -> Any:
    """How the layers are wired, for numpy here and for PyTorch in training. → (…, frames, 128)."""
    numbers, leading = iter(range(len(LAYERS))), levels.shape[:-2]

    def through(layers: tuple[Layer, ...], values: Any) -> Any:
        for _ in layers:
            values = apply(next(numbers), values)
        return values

    local = through(BEFORE, levels)
    whole = through(MIDDLE, local.reshape(*leading, 1, -1))
    return through(AFTER, local + whole.reshape(local.shape)).reshape(*leading, BANDS)


@dataclass(frozen=True, eq=False, repr=False)
class MaskNetwork:
    weights: tuple[Array, ...]  # each (outputs, frames, cells, inputs)
    biases: tuple[Array, ...]

    @property
    def is_whole(self) -> bool:
        shapes = [(w.shape, b.shape) for w, b in zip(self.weights, self.biases, strict=True)]
        return shapes == [(layer[:4], layer[:1]) for layer in LAYERS]

    def mask(self, bands: Array) -> Array:
        """Powers (frames, 128) → how much of each one's magnitude to keep."""
        return special.expit(logits(relative_levels(bands), self._apply))

    @functools.cached_property
    def _matrices(self) -> list[Array]:
        return [one.reshape(len(one), -1).T.astype(np.float32) for one in self.weights]

    def _apply(self, number: int, values: Array) -> Array:
        """One convolution: (frames, cells, inputs) → (frames, cells, outputs)."""
        layer, matrix = LAYERS[number], self._matrices[number]
        step = layer.step or 1
        reach, side = step * (layer.frames // 2), layer.cells // 2
        padded = np.pad(values, ((reach, reach), (side, side), (0, 0)))
        seen = sliding_window_view(padded, (2 * reach + 1, layer.cells), axis=(0, 1))
        seen = np.moveaxis(seen[:, :, :, ::step], 2, -1)
        parts = chunks(len(values), 1600 // values.shape[1])
        outputs = np.vstack(map_threads(lambda p: seen[p].reshape(-1, len(matrix)) @ matrix, parts))
        outputs = outputs.reshape(*values.shape[:2], -1) + self.biases[number]
        return values + np.maximum(outputs, 0) if layer.step else outputs


@functools.cache
def shipped_network() -> MaskNetwork:
    with np.load(SHIPPED) as stored:
        layers = range(len(LAYERS))
        return MaskNetwork(*(tuple(stored[f"{kind}{n}"] for n in layers) for kind in "wb"))
