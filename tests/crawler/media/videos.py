"""Videos made on the spot, a server answer that honours Range, and a look at a JPEG."""

import io
import random
import re
from fractions import Fraction

import av

from tests.support.server import Answer

RATE = 10
RED, BLUE, GREEN, WHITE, BLACK = b"\xff\0\0", b"\0\0\xff", b"\0\xff\0", b"\xff\xff\xff", b"\0\0\0"
FASTSTART = {"movflags": "faststart"}


def halves(left=RED, right=BLUE, size=(320, 180)):
    width, height = size
    return _frame((left * (width // 2) + right * (width // 2)) * height, size)


def plain(colour=BLACK, size=(320, 180)):
    return halves(colour, colour, size)


def noise(size, seed=0):
    return _frame(random.Random(seed).randbytes(size[0] * size[1] * 3), size)


def _frame(pixels, size):
    frame = av.VideoFrame(*size, "rgb24")
    frame.planes[0].update(pixels)
    return frame


def write(path, frames, *, codec="libx264", gop=RATE, options=None, rotation=0, pixel_shape=None):
    """The format follows the path's suffix."""
    with av.open(str(path), "w", options=options) as container:
        quick = {"preset": "ultrafast"} if codec == "libx264" else {"deadline": "realtime"}
        stream = container.add_stream(codec, RATE, quick | {"g": str(gop)})
        stream.width, stream.height = frames[0].width, frames[0].height
        if pixel_shape:
            stream.codec_context.sample_aspect_ratio = pixel_shape
        if rotation:
            stream.set_display_rotation(rotation)
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path.read_bytes()


def write_large(path, megabytes, options=None):
    """One second of noise, copied until the file is large enough. Gives the seconds."""
    codec = "libvpx" if path.suffix == ".webm" else "libx264"
    second = path.with_stem("second")
    write(second, [noise((640, 360), seed) for seed in range(RATE)], codec=codec)
    with av.open(str(second)) as source, av.open(str(path), "w", options=options) as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in source.demux() if each.size]
        seconds = megabytes * 10**6 // sum(len(data) for data, _ in packets) + 1
        for number in range(seconds * RATE):
            data, is_keyframe = packets[number % RATE]
            packet = av.Packet(data)
            packet.stream, packet.is_keyframe = stream, is_keyframe
            packet.pts = packet.dts = number
            packet.time_base, packet.duration = Fraction(1, RATE), 1
            container.mux(packet)
    second.unlink()
    return seconds


class Ranged:
    """A route for `Site` that serves a file as a real host does, and counts the bytes."""

    def __init__(self, path):
        self.path = path
        self.sent = 0

    def __call__(self, hit):
        size = self.path.stat().st_size
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", hit.headers["Range"] or "")
        first, last = (int(asked[1]), int(asked[2] or size)) if asked else (0, size)
        last = min(last, size - 1)
        with self.path.open("rb") as file:
            file.seek(first)
            body = file.read(last - first + 1)
        self.sent += len(body)
        headers = {"Content-Type": "application/octet-stream"}
        if not asked:
            return Answer(body, 200, headers)
        return Answer(body, 206, headers | {"Content-Range": f"bytes {first}-{last}/{size}"})


class Picture:
    def __init__(self, jpeg):
        with av.open(io.BytesIO(jpeg)) as container:
            assert container.streams.video[0].codec_context.name == "mjpeg"
            self._frame = next(container.decode()).reformat(format="rgb24")
        self.size = self._frame.width, self._frame.height
        self.rotation = self._frame.rotation

    def at(self, across, down):
        """The nearest pure colour, at shares of the width and height."""
        plane = self._frame.planes[0]
        start = int(down * self.size[1]) * plane.line_size + int(across * self.size[0]) * 3
        return bytes(255 * (level > 127) for level in bytes(plane)[start : start + 3])

    @property
    def halves(self):
        return self.at(0.25, 0.5), self.at(0.75, 0.5)
