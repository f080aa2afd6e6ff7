"""Finding the mouth in a video and following it."""

import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pooch
from scipy import ndimage

from vclab.speech.files.media import read_pictures
from vclab.speech.recording import Box, Video
from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.types import Array

CROP_WIDTH, CROP_HEIGHT = 130, 80
MOUTH_WIDTH = 0.32  # of the face's width: the lips fill the crop
MOUTH_DEPTH = 0.81  # from the top of the face, before the lips themselves are looked for
DETECT_EVERY = 5  # pictures
LOOK_AFRESH_EVERY = 25
STEADY_SECONDS = 3.0
CASCADE_FOLDERS = (
    Path(cv2.__file__).parent / "data",  # pip
    Path(sys.prefix, "share", "opencv4", "haarcascades"),  # conda
    Path(sys.prefix, "Library", "etc", "haarcascades"),  # conda on Windows
)


@dataclass(frozen=True, eq=False)
class MouthTrack:
    """One row per picture. Lesson 04."""

    times: Array  # (pictures,) in seconds
    boxes: Array  # (pictures, 4): left, top, width, height in pixels
    crops: Array  # (pictures, 80, 130), grey from 0 to 255
    sees_mouth: Array  # (pictures,): False where the face was lost, and the crop is a guess


def track_mouth(video: Video) -> MouthTrack:
    """Crop the mouth from every picture: by face detection, or by `video.mouth_box`. Lesson 04."""
    return _track_mouth(video, pooch.file_hash(str(video.path)))


@disk_cached
def _track_mouth(video: Video, content_hash: str) -> MouthTrack:
    if video.mouth_box is None:
        boxes = _mouth_boxes(video, *follow_face(video))
    elif min(video.mouth_box.width, video.mouth_box.height) < 4:
        raise VclabError(f"{video.path}: the mouth box must be at least 4 pixels wide and high.")
    else:
        boxes = np.array([video.mouth_box for _ in read_pictures(video)], dtype=float)
    times, crops = [], []
    for (time, picture), box in zip(read_pictures(video), boxes, strict=True):
        times.append(time)
        crops.append(crop(picture, Box(*box), CROP_WIDTH, CROP_HEIGHT))
    return MouthTrack(np.array(times), boxes, np.array(crops), np.ones(len(times), bool))


def follow_face(video: Video) -> tuple[Array, Array]:
    """The face's centre (pictures, 2) and width (pictures,), in pixels. Lesson 04.

    The detector knows where the face is, but jitters. Optical flow is steady, but drifts.
    So flow gives the quick movements, and the detections only correct its slow drift.
    """
    detector = _face_detector()
    times, steps, detected_at, detections = [], [], [], []
    face = previous = None
    for index, (time, picture) in enumerate(read_pictures(video)):
        step = np.zeros(2)
        if face is not None and previous is not None:
            step = _head_movement(previous, picture, face)
            face = face + np.append(step, 0)
        if index % DETECT_EVERY == 0:
            # Looking at every size now and then undoes a false start, such as on an ear.
            found = _detect(detector, picture, face if index % LOOK_AFRESH_EVERY else None)
            if found is not None and (face is None or found[2] > 0.7 * face[2]):
                face = found
                detected_at.append(index)
                detections.append(found)
        times.append(time)
        steps.append(step)
        previous = picture
    if len(detections) <= 0.5 * len(times) / DETECT_EVERY:
        raise VclabError(
            f"{video.path}: no face was found in most pictures. Film the face from the front, "
            "give the mouth's box by hand (--mouth-box), or use the sound alone (--no-lips)."
        )
    moved = np.column_stack([np.cumsum(steps, axis=0), np.zeros(len(steps))])
    drift = np.array(detections) - moved[detected_at]
    seen = np.array(times)[detected_at]
    steady = [np.median(drift[np.abs(seen - time) <= STEADY_SECONDS], axis=0) for time in seen]
    faces = moved + np.column_stack([np.interp(times, seen, part) for part in np.transpose(steady)])
    return faces[:, :2], faces[:, 2]


