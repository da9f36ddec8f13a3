"""Published entries as observations, so that a lost state file or a bad night loses no video."""

from collections.abc import Iterable

from msgspec.structs import replace

from pipelines.model.checks import Check, State
from pipelines.model.page import Page, PageFacts
from pipelines.model.sighting import Fields, PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import Entry, Video
from pipelines.model.video_url import VideoUrl
from pipelines.store import Store
from pipelines.urls.identity import keys_of, locate
from pipelines.urls.providers import Providers


def adopt(
    entries: Iterable[Entry], store: Store, providers: Providers, asks_hosts: bool = False
) -> None:
    """Each entry stands in for its page until a visit gives a definite answer."""
    for entry in entries:
        known = store.pages.get(entry.loc)
        if not (known and known.videos):
            videos = [_as_seen(video, providers) for video in entry.videos]
            facts = PageFacts(lastmod=entry.lastmod)
            store.pages.put(Page(entry.loc, facts=facts, videos=videos))
        for video in entry.videos if asks_hosts else ():
            _keep_thumbnail(video, store, providers)


def _keep_thumbnail(video: Video, store: Store, providers: Providers) -> None:
    """It may have come from the video's host, which may not answer today."""
    lookup = video.player_loc and locate(video.player_loc, providers).oembed
    if lookup and not store.checks.get(Kind.OEMBED, lookup):
        answer = Video(thumbnail_loc=video.thumbnail_loc)
        store.checks.put(Kind.OEMBED, lookup, Check(State.OK, values=answer))


def _as_seen(video: Video, providers: Providers) -> PageVideo:
    fields = Fields(
        values=replace(video, thumbnail_loc=None, content_loc=None, player_loc=None),
        thumbnails=[video.thumbnail_loc] if video.thumbnail_loc else [],
    )
    sighting = Sighting(Syntax.PUBLISHED, region=Region.MAIN, fields=fields)
    files, players = (
        [VideoUrl(url, Syntax.PUBLISHED)] if url else []
        for url in (video.content_loc, video.player_loc)
    )
    return PageVideo(keys_of(video, providers), [sighting], files, players)
