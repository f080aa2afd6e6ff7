"""Writing sound, and a video's picture with it, in the format that the file's name says."""

import gc
import heapq
import itertools
from collections.abc import Iterator
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from vclab.speech.files.containers import main_track, opened
from vclab.speech.recording import Recording, Video
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.parallel import chunks
from vclab.support.spool import taken
from vclab.support.types import AnyPath

LOSSLESS = {".wav": "pcm_s16le", ".flac": "flac", ".aif": "pcm_s16be", ".aiff": "pcm_s16be"}
VIDEO_CODECS = {".mp4": "aac", ".m4v": "aac", ".mov": "aac", ".mkv": "flac", ".webm": "libopus"}
VIDEO_CODECS[".avi"] = "pcm_s16le"
CODECS = {".m4a": "aac", ".mp3": "mp3", ".ogg": "libopus", ".opus": "libopus", **VIDEO_CODECS}
CODEC_RATE = 48000  # the one that all of them take
BIT_RATE = 128000


def save_recording(recording: Recording, path: AnyPath, *, overwrite: bool = False) -> None:
    """Write the format that the name says. A video format gets the picture too, as it is."""
    suffix = Path(path).suffix.lower() or ".wav"
    if suffix not in LOSSLESS | CODECS:
        raise VclabError(f"{path}: cannot be written. Choose from {' '.join(LOSSLESS | CODECS)}.")
    if not len(recording.samples):
        raise VclabError(f"{path}: cannot be written: the sound is empty.")
    with atomic_write(path, overwrite=overwrite) as scratch:
        _encode(recording, scratch, Path(path), suffix)
    if suffix != ".wav":
        gc.collect()  # PyAV's resampler keeps threads until it is collected


def _encode(recording: Recording, scratch: Path, path: Path, suffix: str) -> None:
    video = recording.video if suffix in VIDEO_CODECS else None
    kind, untagged = "wav" if suffix == ".wav" else None, {"fflags": "+bitexact"}
    with opened(video.path) if video else nullcontext() as original:
        try:
            with av.open(str(scratch.absolute()), "w", kind, container_options=untagged) as output:
                pictures, start = _copied(original, output, video) if video else ((), 0.0)
                sound = _encoded(recording, output, path, suffix, start)
                for packet in heapq.merge(
                    sound, pictures, key=lambda x: (x.dts or 0) * x.time_base
                ):
                    output.mux(packet)
        except (av.FFmpegError, ValueError, StopIteration) as error:
            if isinstance(error, OSError | VclabError):
                raise  # `atomic_write` reports the disk's faults
            raise VclabError(
                f"{path}: cannot hold this picture as it is. Try the video's own format, or .mkv."
            ) from error


def _copied(original: Any, output: Any, video: Video) -> tuple[Iterator[Any], float]:
    """The picture's packets, and when the sound starts, on a clock that starts with either."""
    track: Any = main_track(original.streams.video)
    from_avi, to_avi = (one.format.name == "avi" for one in (original, output))
    if from_avi != to_avi and (to_avi or track.codec_context.has_b_frames):
        raise ValueError("AVI has no timestamps, so the pictures would be out of step.")
    copy = output.add_stream_from_template(track, opaque=True)
    first = next(packets := (packet for packet in original.demux(track) if packet.size))
    shift = max(0, min(first.pts or 0, round(video.sound_start_seconds / track.time_base)))

    def moved(packet: Any) -> Any:
        times = packet.dts if packet.pts is None else packet.pts, packet.dts
        packet.pts, packet.dts = (None if time is None else time - shift for time in times)
        packet.stream = copy
        return packet

    start_seconds = video.sound_start_seconds - float(shift * track.time_base)
    return map(moved, itertools.chain([first], packets)), start_seconds


def _encoded(
    recording: Recording, output: Any, path: Path, suffix: str, start_seconds: float
) -> Iterator[Any]:
    rate = recording.rate if suffix in LOSSLESS else CODEC_RATE
    track = output.add_stream((LOSSLESS | CODECS)[suffix], rate, layout="mono", bit_rate=BIT_RATE)
    for part in chunks(len(recording.samples), 1 << 18):
        if not np.isfinite(samples := taken(recording.samples, part)).all():
            raise VclabError(f"{path}: cannot be written: the sound holds NaN.")
        steps = np.round(samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16)
        frame = av.AudioFrame.from_ndarray(steps[None], "s16", "mono")
        frame.sample_rate, frame.time_base = recording.rate, Fraction(1, recording.rate)
        frame.pts = round(start_seconds * recording.rate) + part.start
        yield from track.encode(frame)
    yield from track.encode()