def crop(picture: Array, box: Box, width: int, height: int) -> Array:
    """The part of a picture under `box`, placed to a fraction of a pixel, as (height, width)."""
    blocks = max(int(box.width / width), 1)  # shrinking by interpolation alone would alias
    x_step, y_step = box.width / (width * blocks), box.height / (height * blocks)
    to_picture = np.array([[x_step, 0, box.left], [0, y_step, box.top]])
    patch = cv2.warpAffine(
        picture,
        to_picture,
        (width * blocks, height * blocks),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(patch, (width, height), interpolation=cv2.INTER_AREA)


def _face_detector() -> cv2.CascadeClassifier:
    for folder in CASCADE_FOLDERS:
        if (path := folder / "haarcascade_frontalface_alt2.xml").exists():
            return cv2.CascadeClassifier(str(path))
    raise VclabError("OpenCV's face detector is missing. Install opencv-python-headless<5.")


def _detect(detector: cv2.CascadeClassifier, picture: Array, last: Array | None) -> Array | None:
    """The largest face as (x, y, width); once one is known, only a face of about its size."""
    if last is None:
        scale, smallest, largest = min(180 / min(picture.shape), 1), 30, 0
    else:
        scale, smallest, largest = 64 / last[2], 52, 80
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = detector.detectMultiScale(
        small, scaleFactor=1.05, minSize=(smallest, smallest), maxSize=(largest, largest)
    )
    faces = [np.array([x + size / 2, y + size / 2, size]) / scale for x, y, size, _ in found]
    if last is None:
        return max(faces, key=lambda face: face[2], default=None)
    return min(faces, key=lambda face: np.linalg.norm(face - last), default=None)


def _head_movement(before: Array, after: Array, face: Array) -> Array:
    """The shift (x, y) of the eyes and nose, which move with the head but not with speech."""
    x, y, size = face
    box = Box(x - size / 2, y - size / 2, size, size)
    points = np.array([[(u, v)] for u in range(28, 69, 8) for v in range(32, 61, 7)], np.float32)
    first, second = crop(before, box, 96, 96), crop(after, box, 96, 96)
    moved = cv2.calcOpticalFlowPyrLK(first, second, points, points.copy(), winSize=(15, 15))[0]
    back = cv2.calcOpticalFlowPyrLK(second, first, moved, moved.copy(), winSize=(15, 15))[0]
    # A point that does not find its way back was hidden, or the picture was damaged.
    shifts = (moved - points)[np.linalg.norm(back - points, axis=2) < 0.5]
    return np.median(shifts, axis=0) * size / 96 if len(shifts) > len(points) / 2 else np.zeros(2)


def _mouth_boxes(video: Video, centres: Array, sizes: Array) -> Array:
    """Centre a box on the dark line between the lips, found in the clip's typical picture."""
    guesses = centres + np.outer(sizes, [0, MOUTH_DEPTH - 0.5])
    every = len(sizes) // 200 + 1
    pictures = islice(read_pictures(video), 0, None, every)
    patches = [
        crop(picture, Box(x - 0.4 * size, y - 0.2 * size, 0.8 * size, 0.4 * size), 160, 80)
        for (_, picture), (x, y), size in zip(
            pictures, guesses[::every], sizes[::every], strict=True
        )
    ]
    typical = np.median(patches, axis=0)
    darkness = ndimage.gaussian_filter(typical, (2.5, 2), order=(2, 0))
    row = 24 + darkness[24:57, 50:110].sum(axis=1).argmax()
    line = np.sqrt(np.maximum(darkness[row - 4 : row + 5, 25:135].max(axis=0), 1e-6))
    column = np.average(np.arange(25, 135), weights=np.maximum(line - line.max() / 2, 0))
    mouths = guesses + np.outer(sizes, [column - 80, row - 40]) / 200
    extents = np.outer(MOUTH_WIDTH * sizes, [1, CROP_HEIGHT / CROP_WIDTH])
    return np.hstack([mouths - extents / 2, extents])
