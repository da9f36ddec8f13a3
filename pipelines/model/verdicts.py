"""What was decided about a page's videos."""

from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.record import Record
from pipelines.model.sighting import PageVideo
from pipelines.model.video import Entry, Video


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


class JudgedPage(Record):
    page: Page
    verdicts: list[Verdict]
    lastmod: str | None = None
    # What is wrong with the page's canonical, and its videos that are listed nowhere.
    faults: list[Fault] = []
    # The page's content is other pages' titles and teasers.
    is_list: bool = False

    def entry(self) -> Entry | None:
        videos = [verdict.video for verdict in self.verdicts if verdict.reason is None]
        return Entry(self.page.url, videos, self.lastmod) if videos else None
