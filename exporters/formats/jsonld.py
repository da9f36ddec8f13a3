"""schema.org VideoObjects: for one video, and as the file `video-markup.json`."""

import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from exporters.xmlio.xml_reading import SitemapError
from pipelines.model.sighting import MARK
from pipelines.model.video import FIELDS, Broadcast, Chapter, Entry, Form, Video
from pipelines.values.chapters import key_moments
from pipelines.values.dates import instant, with_time
from pipelines.values.video_object import fields_of

TAIL = "\n}\n"
SEPARATOR = ",\n"

# With these escaped, no title can close a script element, however a template prints it.
_SAFE_IN_HTML = {ord(sign): f"\\u{ord(sign):04x}" for sign in "<>&\u2028\u2029"}
# A page's markup keeps its bytes only while this order stays.
_FIRST = (
    "title", "description", "thumbnail_loc", "publication_date", "duration", "content_loc",
    "player_loc", "expiration_date", "family_friendly", "requires_subscription", "tag",
    "restriction",
)  # fmt: skip
_WRITTEN = {name: FIELDS[name] for name in (*_FIRST, *FIELDS) if FIELDS[name].in_markup}
_REGION_PROPERTIES = {"allow": "regionsAllowed", "deny": "ineligibleRegion"}


def video_object(video: Video) -> dict[str, Any]:
    """Say in schema.org's words what the sitemap says. A value that is not known is left out."""
    properties: dict[str, Any] = {"@context": "https://schema.org", "@type": "VideoObject"}
    for name, field in _WRITTEN.items():
        value, key = getattr(video, name), field.own_property
        if value is None or value == ():
            continue
        match field.form:
            case Form.DURATION:
                value = _iso_duration(value)
            case Form.TAGS:
                value = list(value)
            case Form.COUNTRIES:
                key, value = _REGION_PROPERTIES[value.relationship], value.values
            case Form.COUNT:
                value = {
                    "@type": "InteractionCounter",
                    "interactionType": {"@type": "WatchAction"},
                    "userInteractionCount": value,
                }
            case Form.CHAPTERS:
                value = list(map(_clip, key_moments(value, video.duration)))
            case Form.BROADCASTS:
                value = [_broadcast_event(each) for each in value if _is_whole(each)]
                value = value[0] if len(value) == 1 else value
            case _ if name == "uploader":
                value = {"@type": video.uploader_type or "Organization", "name": value}
                value |= {"url": video.uploader_info} if video.uploader_info else {}
        if key and value != []:
            properties[key] = value
    return properties


def _clip(chapter: Chapter) -> dict[str, Any]:
    clip = {"@type": "Clip", "name": chapter.title, "startOffset": chapter.start}
    return clip | ({"endOffset": chapter.end} if chapter.end else {}) | {"url": chapter.url}


def _is_whole(broadcast: Broadcast) -> bool:
    """Google wants a start, and an end that is not before it."""
    start, end = broadcast.start, broadcast.end
    return bool(start and end and not ("T" in end and instant(end) < instant(start)))


def _broadcast_event(broadcast: Broadcast) -> dict[str, Any]:
    dates = {"startDate": broadcast.start, "endDate": broadcast.end}
    return {"@type": "BroadcastEvent", "isLiveBroadcast": True, **dates}


def dated(entry: Entry) -> Entry:
    """Keep the videos that need a VideoObject and have a date for it, their own or their page's."""
    videos = [
        msgspec.structs.replace(video, publication_date=with_time(date, entry.timezone))
        for at, video in enumerate(entry.videos)
        if (date := video.publication_date or entry.published) and at not in entry.described
    ]
    return msgspec.structs.replace(entry, videos=videos, described=[])


def as_script(value: object, *, ascii_only: bool = False) -> str:
    """Give JSON that is safe inside a script element."""
    return json.dumps(value, ensure_ascii=ascii_only).translate(_SAFE_IN_HTML)


def objects_of(entry: Entry, *, ascii_only: bool = False) -> list[str]:
    """Give each video's object as JSON, with the mark by which later crawls know it."""
    return [as_script(video_object(video) | MARK, ascii_only=ascii_only) for video in entry.videos]


def head(site: str, title: str | None = None) -> str:
    return "{\n"


def render(entry: Entry) -> str:
    objects = ",\n  ".join(objects_of(entry))
    return f"{json.dumps(entry.loc)}: [\n  {objects}\n]"


def read(stream: IO[bytes]) -> Iterator[Entry]:
    """Read back a file that `render` wrote."""
    try:
        for loc, raw in msgspec.json.decode(stream.read(), type=dict[str, msgspec.Raw]).items():
            objects = msgspec.json.decode(raw, type=list[dict[str, Any]])
            yield Entry(loc, [_video_of(each, loc) for each in objects])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise SitemapError("it is not as vidmap writes it") from error


def _video_of(properties: dict[str, Any], loc: str) -> Video:
    fields = fields_of(properties, loc)
    video = fields.values
    video.thumbnail_loc = next(iter(fields.thumbnails), None)
    # These are valid already, and cleaning a text again could change it.
    exact = [properties.get(name) for name in ("name", "description", "contentUrl", "embedUrl")]
    texts = msgspec.convert(exact, list[str | None])
    video.title, video.description, video.content_loc, video.player_loc = texts
    return video


def _iso_duration(seconds: int) -> str:
    parts = ((seconds // 3600, "H"), (seconds // 60 % 60, "M"), (seconds % 60, "S"))
    return "PT" + "".join(f"{amount}{unit}" for amount, unit in parts if amount)
