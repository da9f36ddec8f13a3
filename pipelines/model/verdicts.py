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


class JudgedPage(Record):
    page: Page
    verdicts: list[Verdict]
    lastmod: str | None = None
    # What is wrong with the page's canonical.
    faults: list[Fault] = []

    def entry(self) -> Entry | None:
        videos = [verdict.video for verdict in self.verdicts if verdict.reason is None]
        return Entry(self.page.url, videos, self.lastmod) if videos else None
