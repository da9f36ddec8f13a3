"""Store published entries as pages, so that a lost state file or a bad night loses no video."""

from collections.abc import Iterable

from msgspec.structs import replace

from pipelines.model.answers import Check, State
from pipelines.model.page import Page, PageFacts
from pipelines.model.sighting import Fields, PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import Entry, Video, VideoUrl
from pipelines.store import Store
from pipelines.urls.identity import keys_of, locate
from pipelines.urls.providers import Providers

_LENDER = "stand-ins-from"
_STAND_INS = "SELECT id FROM sightings CROSS JOIN pages USING (id) WHERE outcome IS NULL"


class StandIns:
    """Placeholder pages made from one published file. Only runs to that file may publish them."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def adopt(self, entries: Iterable[Entry], providers: Providers, asks_hosts: bool) -> None:
        """Let each entry stand in for its page until a visit gives a definite answer."""
        store = self._store
        for entry in entries:
            known = store.pages.get(entry.loc)
            if not (known and known.videos):
                videos = [_as_seen(video, providers) for video in entry.videos]
                facts = PageFacts(lastmod=entry.lastmod)
                store.pages.put(Page(entry.loc, facts=facts, videos=videos))
                store.tasks.hurry([entry.loc])
            for video in entry.videos if asks_hosts else ():
                _keep_thumbnail(video, store, providers)

    @property
    def lender(self) -> str | None:
        """The id of the file's record."""
        return self._store.recall(_LENDER, str)

    def withdraw(self, lender: str) -> None:
        """Remove any other file's stand-ins, to make way for this one's."""
        if self.lender != lender:
            self._store.db.execute(f"DELETE FROM sightings WHERE id IN ({_STAND_INS})")
            self._store.remember(_LENDER, lender)

    def is_unanswered(self, url: str) -> bool:
        """Tell whether a page is known, and no visit to it has had a definite answer."""
        page = self._store.pages.get(url)
        return page is not None and page.outcome is None


def _keep_thumbnail(video: Video, store: Store, providers: Providers) -> None:
    """Keep a thumbnail that may have come from the video's host, in case that is silent today."""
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
