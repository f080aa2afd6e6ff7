"""Reading audio and video files, and writing WAV files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import soundfile
from av.container import InputContainer

from vclab.speech.recording import Box, Recording, Video
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.types import AnyPath, Array


def load_recording(path: AnyPath, *, mouth_box: Box | None = None) -> Recording:
    """Read any audio or video file, mixed down to one channel. Lesson 01."""
    path = Path(path)
    with _opened(path) as container:
        if not container.streams.audio:
            raise VclabError(f"{path}: has no sound track. Record it again with the microphone on.")
        to_float = av.AudioResampler(format="fltp")
        frames = [part for frame in container.decode(audio=0) for part in to_float.resample(frame)]
        has_pictures = any(
            not stream.disposition & av.stream.Disposition.attached_pic  # cover art is no video
            for stream in container.streams.video
        )
    if not frames:
        raise VclabError(f"{path}: holds no samples. Record or copy it again.")
    samples = np.concatenate([frame.to_ndarray().mean(axis=0) for frame in frames])
    video = Video(path, frames[0].time or 0.0, mouth_box) if has_pictures else None
    return Recording(samples, frames[0].sample_rate, path.name, video)


def read_pictures(video: Video) -> Iterator[tuple[float, Array]]:
    """Yield each upright grey picture, (height, width), after its time in the recording.

    Times come from timestamps, in seconds, because phones vary their frame rate. Lesson 04.
    """
    with _opened(video.path) as container:
        for frame in container.decode(video=0):
            picture = np.rot90(frame.to_ndarray(format="gray"), round(frame.rotation / 90))
            yield frame.time - video.sound_start_seconds, np.ascontiguousarray(picture)


def save_recording(recording: Recording, path: AnyPath, *, overwrite: bool = False) -> None:
    """Write a 16-bit WAV file."""
    with atomic_write(path, overwrite=overwrite) as scratch:
        soundfile.write(scratch, recording.samples, recording.rate, "PCM_16", format="WAV")


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        # FFmpeg would take a relative name with a colon in it for a URL.
        with av.open(str(path.absolute())) as container:
            yield container
    except av.FFmpegError as error:
        raise VclabError(
            f"{path}: cannot be read as audio or video ({error.strerror}). "
            "Check the name, and that the file plays."
        ) from error
