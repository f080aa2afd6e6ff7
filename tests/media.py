"""Writers of the small audio and video files that tests need."""

import struct
from contextlib import ExitStack
from fractions import Fraction

import av
import numpy as np


def tag_as_portrait(path):
    tag_with_matrix(path, 0, 1, -1, 0)


def tag_with_matrix(path, a, b, c, d):
    """Put a turn or a mirror into the first track's header. PyAV 17 cannot write one."""
    content = bytearray(path.read_bytes())
    matrix = a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30
    struct.pack_into(">9i", content, content.index(b"tkhd") + 44, *matrix)
    path.write_bytes(content)


def write_media(path, samples=None, rate=16000, codec="aac", pictures=(), times=(), sound_start=0):
    """`samples` is (channels, samples). `pictures` are grey, and shown at `times` in seconds."""
    with av.open(str(path), "w") as container:
        packets = []
        if len(pictures):
            webm = path.suffix == ".webm"
            options = {"deadline": "realtime", "b": "2M"} if webm else {"preset": "ultrafast"}
            video = container.add_stream("libvpx" if webm else "libx264", 30, options)
            video.codec_context.height, video.codec_context.width = pictures[0].shape
            video.codec_context.time_base = Fraction(1, 1000)
        if samples is not None:
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
            audio = container.add_stream(codec, rate, layout=layout)
            audio.codec_context.bit_rate = 64000
            frame = av.AudioFrame.from_ndarray(
                np.ascontiguousarray(samples, np.float32), "fltp", layout
            )
            frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
            frame.pts = round(sound_start * rate)
            packets += [*audio.encode(frame), *audio.encode()]
        for picture, time in zip(pictures, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "gray")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            packets += video.encode(frame)
        container.mux(packets + (video.encode() if len(pictures) else []))
    return path


def remux(path, *sources, retime=lambda seconds: seconds):
    """Copy every track of `sources` to `path`, moving the sound's packets by `retime`."""
    with ExitStack() as stack:
        output, packets = stack.enter_context(av.open(str(path), "w")), []
        for source in sources:
            container = stack.enter_context(av.open(str(source)))
            copies = [output.add_stream_from_template(track) for track in container.streams]
            for packet in filter(lambda packet: packet.size, container.demux()):
                if packet.stream.type == "audio":
                    seconds = retime(float(packet.pts * packet.time_base))
                    packet.pts = packet.dts = round(seconds / packet.time_base)
                packet.stream = copies[packet.stream.index]
                packets.append(packet)
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path
