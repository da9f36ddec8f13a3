"""What was decided about a page's videos."""

from enum import StrEnum

from pipelines.model.fault import Fault
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.record import Record
from pipelines.model.sighting import PageVideo
from pipelines.model.video import Entry, Video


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
    # Where a browser found its player, on this page or on one that stands for it.
    player: MeasuredPlayer | None = None

    @property
    def obstacles(self) -> list[Fault]:
        """Everything that keeps it from being eligible, even if it is listed."""
        return self.misplacements + self.player_faults


class JudgedPage(Record):
    page: Page
    verdicts: list[Verdict]
    lastmod: str | None = None
    # What is wrong with the page's canonical, and its videos that are listed nowhere.
    faults: list[Fault] = []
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
