"""Judge a thumbnail or a video file by its first bytes."""

import io
import re

from pipelines.checks.headers import read_header
from pipelines.checks.responses import describe, is_challenge, is_html
from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId
from pipelines.model.tasks import GONE
from pipelines.model.video import Video

_MIN_WIDTH, _MIN_HEIGHT = 60, 30
# The bitmap formats that Google takes: JPEG, PNG, GIF, BMP, WebP and AVIF.
_BITMAP = re.compile(
    rb"(?P<jpeg>\xff\xd8)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<bmp>BM)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<avif>....ftyp.{0,40}avi[fs])",
    re.S,
)
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,2000}?)?<svg[\s>]", re.S)
_JSON = re.compile(rb'\s*\[?\s*\{\s*"')
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.I)
_LOGIN_URL = re.compile(r"\b(?:log[-_]?[io]n|sign[-_]?in|sso|o?auth)\b", re.I)
_MEDIA_TYPE = re.compile(r"video/[\w.+-]+|(?:application|audio)/[\w.-]*(?:mpegurl|dash\+xml)", re.A)
# S3, and the stores that imitate it, send this for a missing file as well as for a private one.
_BUCKET_DENIAL = re.compile(rb"(?:<\?xml[^>]*>)?\s*<Error>\s*<Code>(?:AccessDenied|AllAccessDis)")
_Failures = tuple[RuleId, RuleId, RuleId]
_THUMBNAIL_FAILURES: _Failures = "thumbnail-dead", "thumbnail-denied", "thumbnail-unknown"
_MEDIA_FAILURES: _Failures = "media-dead", "media-denied", "media-unknown"


def read_thumbnail(url: str, response: FetchResult) -> Check:
    if failure := _failure(url, response, *_THUMBNAIL_FAILURES):
        return failure
    if is_html(response):
        return Check(State.BROKEN, Fault("thumbnail-not-image", url, "answers with a web page"))
    if _SVG.match(response.body):
        return Check(State.OK)
    if not _BITMAP.match(response.body):
        served = f"is served as {_content_type(response) or 'no type'}"
        return Check(State.OK, Fault("thumbnail-format", url, served))
    return _measured(url, response.body)


def image_type(start: bytes) -> str | None:
    """Give the media type of an image in a format that Google takes."""
    bitmap = _BITMAP.match(start)
    return f"image/{bitmap.lastgroup}" if bitmap else "image/svg+xml" if _SVG.match(start) else None


def read_media(url: str, response: FetchResult) -> Check:
    if failure := _failure(url, response, *_MEDIA_FAILURES):
        return failure
    if is_html(response):
        sent_to_login = response.url != url and _LOGIN_URL.search(response.url)
        if sent_to_login or _PASSWORD_FIELD.search(response.body):
            return Check(State.BROKEN, Fault("media-needs-login", url, "answers with a login page"))
        return Check(State.BROKEN, Fault("media-is-html", url, "answers with a web page"))
    if _BITMAP.match(response.body) or _JSON.match(response.body):
        found = "JSON" if _JSON.match(response.body) else "an image"
        return Check(State.OK, Fault("media-not-video", url, f"answers with {found}"))
    mime_type = _content_type(response) if _MEDIA_TYPE.fullmatch(_content_type(response)) else None
    # A playlist's own size says nothing about the video's.
    is_playlist = response.body.lstrip().startswith((b"#EXTM3U", b"<?xml", b"<MPD"))
    size = None if is_playlist else _whole_size(response)
    header = read_header(response.body)
    values = Video(
        duration=header.seconds, mime_type=mime_type, file_size=size, chapters=header.chapters
    )
    follows = header.read_from is not None or b"#EXTM3U" in response.body[:64]
    return Check(State.OK, values=values, duration_follows=follows)


def _failure(
    url: str, response: FetchResult, dead: RuleId, denied: RuleId, unknown: RuleId
) -> Check | None:
    if response.status == 403 and _BUCKET_DENIAL.match(response.body):
        return Check(State.OK, Fault(denied, url, "is refused by its storage bucket, with 403"))
    if is_challenge(response) or response.status not in (200, 206, *GONE):
        return Check(State.UNKNOWN, Fault(unknown, url, describe(response)))
    if response.status in GONE:
        return Check(State.BROKEN, Fault(dead, url, describe(response)))
    if response.body.startswith(b"version https://git-lfs."):
        return Check(State.BROKEN, Fault(dead, url, "is only a Git LFS pointer"))
    if response.body:
        return None
    if _whole_size(response) == 0:
        return Check(State.BROKEN, Fault(dead, url, "is empty"))
    return Check(State.UNKNOWN, Fault(unknown, url, "sent no data"))


def _measured(url: str, start: bytes) -> Check:
    import imagesize

    width, height = imagesize.get(io.BytesIO(start))
    # A JPEG's size can lie beyond the bytes that were read.
    if width <= 0 or height <= 0:
        return Check(State.OK)
    small = width < _MIN_WIDTH or height < _MIN_HEIGHT
    fault = Fault("thumbnail-too-small", url, f"is {width}x{height} pixels") if small else None
    return Check(State.OK, fault, Video(thumbnail_width=width, thumbnail_height=height))


def _content_type(response: FetchResult) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def _whole_size(response: FetchResult) -> int | None:
    header = "content-range" if response.status == 206 else "content-length"
    size = re.fullmatch(r"(?:.*/)?([0-9]{1,18})", response.headers.get(header, "").strip())
    return int(size[1]) if size else None
