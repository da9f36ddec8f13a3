"""Rating a decoded frame, and turning it into a JPEG."""

from fractions import Fraction
from statistics import fmean, pstdev

import av
import av.filter

MAX_SIDE = 1280
# Google refuses a thumbnail under 60x30.
_MIN_SIDE = 60
_SAMPLE_SIDE = 64
# In levels out of 255: the grain of a blank frame, and the brightness below which one is dark.
_GRAIN = 4
_DARK = 64
_QUANTISER = "3"
_SCALING = "flags=bicubic+accurate_rnd+bitexact:out_color_matrix=bt601:out_range=full"
# By quarter turns anticlockwise.
_TURNS = (
    (),
    (("transpose", "cclock"),),
    (("hflip", None), ("vflip", None)),
    (("transpose", "clock"),),
)


def appeal_of(frame: av.VideoFrame) -> float:
    """Rate a frame by its contrast, lower if it is dark. A blank frame gets 0."""
    # The middle only, or the bars around a blank picture would count as contrast.
    middle = ("crop", "iw*0.7:ih*0.7")
    # Single pixels: averaging would turn fine detail into an even grey.
    points = ("scale", f"{_SAMPLE_SIDE}:{_SAMPLE_SIDE}:flags=neighbor+bitexact")
    plane = _filtered(frame, middle, points, ("format", "rgb24")).planes[0]
    data = bytes(plane)
    rows = (data[row * plane.line_size :][: 3 * _SAMPLE_SIDE] for row in range(_SAMPLE_SIDE))
    pixels = b"".join(rows)
    contrast = max(pstdev(pixels[channel::3]) for channel in range(3))
    return contrast * min(1, fmean(pixels) / _DARK) if contrast > _GRAIN else 0


def shown_size(frame: av.VideoFrame, pixel_shape: Fraction | None) -> tuple[int, int]:
    width = max(1, round(frame.width * (pixel_shape or 1)))
    return (frame.height, width) if _quarter_turns(frame) % 2 else (width, frame.height)


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    scale = min(MAX_SIDE / max(width, height), max(1, _MIN_SIDE / min(width, height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def jpeg_of(frame: av.VideoFrame, width: int, height: int) -> bytes:
    picture = _filtered(
        frame,
        *_TURNS[_quarter_turns(frame)],
        ("scale", f"{width}:{height}:{_SCALING}"),
        ("setsar", "1"),
        # The picture is upright now, and a rotation left in it would be applied again.
        ("sidedata", "delete"),
        ("format", "yuvj420p"),
    )
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuvj420p"
    encoder.time_base, encoder.thread_count = Fraction(1), 1
    encoder.options = {"flags": "+bitexact", "qmin": _QUANTISER, "qmax": _QUANTISER}
    picture.pts = None
    return b"".join(map(bytes, encoder.encode(picture) + encoder.encode(None)))


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _filtered(frame: av.VideoFrame, *filters: tuple[str, str | None]) -> av.VideoFrame:
    graph = av.filter.Graph()
    # Each thread would reserve memory, and on a large machine they would pass the limit.
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    steps = [graph.add(name, arguments) for name, arguments in filters]
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()
