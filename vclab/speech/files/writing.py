"""Writing sound, and a video's picture with it, in the format that the file's name says."""

import gc
import heapq
import io
import itertools
from collections.abc import Iterator
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile

from vclab.speech.files.containers import main_track, opened
from vclab.speech.recording import Recording, Video
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.parallel import chunks
from vclab.support.types import AnyPath

LOSSLESS = {".wav": "WAV", ".flac": "FLAC", ".aif": "AIFF", ".aiff": "AIFF"}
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
    if not len(recording.samples) or not np.isfinite(recording.samples).all():
        raise VclabError(f"{path}: cannot be written: the sound is empty, or holds NaN.")
    with atomic_write(path, overwrite=overwrite) as scratch:
        if suffix in LOSSLESS:
            file = io.BytesIO()  # libsndfile cannot take every name, nor say that a disk is full
            soundfile.write(
                file, recording.samples, recording.rate, "PCM_16", None, LOSSLESS[suffix]
            )
            scratch.write_bytes(file.getbuffer())
        else:
            _encode(recording.resampled(CODEC_RATE), scratch, Path(path))
            gc.collect()  # PyAV's encoder keeps threads until it is collected


def _encode(recording: Recording, scratch: Path, path: Path) -> None:
    video = recording.video if path.suffix.lower() in VIDEO_CODECS else None
    with opened(video.path) if video else nullcontext() as original:
        try:
            with av.open(str(scratch.absolute()), "w") as output:
                pictures, start = _copied(original, output, video) if video else ((), 0.0)
                sound = _encoded(recording, output, CODECS[path.suffix.lower()], start)
                for packet in heapq.merge(
                    sound, pictures, key=lambda x: (x.dts or 0) * x.time_base
                ):
                    output.mux(packet)
        except (av.FFmpegError, ValueError, StopIteration) as error:
            if isinstance(error, OSError):
                raise  # the disk's fault, which `atomic_write` reports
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


def _encoded(recording: Recording, output: Any, codec: str, start_seconds: float) -> Iterator[Any]:
    track = output.add_stream(codec, recording.rate, layout="mono", bit_rate=BIT_RATE)
    for part in chunks(len(recording.samples), recording.rate):
        samples = recording.samples[None, part].astype(np.float32)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
        frame.sample_rate, frame.time_base = recording.rate, Fraction(1, recording.rate)
        frame.pts = round(start_seconds * recording.rate) + part.start
        yield from track.encode(frame)
    yield from track.encode()
