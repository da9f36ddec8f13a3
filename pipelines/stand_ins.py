"""Published entries as observations, so that a lost state file loses no video."""

from collections.abc import Iterable

from msgspec.structs import replace

from pipelines.identity import keys_of
from pipelines.model import Entry, Video
from pipelines.observations import (
    Candidate,
    Page,
    PageFacts,
    PageVideo,
    Region,
    Sighting,
    Syntax,
)
from pipelines.providers import Providers
from pipelines.store import Store


def adopt(entries: Iterable[Entry], store: Store, providers: Providers) -> None:
    """Each entry stands in for its page until a visit gives a definite answer."""
    for entry in entries:
        known = store.pages.get(entry.loc)
        if not (known and (known.outcome or known.videos)):
            videos = [_as_seen(video, providers) for video in entry.videos]
            facts = PageFacts(lastmod=entry.lastmod)
            store.pages.put(Page(entry.loc, facts=facts, videos=videos))


def _as_seen(video: Video, providers: Providers) -> PageVideo:
    sighting = Sighting(
        Syntax.PUBLISHED,
        region=Region.MAIN,
        values=replace(video, thumbnail_loc=None, content_loc=None, player_loc=None),
        thumbnails=[video.thumbnail_loc] if video.thumbnail_loc else [],
    )
    files, players = (
        [Candidate(url, Syntax.PUBLISHED)] if url else []
        for url in (video.content_loc, video.player_loc)
    )
    return PageVideo(keys_of(video, providers), [sighting], files, players)
