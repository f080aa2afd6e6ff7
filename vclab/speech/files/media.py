"""Reading audio and video files, and writing WAV files."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
import soundfile
from av.container import InputContainer

from vclab.speech.recording import Box, Recording, Video
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.types import AnyPath, Array

UNKNOWN_RIFF_SIZE = 0x7FFF0000  # and above: written to a pipe, with no way back to the header
LONGEST_FILE_MINUTES = 60
LONGEST_TRAINING_MINUTES = 180  # for one speaker


def load_recording(path: AnyPath, *, mouth_box: Box | None = None) -> Recording:
    """Read any audio or video file, mixed down to one channel. Lesson 01."""
    path = Path(path)
    with _opened(path) as container:
        if not container.streams.audio:
            raise VclabError(f"{path}: has no sound track. Record it again with the microphone on.")
        _check_length(path, _stated_seconds(container))
        to_float, pieces, start, seconds = av.AudioResampler(format="fltp"), [], None, 0.0
        mix = _Mixer()
        for packet in container.demux(audio=0):
            for frame in packet.decode():
                start, rate = frame.time if start is None else start, frame.sample_rate
                pieces += [mix(part.to_ndarray()) for part in to_float.resample(frame)]
                seconds += frame.samples / rate
            _check_length(path, seconds)  # a browser's recording does not state its length
        if _is_cut_short(path, container, seconds):
            raise VclabError(
                f"{path}: is cut short, after {seconds:.1f} s. Copy or export it again."
            )
        has_pictures = any(
            not stream.disposition & av.stream.Disposition.attached_pic  # cover art is no video
            for stream in container.streams.video
        )
    if not pieces:
        raise VclabError(f"{path}: holds no samples. Record or copy it again.")
    video = Video(path, start or 0.0, mouth_box) if has_pictures else None
    return Recording(np.concatenate(pieces), rate, path.name, video)


def check_total_length(paths: Sequence[Path]) -> None:
    """Refuse more speech than training can hold, going by the files' headers alone."""
    seconds = 0.0
    for path in paths:
        with suppress(VclabError), _opened(path) as container:  # reading it will name the cause
            seconds += _stated_seconds(container)
        if seconds > 60 * LONGEST_TRAINING_MINUTES:
            raise VclabError(
                f"{path.parent}: holds over {LONGEST_TRAINING_MINUTES} minutes of sound. "
                "Train on a part of it: an hour is plenty."
            )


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


class _Mixer:
    """Averages channels. One that a cable has turned upside down would cancel the first."""

    agreement: Array = np.zeros(1)  # of each channel with the first, so far

    def __call__(self, channels: Array) -> Array:
        if len(channels) == 1:
            return channels[0]
        self.agreement = self.agreement + np.einsum("cn,n->c", channels, channels[0], dtype=float)
        inverted = self.agreement < -0.5 * self.agreement[0]
        return np.where(inverted[:, None], -channels, channels).mean(axis=0)


def _stated_seconds(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def _is_cut_short(path: Path, container: InputContainer, decoded_seconds: float) -> bool:
    """Whether the header promises more than the file holds. FFmpeg reads on without a word."""
    stated, bit_rate = _stated_seconds(container), container.streams.audio[0].bit_rate or 0
    actual = path.stat().st_size
    # A length that FFmpeg only estimated fits the file's size, and promises nothing.
    if decoded_seconds < 0.9 * stated - 0.2 and stated * bit_rate / 8 > 1.1 * actual:
        return True
    with path.open("rb") as file:  # for WAV it hides the header's length
        kind, size = struct.unpack("<4sI", file.read(8))
    return kind == b"RIFF" and actual + 1024 < size < UNKNOWN_RIFF_SIZE


def _check_length(path: Path, seconds: float) -> None:
    if seconds > 60 * LONGEST_FILE_MINUTES:
        raise VclabError(f"{path}: lasts over {LONGEST_FILE_MINUTES} minutes. Split it into parts.")


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        # FFmpeg would take a relative name with a colon in it for a URL.
        with av.open(str(path.absolute()), metadata_errors="ignore") as container:
            yield container
    except av.FFmpegError as error:
        raise VclabError(
            f"{path}: cannot be read as audio or video ({error.strerror}). "
            "Check the name, and that the file plays."
        ) from error
