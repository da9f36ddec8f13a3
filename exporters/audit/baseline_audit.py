"""Read an earlier audit.json as the history to compare with."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from exporters.audit.audit_json import Funnel, Totals
from exporters.audit.changes import LastAudit
from exporters.audit.standings import TrackedVideo
from pipelines.errors import UsageError
from pipelines.model.record import Record
from pipelines.model.verdicts import Status
from pipelines.model.video import Video
from pipelines.rules import RULES, Finding, Severity
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Coverage
from pipelines.urls import without_scheme


class _Site(Record):
    site: str


class _Row(Record):
    """The part of a row of `videos` that is compared."""

    loc: str
    video: str
    status: Status
    watch_page: bool = False
    eligible: bool = False
    aliases: list[str] = []
    language: str = ""
    # Absent from the audits of version 2.0, which also gave no language.
    best: bool | None = None
    title: str | None = None
    thumbnail_loc: str | None = None
    listing: str = ""
    unverified: str = ""
    parts: str = ""


class _Document(Record):
    audited_at: str
    counts: dict[Severity, int]
    funnel: Funnel
    coverage: Coverage
    findings: list[dict[str, Any]]
    videos: list[_Row]


class BaselineAudit:
    """Reads the file at once, so that a bad one costs no crawl."""

    def __init__(self, path: Path, out: Path) -> None:
        self._path = path / "audit.json" if path.is_dir() else path
        if self._path.resolve() == (out / "audit.json").resolve():
            raise UsageError(
                f"The audit would overwrite its baseline, {self._path}. Give another -o."
            )
        try:
            # A shell on Windows saves the output of `--json` as UTF-16.
            content = self._path.read_bytes()
            self._text = content.decode(json.detect_encoding(content))
            self._site = decode(self._text, _Site).site
            document = decode(self._text, _Document)
            datetime.fromisoformat(document.audited_at)
            _findings(document)
        except OSError as error:
            raise UsageError(f"Cannot read the baseline {self._path}: {error.strerror}.") from None
        except ValueError as error:
            raise UsageError(
                f"The baseline {self._path} is not the audit.json of an audit ({error})."
            ) from None

    def as_history(self, store: Store, site: str) -> Reported:
        """Put it into an empty store, with its URLs moved to `site`, as a preview's must be."""
        old, new = (re.escape(without_scheme(self._site)), without_scheme(site))
        text = self._text.replace(self._site, site) if self._site != site else self._text
        if self._site != site:
            text = re.sub(f'(?<="){old}', new, text)
        document = decode(text, _Document)
        rows = [row for row in document.videos if row.status is not Status.LEFT_OUT]
        findings = _findings(document)
        history = Reported(store, "baseline")
        history.replace_videos(encode(_tracked(row)) for row in rows)
        history.replace_findings(encode(x) for x in findings if x.severity is not Severity.NOTE)
        pages = (*(row.loc for row in rows), *(each.url for each in findings))
        history.note_pages_read(pages, is_partial=False)
        totals = Totals(document.funnel, document.counts)
        is_complete = not document.coverage.pending
        is_older = any(row.best is None for row in document.videos)
        last = LastAudit(document.audited_at, totals, is_complete, list(RULES), is_older)
        history.note_audit(last)
        return history


def _findings(document: _Document) -> list[Finding]:
    return [msgspec.convert(x, Finding) for x in document.findings if str(x.get("rule")) in RULES]


def _tracked(row: _Row) -> TrackedVideo:
    return TrackedVideo(
        loc=row.loc,
        video=Video(row.thumbnail_loc, row.title),
        keys=[row.video, *row.aliases],
        watch_page=row.watch_page,
        status=row.status,
        eligible=row.eligible,
        language=None if row.best is None else row.language,
        listing=row.listing,
        unverified=row.unverified,
        parts=row.parts,
    )
