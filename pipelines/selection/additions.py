"""Add the videos that overrides put on pages where vidmap did not find them."""

import heapq
from collections.abc import Iterator

from msgspec.structs import replace

from pipelines.model.page import Outcome, Page
from pipelines.model.sighting import PageVideo, Region, Sighting, Syntax
from pipelines.model.video_url import UrlKind, VideoUrl
from pipelines.overrides import Index
from pipelines.store import Store


def pages_to_judge(store: Store, overrides: Index) -> Iterator[Page]:
    """Pages that have videos or are given some, sorted by URL."""
    named = store.pages.at(sorted(overrides.pages_with_additions))
    bare = [page for page in named if page.outcome is Outcome.OK and not page.videos]
    return heapq.merge(store.pages.with_videos(), bare, key=lambda page: page.url)


def with_additions(page: Page, overrides: Index) -> Page:
    for place in overrides.pages_with_additions.get(page.url, ()):
        if not any(place.key in seen.keys for seen in page.videos):
            page = replace(page, videos=[*page.videos, _video_at(place)])
    return page


def _video_at(place: VideoUrl) -> PageVideo:
    sighting = Sighting(Syntax.ELEMENT, via="override", region=Region.MAIN)
    seen = PageVideo(
        [place.key], [sighting], derived_thumbnail=place.thumbnail, oembed=place.oembed
    )
    seen.provider = place.provider
    candidates = seen.files if place.kind is UrlKind.FILE else seen.players
    candidates.append(VideoUrl(place.url, sighting.syntax, place.signed))
    return seen
