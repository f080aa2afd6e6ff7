"""A drawn face whose lips follow the phones. It is synthetic, and knows the right answer."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from scipy import ndimage

from vclab.speech.recording import Segment
from vclab.support.types import Array

WIDTH, HEIGHT, FRAME_RATE = 240, 240, 30
OVERSAMPLING = 4

# Phones that look alike → the mouth's opening, its width, and how much of the teeth shows.
SHAPES = {
    "SIL": (0.05, 0.5, 0.0),
    "P B M": (0.0, 0.4, 0.0),
    "F V": (0.15, 0.6, 1.0),
    "TH DH": (0.3, 0.6, 0.7),
    "S Z": (0.2, 0.85, 1.0),
    "T D N L": (0.35, 0.65, 0.6),
    "SH ZH CH JH": (0.35, 0.25, 0.9),
    "K G NG HH": (0.5, 0.6, 0.3),
    "R ER": (0.3, 0.2, 0.3),
    "W UW UH": (0.25, 0.0, 0.0),
    "OW AO OY": (0.7, 0.15, 0.1),
    "AA AY AW AH": (1.0, 0.55, 0.3),
    "AE EH EY": (0.75, 0.85, 0.5),
    "IY IH Y": (0.4, 1.0, 0.7),
}
SHAPE_OF = {phone: shape for phones, shape in SHAPES.items() for phone in phones.split()}


def draw_video(phones: Sequence[Segment], seconds: float, seed: int) -> Iterator[Array]:
    """Yield grey pictures, with a head that sways and a light that flickers."""
    random = np.random.default_rng(seed)
    count = round(seconds * FRAME_RATE)

    def wander(size: float) -> Array:
        return ndimage.gaussian_filter1d(random.normal(size=count), 8) * 5 * size

    shapes = np.tile(SHAPE_OF["SIL"], (count * 10, 1))
    for label, start, end in phones:
        shapes[round(start * FRAME_RATE * 10) : round(end * FRAME_RATE * 10)] = SHAPE_OF[label]
    shapes = ndimage.gaussian_filter1d(shapes, 7, axis=0)[::10]  # lips take time to move
    shapes += np.column_stack([wander(0.04), wander(0.06), wander(0.06)])
    xs, ys = random.normal(0, 6) + wander(1.5), random.normal(0, 4) + wander(1.0)
    lights = random.normal(1, 0.02) + wander(0.008)
    for shape, x, y, light in zip(shapes.clip(0, 1), xs, ys, lights, strict=True):
        yield (_draw_face(WIDTH / 2 + x, HEIGHT / 2 + y, shape) * light).astype(np.uint8)


def _draw_face(x: float, y: float, shape: Array) -> Array:
    opening, width, teeth = shape
    canvas = np.full((HEIGHT * OVERSAMPLING, WIDTH * OVERSAMPLING), 105, np.uint8)

    def oval(dx: float, dy: float, across: float, down: float, grey: int) -> None:
        centre_x, centre_y, *axes = (
            round(v * OVERSAMPLING) for v in (x + dx, y + dy, across, down)
        )
        cv2.ellipse(canvas, (centre_x, centre_y), axes, 0, 0, 360, grey, -1)

    oval(0, 125, 95, 45, 70)  # shoulders
    oval(0, 75, 28, 28, 150)  # neck
    oval(0, -22, 70, 76, 45)  # hair
    oval(0, 2, 61, 80, 170)
    oval(0, 2, 52, 72, 185)
    for side in (-1, 1):
        oval(26 * side, -17, 19, 12, 145)  # eye socket
        oval(27 * side, -31, 18, 3.5, 65)  # brow
        oval(26 * side, -16, 12, 5.5, 205)
        oval(26 * side, -16, 6, 6, 40)
    oval(0, 19, 13, 5, 130)  # the shadow of the nose
    oval(0, 3, 7, 16, 205)
    half_width, gap = 16 + 11 * width, 0.6 + 9 * opening
    oval(0, 46 + gap / 3, half_width + 2, gap + 7 - 3 * width, 125)
    oval(0, 46 + gap / 3, half_width - 2, gap, 30)
    if teeth * gap > 0.6:
        oval(0, 46 + gap / 3 - gap * (1 - 0.7 * teeth), half_width * 0.6, gap * 0.7 * teeth, 220)
    picture = cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(picture, (0, 0), 0.8)
