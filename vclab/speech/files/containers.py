"""Opening a media file with FFmpeg, and choosing its tracks as a player would."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from vclab.support.errors import VclabError


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        # FFmpeg would take a relative name with a colon in it for a URL.
        with av.open(str(path.absolute()), "r") as container:
            yield container
    except VclabError:
        raise
    except (av.FFmpegError, ValueError, IndexError) as error:  # the last two are PyAV's own
        raise VclabError(
            f"{path}: cannot be read as audio or video ({getattr(error, 'strerror', error)}). "
            "Check the name, and that the file plays."
        ) from error


def main_track[Track: Stream](tracks: Sequence[Track]) -> Track | None:
    """The one marked as the default, or else the first. Cover art is no video."""
    usable = [x for x in tracks if x.codec_context and not x.disposition & Disposition.attached_pic]
    return max(usable, key=lambda x: bool(x.disposition & Disposition.default), default=None)
