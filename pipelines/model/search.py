"""What Google Search Console reports about a page. None of it says that a video is indexed."""

from pipelines.model.record import Record


class VideoTraffic(Record):
    """A page's clicks and impressions in video search."""

    clicks: int = 0
    impressions: int = 0


class UrlInspection(Record):
    # PASS if the page is indexed, NEUTRAL if it is excluded, and FAIL if it has an error.
    verdict: str = ""
    # The page's status in Google's words, such as "Crawled - currently not indexed".
    coverage: str = ""
    google_canonical: str | None = None
    last_crawl: str | None = None
    # What Google found wrong with the page's VideoObjects.
    video_issues: list[str] = []
    # In seconds since 1970.
    inspected_at: int = 0

    @property
    def page_is_indexed(self) -> bool | None:
        return {"PASS": True, "PARTIAL": True, "NEUTRAL": False, "FAIL": False}.get(self.verdict)
