"""A host's oEmbed answer: whether the video is still there, and what the host calls it."""

import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

import msgspec

from pipelines.checks.responses import describe, is_challenge, is_html
from pipelines.model.checks import Check, Reply, State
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


def read_oembed(url: str, reply: Reply) -> Check:
    # The endpoint can be anywhere, so the host is told by the video that it was asked about.
    video = parse_qs(urlsplit(url).query).get("url", [url])[0]
    if reply.status != 200 or is_challenge(reply):
        return _read_refusal(video, reply)
    if _YOUTUBE.match(video) and reply.body.strip() == b"Forbidden":
        return Check(State.BROKEN, Flaw.VIDEO_PRIVATE.of(video, "its host answers Forbidden"))
    answer = _json_object(reply.body)
    if answer.get("domain_status_code") == 403:
        return Check(State.BROKEN, Flaw.EMBEDDING_DISABLED.of(video, "not allowed on this domain"))
    if not answer.keys() & {"title", "html", "thumbnail_url", "type"}:
        return Check(State.UNKNOWN, Flaw.OEMBED_UNKNOWN.of(video, "its host's answer is no oEmbed"))
    values = _values(answer, reply.url)
    if _VIMEO.match(video) and not (values.title or values.thumbnail_loc):
        detail = "its host withholds its details, as it does behind a password"
        return Check(State.UNKNOWN, Flaw.VIDEO_RESTRICTED.of(video, detail))
    return Check(State.OK, values=values)


def _read_refusal(video: str, reply: Reply) -> Check:
    detail = f"its host {describe(reply)}"
    flaw = None
    if reply.status in GONE:
        flaw = Flaw.VIDEO_DELETED
        if _VIMEO.match(video):
            detail += ", as it also does for an unlisted video without its h= parameter"
    # The hosts refuse in plain text. A web page comes from a firewall or a proxy.
    elif not is_html(reply):
        refusals = next((known for host, known in _REFUSALS.items() if host.match(video)), {})
        flaw = refusals.get(reply.status)
    if flaw is None or is_challenge(reply):
        return Check(State.UNKNOWN, Flaw.OEMBED_UNKNOWN.of(video, detail))
    return Check(State.BROKEN, flaw.of(video, detail))


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig", "replace"), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _values(answer: dict[str, Any], base: str) -> Video:
    raw = {
        "name": answer.get("title"),
        "description": answer.get("description"),
        "duration": answer.get("duration"),
        "uploadDate": answer.get("upload_date"),
        "author": answer.get("author_name"),
        "thumbnail": {
            "url": answer.get("thumbnail_url"),
            "width": answer.get("thumbnail_width"),
            "height": answer.get("thumbnail_height"),
        },
    }
    fields = fields_of(raw, base)
    fields.values.thumbnail_loc = next(iter(fields.thumbnails), None)
    return fields.values
