"""schema.org VideoObjects: for one video, and as the file `video-markup.json`."""

import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from exporters.xmlio.xml_reading import SitemapError
from pipelines.model.sighting import MARK
from pipelines.model.video import FIELDS, Entry, Form, Video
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
            case _ if name == "uploader":
                value = {"name": value} | (
                    {"url": video.uploader_info} if video.uploader_info else {}
                )
        properties[key] = value
    return properties


def dated(entry: Entry) -> Entry:
    """Keep the videos that can have an `uploadDate`: their own, or else their page's."""
    videos = [
        msgspec.structs.replace(video, publication_date=date)
        for video in entry.videos
        if (date := video.publication_date or entry.published)
    ]
    return msgspec.structs.replace(entry, videos=videos)


def objects_of(entry: Entry, *, ascii_only: bool = False) -> list[str]:
    """Give each video's object as JSON, with the mark by which later crawls know it."""
    objects = (video_object(video) | MARK for video in entry.videos)
    return [json.dumps(each, ensure_ascii=ascii_only).translate(_SAFE_IN_HTML) for each in objects]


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
