"""Finding the mouth in a video and following it."""

import functools
from dataclasses import dataclass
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
SURE_VOTES = 20  # of the detector: a face gets more, and an ear or a collar not half
TILTS = (0, -30, 30)  # in degrees; the detector bears about 15 more either way
UPRIGHT_DEGREES = 10  # a smaller tilt is left as it is
LEAST_LIKENESS = (0.5, 0.75)  # correlation with the typical mouth: in a detected face, or not
CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"


@dataclass(frozen=True, eq=False)
class MouthTrack:
    """One row per picture. Lesson 04."""

    times: Array  # (pictures,) in seconds
    boxes: Array  # (pictures, 4): left, top, width, height in pixels, before any tilt
    crops: Array  # (pictures, 80, 130), grey from 0 to 255
    sees_mouth: Array  # (pictures,): False where the crop shows something else


def track_mouth(video: Video) -> MouthTrack:
    """Crop the mouth from every picture: by face detection, or by `video.mouth_box`. Lesson 04."""
    return _track_mouth(video, _content_hash(video.path, video.path.stat().st_mtime_ns))


@functools.lru_cache(maxsize=1)  # every piece of a long film asks for it
def _content_hash(path: Path, changed_at: int) -> str:
    return pooch.file_hash(str(path))


@disk_cached
def _track_mouth(video: Video, content_hash: str) -> MouthTrack:
    if video.mouth_box is None:
        boxes, tilts, sees_mouth = _find_mouth(video, *follow_face(video))
    elif min(video.mouth_box.width, video.mouth_box.height) < 4:
        raise VclabError(f"{video.path}: the mouth box must be at least 4 pixels wide and high.")
    else:
        boxes = np.array([video.mouth_box for _ in read_pictures(video)], dtype=float)
        tilts, sees_mouth = np.zeros(len(boxes)), np.ones(len(boxes), bool)
    times, crops = [], []
    for (time, picture), box, tilt in zip(read_pictures(video), boxes, tilts, strict=True):
        times.append(time)
        crops.append(crop(picture, Box(*box), CROP_WIDTH, CROP_HEIGHT, tilt))
    return MouthTrack(np.array(times), boxes, np.array(crops), sees_mouth)


def follow_face(video: Video) -> tuple[Array, Array]:
    """The face's x, y, width and tilt (pictures, 4), and whether it was just detected. Lesson 04.

    The detector knows where the face is, but jitters. Optical flow is steady, but drifts.
    So flow gives the quick movements, and the detections only correct its slow drift.
    """
    detector = _face_detector()
    drifts: dict[int, Array] = {}  # by the picture's number
    times, moved, previous, last = [], [np.zeros(4)], np.zeros(0), 0
    for index, (time, picture) in enumerate(read_pictures(video)):
        step = _head_movement(previous, picture, moved[-1] + drifts[last]) if drifts else (0, 0)
        moved.append(moved[-1] if step is None else moved[-1] + np.append(step, [0, 0]))
        times.append(time)
        previous = picture
        is_cut = step is None and index - last <= DETECT_EVERY
        if index % DETECT_EVERY and not is_cut:
            continue
        if is_cut:
            drifts[index - 1] = drifts[last]  # what came before owes nothing to the next shot
        face = moved[-1] + drifts[last] if drifts else None
        # Looking at every size now and then undoes a false start, such as on an ear.
        found = _detect(detector, picture, face, afresh=is_cut or index % LOOK_AFRESH_EVERY == 0)
        is_lost = is_cut or index - last > LOOK_AFRESH_EVERY
        if found is not None and (face is None or is_lost or found[2] > 0.7 * face[2]):
            drifts[index], last = found - moved[-1], index
    if len(drifts) <= 0.25 * len(times) / DETECT_EVERY:
        raise VclabError(
            f"{video.path}: no face was found in most pictures. Film the face from the front, "
            "give the mouth's box by hand (--mouth-box), or use the sound alone (--no-lips)."
        )
    seen, drift = np.array(times)[list(drifts)], np.array(list(drifts.values()))
    steady = []
    for time, own in zip(seen, drift, strict=True):
        near = ~_is_jump(drift - own, own[2]) & (np.abs(seen - time) <= STEADY_SECONDS)
        steady.append(np.median(drift[near], axis=0))
    corrections = np.column_stack([np.interp(times, seen, part) for part in np.transpose(steady)])
    detected = ndimage.maximum_filter1d(np.isin(times, seen), 2 * DETECT_EVERY + 1)
    return moved[1:] + corrections, detected


