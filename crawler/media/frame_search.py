"""Finding a frame worth showing, with as few reads as possible."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import av
from av.container import InputContainer

from crawler.media import stills
from crawler.media.decoder_messages import APPEALING, SHARES, Failure, Problem, Still

MAX_PIXELS = 8192 * 4352

_OPTIONS = {
    # None of these formats can name another file, as a playlist or a concat script could.
    "format_whitelist": "mov,matroska,mpegts",
    "protocol_whitelist": "none",
    "probesize": str(2**19),
}
# Before version 19, PyAV fails on a title that is not UTF-8 unless it is told otherwise.
_LENIENCE: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
_READ_BYTES = 2**16
# Limits on work are counted, not timed, so that a busy machine picks the same frame.
_OPENING_PIXELS = 600 * 1280 * 720
_OPENING_FRAMES = 1500
_OPENING_STEP = 5


def find_still(file: Any, may_seek: bool) -> Still | Failure:
    try:
        with _open(file) as container:
            return _search(container, file, may_seek)
    except MemoryError:
        return Failure(Problem.TOO_LARGE)
    except av.FFmpegError:
        return Failure(Problem.CORRUPT)


def _open(file: Any) -> InputContainer:
    file.seek(0)
    container: InputContainer = av.open(
        file, "r", container_options=_OPTIONS, buffer_size=_READ_BYTES, **_LENIENCE
    )
    return container


def _search(container: InputContainer, file: Any, may_seek: bool) -> Still | Failure:
    if not (stream := _video_of(container)):
        return Failure(Problem.NO_PICTURE if container.streams else Problem.CORRUPT)
    if not stream.codec_context:
        return Failure(Problem.CODEC)
    if stream.width * stream.height > MAX_PIXELS:
        return Failure(Problem.TOO_LARGE)
    seconds = container.duration / av.time_base if container.duration else None
    keyframes = _keyframes(container, stream, seconds) if seconds and may_seek else ()
    appeal, frame = best = _best(keyframes, APPEALING)
    if appeal < APPEALING:
        # The opening must meet a higher bar, or a fade from black would be caught half way.
        appeal, frame = max(best, _best(_opening(file), 2 * APPEALING), key=itemgetter(0))
    if not frame:
        return Failure(Problem.CORRUPT)
    if not appeal:
        return Failure(Problem.BLANK)
    shown = stills.shown_size(frame, stream.sample_aspect_ratio)
    size = stills.thumbnail_size(*shown)
    return Still(stills.jpeg_of(frame, *size), size, shown, seconds, appeal)


def _best(frames: Iterable[av.VideoFrame], enough: float) -> tuple[float, av.VideoFrame | None]:
    """Choose the first frame with enough appeal, or else the least dull."""
    most, best = -1.0, None
    for frame in frames:
        if not frame.is_corrupt and (appeal := stills.appeal_of(frame)) > most:
            most, best = appeal, frame
        if most >= enough:
            break
    return most, best


def _video_of(container: InputContainer) -> av.VideoStream | None:
    cover = av.stream.Disposition.attached_pic
    stream = next((each for each in container.streams.video if not each.disposition & cover), None)
    if stream and stream.codec_context:
        stream.codec_context.thread_count = 1
    return stream


def _keyframes(
    container: InputContainer, stream: av.VideoStream, seconds: float
) -> Iterator[av.VideoFrame]:
    """Yield a few keyframes, each of which costs only one short read."""
    for share in SHARES:
        with suppress(av.FFmpegError):
            container.seek((container.start_time or 0) + int(seconds * share * av.time_base))
            packet = next((each for each in container.demux(stream) if each.is_keyframe), None)
            if packet and not packet.is_corrupt:
                yield from stream.decode(packet) or stream.decode(None)


def _opening(file: Any) -> Iterator[av.VideoFrame]:
    """Yield the opening frames, for a video that has dull keyframes or allows no seeking."""
    with suppress(av.FFmpegError), _open(file) as container:
        if stream := _video_of(container):
            most = min(_OPENING_FRAMES, _OPENING_PIXELS // max(1, stream.width * stream.height))
            whole = (packet for packet in container.demux(stream) if not packet.is_corrupt)
            frames = chain.from_iterable(map(stream.decode, whole))
            yield from islice(frames, 0, most, _OPENING_STEP)
