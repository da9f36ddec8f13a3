"""Read a host's oEmbed response: whether the video is still there, and its details."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

import msgspec

from pipelines.checks.responses import describe, is_challenge, is_html
from pipelines.model.checks import Check, State
from pipelines.model.fetch import FetchResult
from pipelines.model.flaws import Flaw
from pipelines.model.tasks import GONE
from pipelines.model.video import Video
from pipelines.values.fields import fields_of

_YOUTUBE = re.compile(r"https?://(?:[\w-]+\.)?(?:youtube(?:-nocookie)?\.com|youtu\.be)/")
_VIMEO = re.compile(r"https?://(?:[\w-]+\.)?vimeo\.com/")
# Only these hosts' refusals are known to be about the video, not about who is asking.
_REFUSALS = {
    _YOUTUBE: {400: Flaw.VIDEO_DELETED, 401: Flaw.EMBEDDING_DISABLED, 403: Flaw.VIDEO_PRIVATE},
    _VIMEO: {403: Flaw.EMBEDDING_DISABLED},
}


def read_oembed(url: str, response: FetchResult) -> Check:
    # The endpoint can be anywhere, so the host is told by the video that it was asked about.
    video = parse_qs(urlsplit(url).query).get("url", [url])[0]
    if response.status != 200 or is_challenge(response):
        return _read_refusal(video, response)
    if _YOUTUBE.match(video) and response.body.strip() == b"Forbidden":
        return Check(State.BROKEN, Flaw.VIDEO_PRIVATE.of(video, "its host answers Forbidden"))
    data = _json_object(response.body)
    if data.get("domain_status_code") == 403:
        return Check(State.BROKEN, Flaw.EMBEDDING_DISABLED.of(video, "not allowed on this domain"))
    if not data.keys() & {"title", "html", "thumbnail_url", "type"}:
        return Check(
            State.UNKNOWN, Flaw.OEMBED_UNKNOWN.of(video, "its host's response is not oEmbed")
        )
    values = _values(data, response.url)
    if _VIMEO.match(video) and not (values.title or values.thumbnail_loc):
        detail = "its host withholds its details, as it does behind a password"
        return Check(State.UNKNOWN, Flaw.VIDEO_RESTRICTED.of(video, detail))
    return Check(State.OK, values=values)


def _read_refusal(video: str, response: FetchResult) -> Check:
    detail = f"its host {describe(response)}"
    flaw = None
    if response.status in GONE:
        flaw = Flaw.VIDEO_DELETED
        if _VIMEO.match(video):
            detail += ", as it also does for an unlisted video without its h= parameter"
    # The hosts refuse in plain text. A web page comes from a firewall or a proxy.
    elif not is_html(response):
        refusals = next((known for host, known in _REFUSALS.items() if host.match(video)), {})
        flaw = refusals.get(response.status)
    if flaw is None or is_challenge(response):
        return Check(State.UNKNOWN, Flaw.OEMBED_UNKNOWN.of(video, detail))
    return Check(State.BROKEN, flaw.of(video, detail))


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig", "replace"), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _values(data: dict[str, Any], base: str) -> Video:
    raw = {
        "name": data.get("title"),
        "description": data.get("description"),
        "duration": data.get("duration"),
        "uploadDate": data.get("upload_date"),
        "author": data.get("author_name"),
        "thumbnail": {
            "url": data.get("thumbnail_url"),
            "width": data.get("thumbnail_width"),
            "height": data.get("thumbnail_height"),
        },
    }
    fields = fields_of(raw, base)
    fields.values.thumbnail_loc = next(iter(fields.thumbnails), None)
    return fields.values
