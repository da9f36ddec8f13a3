"""The audit's result, as the types of audit.json."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Self

from pipelines.model.fault import Reason
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.record import Record
from pipelines.model.verdicts import Status
from pipelines.model.video import Video
from pipelines.rules import Finding, Severity
from pipelines.store.runs import Coverage


class ListingStatus(StrEnum):
    """What the site's own sitemaps say about a video of a page."""

    RIGHT = "right"
    DIFFERENT = "different"
    GONE = "gone"
    UNLISTED = "unlisted"
    # Not under this page, but under another that has it too.
    ELSEWHERE = "elsewhere"
    UNCHECKED = "unchecked"


class Standing(StrEnum):
    """How far along the funnel a video gets, worst first."""

    ABSENT = "absent"
    FOUND = "found"
    LISTED = "listed"
    WATCH_PAGE = "watch_page"
    ELIGIBLE = "eligible"


STANDINGS = list(Standing)


class AuditFinding(Finding):
    # The last audit did not have it, and it raises the alarm of `--fail-on new`.
    new: bool = False
    # The last audit could not have found it, so it may be old.
    first_seen: bool = False


class Funnel(Record):
    """Each step counts those videos of the step before that pass one more test."""

    found: int
    # Indexable, so that a sitemap can list them.
    listed: int
    watch_page: int
    eligible: int

    @classmethod
    def of(cls, steps: Mapping[int, int]) -> Self:
        """Make it from the number of videos that stop at each step, from 1 to 4."""
        return cls(*(sum(n for step, n in steps.items() if step >= at) for at in range(1, 5)))


class PatternObstacle(Record):
    """The listed videos of one URL pattern that the same thing keeps from being eligible."""

    pattern: str
    obstacle: str
    title: str
    fix: str
    videos: int
    example: str


class RuleSummary(Record):
    """The findings of one rule."""

    rule: str
    severity: Severity
    title: str
    fix: str
    findings: int
    videos: int
    # The videos that this fix alone makes eligible.
    gained: int
    # The videos that need this fix and others too, and the rules of those others.
    needing_more: int
    also_needed: list[str]
    # The first few pages or files concerned.
    urls: list[str]


class Totals(Record):
    """The figures that the next audit is compared with."""

    funnel: Funnel
    counts: dict[Severity, int]


class VideoChange(Record):
    """A video whose standing is not what it was in the last audit."""

    loc: str
    video: str
    title: str | None
    why: str
    was: Standing
    now: Standing
    # For a lost video: what is wrong, and what to do.
    rule: str | None = None
    severity: Severity | None = None
    fix: str | None = None
    clicks: int | None = None


class ClickedPage(Record):
    """A page that Google shows in video search, and on which no video was found."""

    loc: str
    clicks: int
    impressions: int
    why: str


class MeasuredPages(Record):
    """Pages that share a template, and the players that were measured to stand for them all."""

    pattern: str
    pages: int
    players: list[MeasuredPlayer]
    verdict: str


class SearchConsoleSummary(Record):
    """What Google reports. A figure is None where Google was not asked, or did not answer."""

    property: str | None
    # The days that clicks and impressions cover.
    start: str | None
    end: str | None
    clicks: int | None
    impressions: int | None
    inspected: int
    # Pages that the quota leaves for later audits.
    not_inspected: int
    # Rows in the download of the Video indexing report.
    reported: int | None
    disagreements: int
    # Eligible videos that Google has not indexed, or whose page it has not.
    not_indexed: int
    # The clicks of pages that are broken, or on which no video was found.
    clicks_at_risk: int
    problems: list[str]


class AuditSummary(Record):
    """A video counts once in each language, by its best page."""

    site: str
    audited_at: str
    files: list[str]
    eligible: int
    funnel: Funnel
    obstacles: list[PatternObstacle]
    previous_audit: str | None
    previous_totals: Totals | None
    # In a sentence, what it is compared with, or why it is not.
    comparison: str
    added_count: int
    lost_count: int
    other_change_count: int
    fixed_count: int
    new_count: int
    first_seen_count: int
    counts: dict[Severity, int]
    ignored: int
    video_counts: dict[Status, int]
    # Indexable videos that have an error or a warning.
    at_risk: int
    # Indexable videos whose thumbnail, file or host was never asked.
    unverified: int
    # In sentences, what was not checked and so may make the funnel wrong.
    caveats: list[str]
    # The hosts that hreflang names, which were not audited.
    language_hosts: list[str]
    reconciliation: dict[ListingStatus, int]
    video_sitemaps: list[str]
    coverage: Coverage
    fixes: list[RuleSummary]
    rules: list[RuleSummary]
    templates: list[MeasuredPages]
    search_console: SearchConsoleSummary | None


class AuditedVideo(Video, kw_only=True):
    """One video of one page: the sitemap's tags, and what the audit makes of it."""

    loc: str
    # Its identity, and any others.
    video: str
    aliases: list[str] = []
    language: str | None = None
    # This is the video's best page, and the one that the funnel counts.
    best: bool
    status: Status
    watch_page: bool
    eligible: bool
    listing: ListingStatus | None = None
    sources: dict[str, str]
    found_in: list[str]
    # Why `crawl` would not list it.
    reason: Reason | None = None
    detail: str = ""
    # The first thing that would keep it from being eligible even if it were listed.
    obstacle: str | None = None
    obstacle_detail: str = ""
    # The rules of everything that keeps it from being listed or eligible.
    obstacles: list[str] = []
    # The checks that were not sent, and what the page has that a later audit could miss.
    unverified: str = ""
    parts: str = ""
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
    added: list[VideoChange]
    lost: list[VideoChange]
    other_changes: list[VideoChange]
    clicked_pages: list[ClickedPage]
    findings: list[AuditFinding]
    fixed: list[AuditFinding]
    videos: list[AuditedVideo]
