"""All of audit.json, as types."""

from typing import Any

from exporters.audit.summary import AuditFinding, AuditSummary, ListingStatus, LostVideo
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.reasons import Reason
from pipelines.model.standing import Status
from pipelines.model.video import Video


class AuditedVideo(Video, kw_only=True):
    """One video of one page: the sitemap's tags, and what the audit makes of it."""

    loc: str
    # Its identity.
    video: str
    status: Status
    watch_page: bool
    eligible: bool
    listing: ListingStatus | None = None
    sources: dict[str, str]
    found_in: list[str]
    # Why `crawl` would not list it.
    reason: Reason | None = None
    detail: str = ""
    # What would keep it from being eligible even if it were listed.
    obstacle: str | None = None
    obstacle_detail: str = ""
    player: MeasuredPlayer | None = None
    # The VideoObject to paste, and the required properties that it lacks.
    markup: dict[str, Any] | None = None
    markup_lacks: list[str] = []
    # From Search Console's API. These are the page's, and do not tell if the video is indexed.
    clicks: int | None = None
    impressions: int | None = None
    page_indexed: bool | None = None
    page_coverage: str | None = None
    google_canonical: str | None = None
    page_last_crawled: str | None = None
    rich_result_issues: list[str] = []
    # From the download of the Video indexing report.
    in_indexing_report: bool = False
    video_indexed: bool | None = None
    indexing_reason: str | None = None
    video_last_crawled: str | None = None
    # The rule that reports how Google and vidmap disagree about it.
    disagreement: str | None = None


class AuditResult(AuditSummary):
    lost: list[LostVideo]
    findings: list[AuditFinding]
    fixed: list[AuditFinding]
    videos: list[AuditedVideo]
