"""What was decided about a page and its videos, and the status that a report gives each."""

from enum import StrEnum

from pipelines.model.fault import Fault, Reason
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.page import Page, PageFacts
from pipelines.model.record import Record
from pipelines.model.sighting import PageVideo
from pipelines.model.video import Entry, Video

ON_PURPOSE = {
    *(Reason.DECORATION, Reason.ADVERT, Reason.PLAYLIST, Reason.TEASER, Reason.NO_URL),
    *(Reason.LOCKED, Reason.FRAMED, Reason.HAS_WATCH_PAGE),
    *(Reason.FURNITURE, Reason.LISTING_PAGE, Reason.NOT_CANONICAL, Reason.EXCLUDED),
}
INCOMPLETE = {Reason.MISSING_TITLE, Reason.MISSING_THUMBNAIL}


class PageRole(StrEnum):
    HOME = "home"
    # Its content is other pages' titles and teasers.
    LIST = "list"
    # It stands for another page: as its revision, its print view, or by its canonical.
    COPY = "copy"
    WATCH_PAGE = "watch-page"
    ARTICLE = "article"
    OTHER_SUBJECT = "other-subject"


class Verdict(Record):
    seen: PageVideo
    # Complete if `reason` is None.
    video: Video
    # For each field that has a value, where it came from.
    sources: dict[str, str] = {}
    # Why it is not listed on this page, and the particulars in a sentence.
    reason: Reason | None = None
    detail: str = ""
    # Candidates that gave way, checks that ended unknown, and doubts about what is listed.
    faults: list[Fault] = []
    # The page is about this video.
    is_subject: bool = False
    # The fields that hold a last resort: the site's boilerplate, or the title as description.
    fallbacks: list[str] = []
    # The candidates for its thumbnail that came from its host, and not from the site.
    host_thumbnails: list[str] = []
    # Every reason that keeps it from being listed here. `reason` is the first.
    reasons: list[Reason] = []
    # Why this page is not its watch page, and why Google does not get to see its player.
    misplacements: list[Fault] = []
    player_faults: list[Fault] = []
    # Why Google indexes another URL in place of this page.
    page_faults: list[Fault] = []
    # No override keeps `--watch-pages` from writing it a page.
    may_get_page: bool = True
    # Where a browser found its player, on this page or on one that stands for it.
    player: MeasuredPlayer | None = None

    @property
    def obstacles(self) -> list[Fault]:
        """Everything that keeps it from being eligible, even if it is listed."""
        return self.misplacements + self.player_faults + self.page_faults


class JudgedPage(Record):
    page: Page
    verdicts: list[Verdict]
    lastmod: str | None = None
    # What is wrong with the page's canonical, and its videos that are listed nowhere.
    faults: list[Fault] = []
    # When it was published or, failing that, when the page, a sitemap or a feed dates it.
    date: str | None = None
    role: PageRole = PageRole.ARTICLE
    # The verdict on its most prominent video.
    main: Verdict | None = None

    @property
    def is_watch_page(self) -> bool:
        """Whether its main purpose is to show its main video. That can be true of a copy too."""
        return self.main is not None and not self.main.misplacements

    def entry(self) -> Entry | None:
        videos = [verdict.video for verdict in self.verdicts if verdict.reason is None]
        return Entry(self.page.url, videos, self.lastmod) if videos else None


class Status(StrEnum):
    INDEXABLE = "indexable"
    HELD_BACK = "held-back"
    UNCHECKED = "unchecked"
    # It is left out on purpose, so nothing about it is a fault.
    LEFT_OUT = "left-out"


def status_of(verdict: Verdict) -> Status:
    if verdict.reason is None:
        return Status.INDEXABLE
    if verdict.reason in ON_PURPOSE:
        return Status.HELD_BACK if _is_given_away(verdict) else Status.LEFT_OUT
    if verdict.reason is Reason.PAGE_UNKNOWN:
        return Status.UNCHECKED
    if verdict.reason in INCOMPLETE and host_is_silent(verdict):
        return Status.UNCHECKED
    return Status.HELD_BACK


def _is_given_away(verdict: Verdict) -> bool:
    """Whether all that is against the page is a canonical on another site."""
    is_elsewhere = any(fault.rule == "canonical-elsewhere" for fault in verdict.faults)
    return is_elsewhere and ON_PURPOSE.intersection(verdict.reasons) == {Reason.NOT_CANONICAL}


def is_stand_in(verdict: Verdict, field: str) -> bool:
    """Whether the field has the page's value only because the video's host did not answer."""
    return verdict.sources.get(field) == "page" and host_is_silent(verdict)


def host_is_silent(verdict: Verdict) -> bool:
    return bool(verdict.seen.oembed) and "oembed" not in verdict.sources.values()


def may_hide_videos(facts: PageFacts) -> bool:
    """Whether a video that was not found on the page could be there all the same."""
    return facts.script_built or facts.unresolved_player or facts.truncated


def key_of(verdict: Verdict) -> str:
    return next(iter(verdict.seen.keys), "")


def name_of(video: Video) -> str:
    """Name a video for a message, by its title and URL."""
    url = video.content_loc or video.player_loc
    if video.title and url:
        return f'"{video.title}" ({url})'
    return url or f'"{video.title or "untitled"}"'
