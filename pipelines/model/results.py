"""What a run concluded about each video of each page, and how that differs from an earlier run."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from pipelines.model.fault import Fault, Reason
from pipelines.model.record import Record
from pipelines.model.sighting import Sighting
from pipelines.model.verdicts import JudgedPage, PageRole
from pipelines.model.video import Entry, Video


class Listing(Record):
    """One video on one page."""

    loc: str
    video: Video
    # The video's identities, the most stable first.
    keys: list[str] = []
    # None if it was read from a file, which does not tell.
    role: PageRole | None = None
    # The page is this video's watch page.
    watch_page: bool = False
    # The page's own dates.
    lastmod: str | None = None
    published: str | None = None

    @property
    def key(self) -> str:
        return self.keys[0] if self.keys else ""


class Result(Listing):
    """A row of the results table: a verdict, without the evidence that it rests on."""

    # Every reason that keeps it from being listed here, and the first one in a sentence.
    reasons: list[Reason] = []
    detail: str = ""
    # Everything that keeps it from being eligible, even if it is listed.
    obstacles: list[Fault] = []
    sources: dict[str, str] = {}
    provider: str | None = None
    # Only their syntax and place.
    sightings: list[Sighting] = []
    # It is an advert, a background or the like, and not one of the page's videos.
    ignored: bool = False
    page_title: str = ""

    @property
    def reason(self) -> Reason | None:
        return self.reasons[0] if self.reasons else None

    def listing(self, video: Video) -> Listing:
        """Give what a published file says, once its fields are final."""
        return Listing(
            self.loc, video, self.keys, self.role, self.watch_page, self.lastmod, self.published
        )


def results_of(judged: JudgedPage) -> Iterator[Result]:
    facts = judged.page.facts
    for verdict in judged.verdicts:
        video, seen = verdict.video, verdict.seen
        if not (video.content_loc or video.player_loc):
            # A dead URL still tells which video is meant.
            file, player = (each[0].url if each else None for each in (seen.files, seen.players))
            video = replace(video, content_loc=file, player_loc=player)
        yield Result(
            loc=judged.page.url,
            video=video,
            keys=seen.keys,
            role=judged.role,
            watch_page=not verdict.misplacements,
            lastmod=judged.lastmod,
            published=judged.date,
            reasons=verdict.reasons,
            detail=verdict.detail,
            obstacles=verdict.obstacles,
            sources=verdict.sources,
            provider=seen.provider,
            sightings=[Sighting(x.syntax, x.via, x.region, x.hidden) for x in seen.sightings],
            ignored=bool(seen.ignored),
            page_title=f"{facts.heading or ''} {facts.title or ''}",
        )


def entries_of(listings: Iterable[Listing]) -> Iterator[Entry]:
    """Gather listings that are sorted by page."""
    for loc, (first, *others) in groupby(listings, attrgetter("loc")):
        videos = [each.video for each in (first, *others)]
        yield Entry(loc, videos, first.lastmod, first.published)


L = TypeVar("L", bound=Listing)


class Change(NamedTuple, Generic[L]):
    """A listing in two snapshots. One that is added has no `old`; one that is gone has no `new`."""

    old: L | None
    new: L | None
