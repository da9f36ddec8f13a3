"""Thumbnails and media files, judged by their first bytes."""

import io
import re

from pipelines.checks.responses import describe, is_challenge, is_html
from pipelines.model.checks import Check, Reply, State
from pipelines.model.flaws import Flaw
from pipelines.model.tasks import GONE
from pipelines.model.video import Video

_MIN_WIDTH, _MIN_HEIGHT = 60, 30
# The bitmap formats that Google takes: JPEG, PNG, GIF, BMP, WebP and AVIF.
_BITMAP = re.compile(rb"\xff\xd8|\x89PNG|GIF8|BM|RIFF....WEBP|....ftyp.{0,40}avi[fs]", re.S)
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,2000}?)?<svg[\s>]", re.S)
_JSON = re.compile(rb'\s*\[?\s*\{\s*"')
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.I)
_LOGIN_URL = re.compile(r"\b(?:log[-_]?[io]n|sign[-_]?in|sso|o?auth)\b", re.I)
_MEDIA_TYPE = re.compile(r"video/[\w.+-]+|(?:application|audio)/[\w.-]*(?:mpegurl|dash\+xml)", re.A)


def read_thumbnail(url: str, reply: Reply) -> Check:
    if failure := _failure(url, reply, Flaw.THUMBNAIL_DEAD, Flaw.THUMBNAIL_UNKNOWN):
        return failure
    if is_html(reply):
        return Check(State.BROKEN, Flaw.THUMBNAIL_NOT_IMAGE.of(url, "answers with a web page"))
    if _SVG.match(reply.body):
        return Check(State.OK)
    if not _BITMAP.match(reply.body):
        served = f"is served as {_content_type(reply) or 'no type'}"
        return Check(State.OK, Flaw.THUMBNAIL_FORMAT.of(url, served))
    return _measured(url, reply.body)


def read_media(url: str, reply: Reply) -> Check:
    if failure := _failure(url, reply, Flaw.MEDIA_DEAD, Flaw.MEDIA_UNKNOWN):
        return failure
    if is_html(reply):
        sent_to_login = reply.url != url and _LOGIN_URL.search(reply.url)
        if sent_to_login or _PASSWORD_FIELD.search(reply.body):
            return Check(State.BROKEN, Flaw.MEDIA_NEEDS_LOGIN.of(url, "answers with a login page"))
        return Check(State.BROKEN, Flaw.MEDIA_IS_HTML.of(url, "answers with a web page"))
    if _BITMAP.match(reply.body) or _JSON.match(reply.body):
        found = "JSON" if _JSON.match(reply.body) else "an image"
        return Check(State.OK, Flaw.MEDIA_NOT_VIDEO.of(url, f"answers with {found}"))
    mime_type = _content_type(reply) if _MEDIA_TYPE.fullmatch(_content_type(reply)) else None
    # A playlist's own size says nothing about the video's.
    is_playlist = reply.body.lstrip().startswith((b"#EXTM3U", b"<?xml", b"<MPD"))
    size = None if is_playlist else _whole_size(reply)
    return Check(State.OK, values=Video(mime_type=mime_type, file_size=size))


def _failure(url: str, reply: Reply, dead: Flaw, unknown: Flaw) -> Check | None:
    if is_challenge(reply) or reply.status not in (200, 203, 206, *GONE):
        return Check(State.UNKNOWN, unknown.of(url, describe(reply)))
    if reply.status in GONE:
        return Check(State.BROKEN, dead.of(url, describe(reply)))
    if reply.body:
        return None
    if _whole_size(reply) == 0:
        return Check(State.BROKEN, dead.of(url, "is empty"))
    return Check(State.UNKNOWN, unknown.of(url, "sent no data"))


def _measured(url: str, start: bytes) -> Check:
    import imagesize

    width, height = imagesize.get(io.BytesIO(start))
    # A JPEG's size can lie beyond the bytes that were read.
    if width <= 0 or height <= 0:
        return Check(State.OK)
    small = width < _MIN_WIDTH or height < _MIN_HEIGHT
    fault = Flaw.THUMBNAIL_TOO_SMALL.of(url, f"is {width}x{height} pixels") if small else None
    return Check(State.OK, fault, Video(thumbnail_width=width, thumbnail_height=height))


def _content_type(reply: Reply) -> str:
    return reply.headers.get("content-type", "").partition(";")[0].strip().lower()


def _whole_size(reply: Reply) -> int | None:
    header = "content-range" if reply.status == 206 else "content-length"
    size = re.fullmatch(r"(?:.*/)?([0-9]{1,18})", reply.headers.get(header, "").strip())
    return int(size[1]) if size else None
