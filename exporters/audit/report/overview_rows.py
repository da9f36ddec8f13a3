"""What the overview knows of one site, and how urgently that site needs attention."""

from datetime import datetime, timedelta
from enum import IntEnum
from typing import Self

from exporters.audit.audit_json import AuditSummary
from exporters.audit.sentences import extent
from pipelines.model.record import Record
from pipelines.rules import Severity

# A weekly audit may run a day late.
_FRESH_FOR = timedelta(days=8)


class Need(IntEnum):
    """Most urgent first."""

    FAILED = 0
    LOST = 1
    NEW_PROBLEMS = 2
    STALE = 3
    NOT_AUDITED = 4
    TO_FIX = 5
    NO_VIDEOS = 6
    UNCHECKED = 7
    NONE = 8


class TrendPoint(Record):
    at: str
    found: int
    eligible: int


class LastAudit(Record):
    at: str
    found: int
    eligible: int
    # Oldest first. It ends with this audit.
    trend: list[TrendPoint]
    is_compared: bool
    lost: int
    added: int
    new_problems: int
    errors: int
    first_fix: str | None
    first_fix_extent: str | None
    caveats: list[str]

    @classmethod
    def of(cls, summary: AuditSummary, trend: list[TrendPoint]) -> Self:
        fix = next(iter(summary.fixes), None)
        return cls(
            at=summary.audited_at,
            found=summary.funnel.found,
            eligible=summary.funnel.eligible,
            trend=trend,
            is_compared=bool(summary.previous_audit),
            lost=summary.lost_count,
            added=summary.added_count,
            new_problems=summary.new_count,
            errors=summary.counts.get(Severity.ERROR, 0),
            first_fix=fix.title if fix else None,
            first_fix_extent=extent(fix) if fix else None,
            caveats=summary.caveats,
        )


class SiteRow(Record):
    target: str
    # The last audit that finished.
    audit: LastAudit | None = None
    # Why the last run did not finish, and when.
    failure: str | None = None
    failed_at: str | None = None

    def need(self, now: datetime) -> Need:
        if self.failure:
            return Need.FAILED
        if not (audit := self.audit):
            return Need.NOT_AUDITED
        signs = {
            # What an old audit lost is no longer news.
            Need.STALE: now - datetime.fromisoformat(audit.at) > _FRESH_FOR,
            Need.LOST: audit.lost,
            Need.NEW_PROBLEMS: audit.new_problems,
            Need.TO_FIX: audit.errors or audit.eligible < audit.found,
            Need.NO_VIDEOS: not audit.found,
            Need.UNCHECKED: audit.caveats,
        }
        return next((need for need, applies in signs.items() if applies), Need.NONE)

    def urgency(self, now: datetime) -> tuple[int, ...]:
        """A key that sorts by need, and then by the videos at stake."""
        audit = self.audit
        stake = (-audit.lost, audit.eligible - audit.found, -audit.errors) if audit else (0, 0, 0)
        return self.need(now), *stake
