"""Give a page the videos that it shows through an iframe of its own site."""

from collections.abc import Callable, Iterator

from msgspec.json import encode
from msgspec.structs import replace

from pipelines.grouping.merge import merge
from pipelines.model.fault import Reason
from pipelines.model.page import Page
from pipelines.model.sighting import Hidden, PageVideo, Region, Sighting, Syntax
from pipelines.urls.providers import Providers
from pipelines.values.video_object import fields_of

# Gives the stored page that a URL leads to.
PageAt = Callable[[str], Page | None]

_MAX_NESTING = 2
_MAX_VIDEOS = 1_000
_DETAILS = {
    "name": "title",
    "description": "description",
    "duration": "duration",
    "uploadDate": "publication_date",
}


def with_framed_videos(page: Page, page_at: PageAt, providers: Providers) -> Page | None:
    """The page with its iframes' videos as they are now. None if it has those already.

    The first call moves the iframes' own sightings to `facts.iframes`, where later calls find them.
    """
    sightings = [one for video in page.videos for one in video.sightings]
    iframes = iframes_of(page)
    shown = [one for iframe in iframes for one in _sightings(iframe, page.url, page_at)]
    shown = shown[:_MAX_VIDEOS]
    before = [one for one in sightings if one.framed]
    if page.facts.iframes and sorted(map(encode, shown)) == sorted(map(encode, before)):
        return None
    own = [one for one in sightings if not one.framed]
    facts = replace(page.facts, iframes=iframes)
    return replace(page, facts=facts, videos=merge(own + shown, facts, page.url, providers))


def iframes_of(page: Page) -> list[Sighting]:
    """The sightings of the iframes in which a page shows other pages of its site."""
    return page.facts.iframes or [
        one for video in page.videos for one in video.sightings if one.framed
    ]


def _sightings(iframe: Sighting, page_url: str, page_at: PageAt) -> list[Sighting]:
    """A sighting in the iframe's place for each video that it shows."""
    videos = list(_videos_in(iframe, page_at, {page_url}))
    if not videos:
        # An iframe that looks like a player is one, even if its page does not name the video.
        return [] if iframe.ignored else [iframe]
    return [_in_place_of(iframe, video, page_url, is_alone=len(videos) == 1) for video in videos]


def _videos_in(iframe: Sighting, page_at: PageAt, around: set[str]) -> Iterator[PageVideo]:
    """The videos in an iframe's page and in that page's iframes. `around` has the outer pages."""
    page = page_at(iframe.framed or "")
    if page is None or page.url in around:
        return
    for video in page.videos:
        is_content = any(not x.framed and x.region != Region.FURNITURE for x in video.sightings)
        if is_content and video.ignored in (None, Reason.FRAMED):
            yield video
    for inner in iframes_of(page) if len(around) < _MAX_NESTING else ():
        yield from _videos_in(inner, page_at, around | {page.url})


def _in_place_of(iframe: Sighting, video: PageVideo, page_url: str, is_alone: bool) -> Sighting:
    """Describe a framed video. An iframe that holds only this one lends it its label and card."""
    is_player = is_alone and not iframe.ignored
    thumbnails = [url for one in video.sightings for url in one.fields.thumbnails]
    raw: dict[str, object] = {
        "contentUrl": [one.url for one in video.files],
        "embedUrl": [one.url for one in video.players] + (iframe.raw["embedUrl"] * is_player),
        "thumbnailUrl": thumbnails,
    }
    for name, field in _DETAILS.items():
        values = (getattr(one.fields.values, field) for one in video.sightings)
        raw[name] = next(filter(None, values), None)
    raw = (iframe.raw if is_alone else {}) | {name: value for name, value in raw.items() if value}
    if is_alone and "name" in iframe.raw:
        raw["name"] = iframe.raw["name"]
    if not is_player and not video.players:
        raw.pop("embedUrl", None)
    inner = next((one for one in video.sightings if one.syntax == Syntax.ELEMENT), None)
    return replace(
        iframe,
        ignored=None,
        hidden=iframe.hidden or (inner.hidden if inner else Hidden.SCRIPTED),
        raw=raw,
        fields=fields_of(raw, page_url),
        card=iframe.card if is_alone or not inner else inner.card,
    )