def crop(picture: Array, box: Box, width: int, height: int, tilt: float = 0) -> Array:
    """What lies under `box`, turned clockwise by `tilt` degrees, as (height, width)."""
    blocks = max(int(box.width / width), 1)  # shrinking by interpolation alone would alias
    x_step, y_step = box.width / (width * blocks), box.height / (height * blocks)
    turn = cv2.getRotationMatrix2D((box.left + box.width / 2, box.top + box.height / 2), -tilt, 1)
    to_picture = turn @ np.array([[x_step, 0, box.left], [0, y_step, box.top], [0, 0, 1]])
    patch = cv2.warpAffine(
        picture,
        to_picture,
        (width * blocks, height * blocks),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(patch, (width, height), interpolation=cv2.INTER_AREA)


def _face_detector() -> cv2.CascadeClassifier:
    # On Windows, OpenCV itself opens only paths in ASCII.
    flags = cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
    storage, detector = cv2.FileStorage(CASCADE.read_text(), flags), cv2.CascadeClassifier()
    detector.read(storage.getFirstTopLevelNode())
    return detector


def _detect(
    detector: cv2.CascadeClassifier, picture: Array, last: Array | None, *, afresh: bool
) -> Array | None:
    """The face nearest to the `last` and of about its size; or, `afresh`, the largest of all."""
    known = None if afresh else last
    if known is None:
        scale, smallest, largest = min(180 / min(picture.shape), 1), 30, 0
    else:
        scale, smallest, largest = 64 / known[2], 52, 80
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = small.shape
    best, most_votes = None, SURE_VOTES // 2
    for tilt in dict.fromkeys([0 if last is None else last[3], *TILTS]):
        turned = crop(small, Box(0, 0, width, height), width, height, tilt)
        found, votes = detector.detectMultiScale2(
            turned, scaleFactor=1.05, minSize=(smallest, smallest), maxSize=(largest, largest)
        )
        back = cv2.getRotationMatrix2D((width / 2, height / 2), -tilt, 1)
        faces = [np.append(back @ [x + w / 2, y + w / 2, 1], w) / scale for x, y, w, _ in found]
        costs = [-face[2] if known is None else np.linalg.norm(face - known[:3]) for face in faces]
        if faces and votes[chosen := int(np.argmin(costs))] > most_votes:
            best, most_votes = (faces[chosen], tilt), votes[chosen]
        if most_votes >= SURE_VOTES:
            break
    return None if best is None else np.append(best[0], _tilt(picture, *best))


def _tilt(picture: Array, face: Array, guess: float) -> float:
    """The angle, near `guess`, at which the face looks most like its mirror image."""
    x, y, size = face
    patch = crop(picture, Box(x - size / 2, y - size / 2, size, size), 48, 48).astype(np.float32)
    patch -= ndimage.gaussian_filter(patch, 3)  # light from one side is not symmetric

    def symmetry(tilt: float) -> float:
        turned = crop(patch, Box(4, 6, 40, 40), 40, 40, tilt)
        mirrored = cv2.flip(turned[:, 6:-6], 1)
        return float(cv2.matchTemplate(turned, mirrored, cv2.TM_CCOEFF_NORMED).max())

    tilt = max(guess + np.arange(-24, 25, 2), key=symmetry)
    return tilt if abs(tilt) > UPRIGHT_DEGREES else 0


def _is_jump(changes: Array, size: float) -> Array:
    """Which changes of a face's x, y, width and tilt, (n, 4), exceed the detector's jitter."""
    return (np.abs(changes) / [0.1 * size, 0.1 * size, 0.2 * size, 5]).max(axis=1) > 1


def _head_movement(before: Array, after: Array, face: Array) -> Array | None:
    """The shift (x, y) of the eyes and nose, which move with the head but not with speech."""
    x, y, size, _ = face
    box = Box(x - size / 2, y - size / 2, size, size)
    points = np.array([[(u, v)] for u in range(28, 69, 8) for v in range(32, 61, 7)], np.float32)
    first, second = crop(before, box, 96, 96), crop(after, box, 96, 96)
    moved = cv2.calcOpticalFlowPyrLK(first, second, points, points.copy(), winSize=(15, 15))[0]
    back = cv2.calcOpticalFlowPyrLK(second, first, moved, moved.copy(), winSize=(15, 15))[0]
    # A point that does not find its way back was hidden, or the picture was damaged.
    shifts = (moved - points)[np.linalg.norm(back - points, axis=2) < 0.5]
    return np.median(shifts, axis=0) * size / 96 if len(shifts) > len(points) / 2 else None


def _find_mouth(video: Video, faces: Array, detected: Array) -> tuple[Array, Array, Array]:
    """Boxes around the lips, their tilts, and whether each shows the mouth."""
    centres, sizes, tilts = faces[:, :2], faces[:, 2], faces[:, 3]
    cosines, sines = np.cos(np.radians(tilts)), np.sin(np.radians(tilts))
    across, down = np.array([[cosines, sines], [-sines, cosines]]).swapaxes(1, 2) * sizes[:, None]
    guesses = centres + (MOUTH_DEPTH - 0.5) * down
    patches = np.array(
        [
            crop(
                picture, Box(x - 0.4 * size, y - 0.2 * size, 0.8 * size, 0.4 * size), 160, 80, tilt
            )
            for (_, picture), (x, y), size, tilt in zip(
                read_pictures(video), guesses, sizes, tilts, strict=True
            )
        ]
    )
    cuts = _is_jump(np.diff(faces, axis=0), np.median(sizes))
    shots = np.split(np.arange(len(faces)), np.flatnonzero(cuts) + 1)
    mouths = guesses.copy()
    for shot in sorted(shots, key=lambda shot: detected[shot].sum()):  # the main one comes last
        if len(clear := shot[detected[shot]]):
            typical = np.median(patches[clear[:: len(clear) // 200 + 1]], axis=0)
            column, row = _lip_line(typical)
            mouths[shot] += ((column - 80) * across[shot] + (row - 40) * down[shot]) / 200
    middle = typical[14:-14, 40:-40].astype(np.uint8)
    likeness = [
        cv2.matchTemplate(one[:, 28:-28], middle, cv2.TM_CCOEFF_NORMED).max() for one in patches
    ]
    extents = np.outer(MOUTH_WIDTH * sizes, [1, CROP_HEIGHT / CROP_WIDTH])
    boxes = np.hstack([mouths - extents / 2, extents])
    return boxes, tilts, likeness > np.where(detected, *LEAST_LIKENESS)


def _lip_line(patch: Array) -> tuple[float, float]:
    """The column and row of the dark line between the lips, in the lower face, (80, 160)."""
    broad, darkness = (ndimage.gaussian_filter(patch, (y, 2), order=(2, 0)) for y in (5, 2.5))
    middle, row = (24 + one[24:57, 50:110].sum(axis=1).argmax() for one in (broad, darkness))
    if abs(row - middle) > 1:  # parted lips show two lines, and either may be the darker
        row = middle
    line = np.sqrt(np.maximum(darkness[row - 4 : row + 5, 25:135].max(axis=0), 1e-6))
    return np.average(np.arange(25, 135), weights=np.maximum(line - line.max() / 2, 0)), row
