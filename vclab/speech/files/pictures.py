"""Reading the pictures of a video."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vclab.speech.files.containers import main_track, opened
from vclab.speech.recording import Video
from vclab.support.types import Array


def read_pictures(video: Video) -> Iterator[tuple[float, Array]]:
    """Yield each upright grey picture, (height, width), after its time in the recording.

    Times come from timestamps, in seconds, because phones vary their frame rate. Lesson 04.
    """
    reformatter, matrix = VideoReformatter(), None  # one for all frames, since each has threads
    stored: deque[Any] = deque()  # AVI has no timestamps but the order of its packets
    with opened(video.path) as container:
        is_avi = container.format.name == "avi"
        track: Any = main_track(container.streams.video)
        first, last = (-1, video.seconds + 1) if video.seconds else (-np.inf, np.inf)
        if (start := video.sound_start_seconds + first) > 0:
            container.seek(round(start / track.time_base), stream=track)
        packets: Any = container.demux(track)
        for packet in packets:
            stored.append(packet.dts)
            with suppress(av.FFmpegError):  # a player, too, passes over a damaged picture
                for frame in packet.decode():
                    matrix = matrix or _display_matrix(frame)
                    time = float(stored.popleft() * packet.time_base) if is_avi else frame.time
                    if time is None or (time := time - video.sound_start_seconds) < first:
                        continue
                    if time > last:
                        return
                    picture = reformatter.reformat(frame, format="gray").to_ndarray()
                    yield time, _as_shown(picture, *matrix)


def _display_matrix(frame: av.VideoFrame) -> list[int]:
    tag = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(tag, np.int32)[[0, 1, 3, 4]].tolist() if tag else [1, 0, 0, 1]


def _as_shown(picture: Array, a: int, b: int, c: int, d: int) -> Array:
    """Turn and mirror a picture, whose point (x, y) is shown at (ax + cy, bx + dy)."""
    picture, right, down = (picture.T, c, b) if abs(b) > abs(a) else (picture, a, d)
    return np.ascontiguousarray(picture[:: -1 if down < 0 else 1, :: -1 if right < 0 else 1])
