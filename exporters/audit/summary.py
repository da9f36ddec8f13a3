"""The audit's result in brief: the head of audit.json, and the report's first screen."""

from enum import StrEnum

from pipelines.model.record import Record
from pipelines.rules import Severity
from pipelines.rules.standing import Status
from pipelines.store.runs import Coverage


class Listing(StrEnum):
    """How the site's own sitemaps stand to a video of a page."""

    RIGHT = "right"
    DIFFERENT = "different"
    GONE = "gone"
    UNLISTED = "unlisted"
    # Not under this page, but under another that has it too.
    ELSEWHERE = "elsewhere"
    UNCHECKED = "unchecked"


class Group(Record):
    """The findings of one rule."""

    rule: str
    severity: Severity
    title: str
    fix: str
    findings: int
    videos: int
    # The first few pages or files concerned.
    urls: list[str]


class AuditSummary(Record):
    """A video counts once for each page on which it would be listed."""

    site: str
    audited_at: str
    files: list[str]
    counts: dict[Severity, int]
    ignored: int
    video_counts: dict[Status, int]
    # Indexable videos that have an error or a warning.
    at_risk: int
    # Indexable videos whose thumbnail, file or host was never asked.
    unverified: int
    reconciliation: dict[Listing, int]
    video_sitemaps: list[str]
    coverage: Coverage
    # Errors, and warnings as far as there is room, ranked by videos affected.
    fixes: list[Group]
    rules: list[Group]
    previous_audit: str | None
    fixed_count: int
    new_count: int
