"""Reading the sound of any audio or video file: whole, at its own length and level."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from vclab.speech.channels import as_float, mixed_down
from vclab.speech.files.containers import main_track, opened
from vclab.speech.files.pictures import read_pictures as read_pictures
from vclab.speech.files.writing import save_recording as save_recording
from vclab.speech.recording import Box, Recording, Video
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.spool import spooled
from vclab.support.types import AnyPath, Array

UNKNOWN_RIFF_SIZE = 0x7FFF0000  # and above: written to a pipe, with no way back to the header
TAGS = (b"ID3", b"TAG", b"APETAGEX")  # which end up among the packets when MP3s are joined
JITTER_SECONDS = 0.1  # how far timestamps may stray from the count of samples, as in FFmpeg
PADDING_SECONDS = 0.25  # how far a whole file may fall short of the length that it states
MIXED_AT_ONCE = 1 << 22  # samples a channel, so that a long film is never held unmixed
LONGEST_FILE_MINUTES = 60
LONGEST_TRAINING_MINUTES = 180  # for one speaker


def load_recording(path: AnyPath, *, mouth_box: Box | None = None) -> Recording:
    """Read any audio or video file, mixed down to one channel. Lesson 01."""
    path = Path(path)
    with opened(path) as container:
        if (track := main_track(container.streams.audio)) is None:
            raise VclabError(f"{path}: has no sound track. Record it again with the microphone on.")
        _check_length(path, _stated_seconds(container))
        decoder = _Decoder(path, track)
        mixed = (
            (rate, mixed_down(np.concatenate([x for _, x in blocks]), names))
            for (rate, names, _), blocks in groupby(decoder.blocks(), itemgetter(0))
        )
        runs = [(rate, spooled(x for _, x in run)) for rate, run in groupby(mixed, itemgetter(0))]
        if not runs:
            raise VclabError(f"{path}: holds no samples. Record or copy it again.")
        decoder.report_losses()
        filmed = main_track(container.streams.video) is not None
    rate, samples = max(runs, key=itemgetter(0))
    if len(runs) > 1:  # files of different rates were joined
        samples = spooled(Recording(x, own).resampled(rate).samples for own, x in runs)
    video = Video(path, decoder.start_seconds, mouth_box) if filmed else None
    return Recording(samples, rate, path.name, video)


def check_total_length(paths: Sequence[Path]) -> None:
    """Refuse more speech than training can hold, going by the files' headers alone."""
    seconds = 0.0
    for path in paths:
        with suppress(VclabError), opened(path) as container:  # reading it will name the cause
            seconds += _stated_seconds(container)
        if seconds > 60 * LONGEST_TRAINING_MINUTES:
            raise VclabError(
                f"{path.parent}: holds over {LONGEST_TRAINING_MINUTES} minutes of sound. "
                "Train on a part of it: an hour is plenty."
            )


class _Decoder:
    """Plays a sound track through, and notes what is missing from it."""

    def __init__(self, path: Path, track: Any) -> None:
        self.path, self.track = path, track
        self.start_seconds = 0.0  # of the first sample, on the file's clock
        self.end_seconds = 0.0  # of the track that lasts longest
        self.seconds = 0.0  # of sound so far
        self.losses: list[float] = []  # where they are, in seconds

    def blocks(self) -> Iterator[tuple[tuple[int, tuple[str, ...], int], Array]]:
        """Yield (samples, channels), after a key that is equal for blocks to be mixed together."""
        first_rate, clock = 0, 0.0
        for frame, follows_damage in self._frames():
            rate, names = frame.sample_rate, tuple(x.name for x in frame.layout.channels)
            if not first_rate:
                first_rate, self.start_seconds = rate, frame.time or 0.0
                clock = self.start_seconds
            hole = 0.0 if frame.time is None else frame.time - clock - self.seconds
            if hole < -JITTER_SECONDS or rate != first_rate:  # files were joined: a new clock
                clock, hole = clock + hole, 0.0
            _check_length(self.path, self.seconds + hole)  # a browser's file states no length
            samples = as_float(frame.to_ndarray())
            samples = samples.T if frame.format.is_planar else samples.reshape(-1, len(names))
            if hole > JITTER_SECONDS:
                self.losses.append(self.seconds)
            if hole > (0 if follows_damage else JITTER_SECONDS):
                samples = np.pad(samples, ((round(hole * rate), 0), (0, 0)))
            yield (rate, names, int(self.seconds * rate) // MIXED_AT_ONCE), samples
            self.seconds += len(samples) / rate

    def report_losses(self) -> None:
        """Refuse a file that lacks over a tenth of itself, and give notice of any smaller loss."""
        promised = self._promised_seconds()
        if self.end_seconds < 0.9 * promised - PADDING_SECONDS:
            raise VclabError(
                f"{self.path}: is cut short, after {self.seconds:.1f} s. Copy or export it again."
            )
        if self.end_seconds < promised - PADDING_SECONDS:
            self.losses.append(self.seconds)
        if self.losses:
            notify(
                f"{self.path}: some sound is missing or damaged, first at {self.losses[0]:.1f} s."
            )

    def _frames(self) -> Iterator[tuple[av.AudioFrame, bool]]:
        damaged = False
        for packet in self.track.container.demux():
            if packet.pts is not None:
                end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                self.end_seconds = max(self.end_seconds, end)
            if packet.stream.index == self.track.index:
                if packet.is_corrupt and self.track.container.format.name != "wav":
                    self.losses.append(self.seconds)  # a WAV from a pipe ends so, and is whole
                try:
                    for frame in packet.decode():
                        yield frame, damaged
                        damaged = False
                except av.FFmpegError:
                    if (content := bytes(packet).strip(b"\0")) and not content.startswith(TAGS):
                        self.losses.append(self.seconds)
                        damaged = True

    def _promised_seconds(self) -> float:
        """The length by the header. FFmpeg reads a file that falls short of it without a word."""
        container, size = self.track.container, self.path.stat().st_size
        with self.path.open("rb") as file:  # for WAV and AVI it hides the header's length
            kind, promised_size = struct.unpack("<4sI", file.read(8).ljust(8))
        if kind == b"RIFF" and size < promised_size < UNKNOWN_RIFF_SIZE:
            return self.end_seconds * promised_size / size
        # With no header, FFmpeg guesses a length that fits the file's size. That promises nothing.
        stated, bit_rate = _stated_seconds(container), self.track.codec_context.bit_rate or 0
        guessed = container.format.flags & av.format.Flags.generic_index.value
        return 0.0 if guessed and 0 < stated * bit_rate / 8 < 1.01 * size else stated


def _stated_seconds(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def _check_length(path: Path, seconds: float) -> None:
    if seconds > 60 * LONGEST_FILE_MINUTES:
        raise VclabError(f"{path}: lasts over {LONGEST_FILE_MINUTES} minutes. Split it into parts.")
