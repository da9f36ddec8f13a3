"""What a run concluded about each video of each page, and how that differs from an earlier run."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from pipelines.model.fault import Fault, Reason
from pipelines.model.record import Record
from pipelines.model.sighting import STRUCTURED_DATA, Sighting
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
    # The page has a sound VideoObject for it.
    is_described: bool = False
    # If vidmap writes the page, those of the site that show the video.
    shown_on: list[str] = []

    @property
    def key(self) -> str:
        return self.keys[0] if self.keys else ""


class WatchPageSource(Record):
    """What a watch page takes from a page that shows the video, beside the video's fields."""

    language: str | None
    captions: str | None = None
    # The robots directives that restrict it.
    directives: list[str] = []
    is_adult: bool = False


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
    # The page's, without its region.
    language: str = ""
    # Only with `--watch-pages`, and only if a page could be written for it.
    page_source: WatchPageSource | None = None

    @property
    def reason(self) -> Reason | None:
        return self.reasons[0] if self.reasons else None

    def listing(self, video: Video) -> Listing:
        """Give what a published file says, once its fields are final."""
        values = {name: getattr(self, name) for name in Listing.__struct_fields__}
        values["video"] = video
        return Listing(**values)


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
            is_described=any(map(_is_sound_markup, seen.sightings)),
            reasons=verdict.reasons,
            detail=verdict.detail,
            obstacles=verdict.obstacles,
            sources=verdict.sources,
            provider=seen.provider,
            sightings=[Sighting(x.syntax, x.via, x.region, x.hidden) for x in seen.sightings],
            ignored=bool(seen.ignored),
            language=facts.main_language,
            page_title=f"{facts.heading or ''} {facts.title or ''}",
        )


def _is_sound_markup(sighting: Sighting) -> bool:
    fields = sighting.fields
    is_complete = (
        fields.values.title and fields.thumbnails and "T" in (fields.values.publication_date or "")
    )
    return sighting.syntax in STRUCTURED_DATA and bool(is_complete) and not fields.rejected


def entries_of(listings: Iterable[Listing], timezone: str | None = None) -> Iterator[Entry]:
    """Gather listings that are sorted by page."""
    for loc, group in groupby(listings, attrgetter("loc")):
        of_page = list(group)
        entry = Entry(
            loc, [each.video for each in of_page], of_page[0].lastmod, of_page[0].published
        )
        entry.described = [at for at, each in enumerate(of_page) if each.is_described]
        entry.timezone = timezone
        yield entry


L = TypeVar("L", bound=Listing)


class Change(NamedTuple, Generic[L]):
    """A listing in two snapshots. One that is added has no `old`; one that is gone has no `new`."""

    old: L | None
    new: L | None
