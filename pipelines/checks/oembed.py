"""Read a host's oEmbed response: whether the video is still there, and its details."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from pipelines.checks.responses import describe, is_challenge, is_html, json_object
from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId
from pipelines.model.tasks import GONE
from pipelines.model.video import Video
from pipelines.urls import absolute
from pipelines.urls.providers import Providers
from pipelines.values.video_object import fields_of

_BUILT_IN = Providers()


def read_oembed(url: str, response: FetchResult) -> Check:
    # The endpoint can be anywhere, so the provider is told by the URL of the video.
    video = parse_qs(urlsplit(url).query).get("url", [url])[0]
    found = _BUILT_IN.match(absolute(video) or url)
    refusals = found.provider.refusals if found else {}
    hides = bool(found and found.provider.hides_protected)
    if response.status in GONE and not is_challenge(response):
        hint = ", as it also does for an unlisted video without its h= parameter" if hides else ""
        detail = f"its host {describe(response)}{hint}"
        return Check(State.BROKEN, Fault("video-deleted", video, detail))
    if response.status != 200 or is_challenge(response):
        return _read_refusal(video, response, refusals.get(response.status))
    # YouTube sometimes sends its refusal with the status 200.
    if response.body.strip() == b"Forbidden" and 403 in refusals:
        return Check(State.BROKEN, Fault(refusals[403], video, "its host answers Forbidden"))
    data = json_object(response.body)
    if data.get("domain_status_code") == 403:
        return Check(State.BROKEN, Fault("embedding-disabled", video, "not allowed on this domain"))
    if not data.keys() & {"title", "html", "thumbnail_url", "type"}:
        return Check(
            State.UNKNOWN, Fault("oembed-unknown", video, "its host's response is not oEmbed")
        )
    values = _values(data, response.url)
    if hides and not (values.title or values.thumbnail_loc):
        detail = "its host withholds its details, as it does behind a password"
        return Check(State.UNKNOWN, Fault("video-restricted", video, detail))
    return Check(State.OK, values=values)


def _read_refusal(video: str, response: FetchResult, meaning: RuleId | None) -> Check:
    detail = f"its host {describe(response)}"
    # The hosts refuse in plain text. A web page comes from a firewall or a proxy.
    if not meaning or is_html(response) or is_challenge(response):
        return Check(State.UNKNOWN, Fault("oembed-unknown", video, detail))
    return Check(State.BROKEN, Fault(meaning, video, detail))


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
