"""What the whole site shows: each page's findings, and those that take several pages."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec

from pipelines.model.fault import Fault
from pipelines.model.measurements import Measurements
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.catalogue import Finding, finding_of
from pipelines.rules.markup import structured_data
from pipelines.rules.page import page_findings
from pipelines.rules.standing import is_stand_in, key_of
from pipelines.store.scratch import scratch_database

if TYPE_CHECKING:
    from pipelines.store import Store

UNIQUE_FIELDS = {"title": "duplicate-title", "thumbnail_loc": "duplicate-thumbnail"}
# Closing a second page of a video to Google is good practice, not a fault.
_CLOSED_PAGE_RULES = ("noindex", "page-blocked")
_NOT_A_HOME = {Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.NOT_CANONICAL, Reason.TEASER}


class SiteRules:
    """Is shown every page with videos, and then concludes. Its notes are kept on disk."""

    def __init__(self, measurements: Measurements | None = None) -> None:
        self._measurements = measurements
        self._db = scratch_database()
        self._db.executescript(
            """
            CREATE TABLE listed (key TEXT PRIMARY KEY, video TEXT) WITHOUT ROWID;
            CREATE TABLE uses (rule TEXT, value TEXT, video TEXT, url TEXT, key TEXT);
            CREATE TABLE open (key TEXT, described INTEGER, PRIMARY KEY (key, described));
            CREATE TABLE closed (key TEXT, described INTEGER, finding BLOB, page TEXT);
            """
        )

    def close(self) -> None:
        self._db.close()

    def see(self, judged: JudgedPage) -> Iterator[Finding]:
        described = {key_of(verdict): bool(structured_data(verdict)) for verdict in judged.verdicts}
        for verdict in judged.verdicts:
            if verdict.reason not in _NOT_A_HOME:
                rows = ((key, described[key_of(verdict)]) for key in verdict.seen.keys)
                self._db.executemany("INSERT OR IGNORE INTO open VALUES (?, ?)", rows)
            if verdict.reason is None and verdict.seen.keys:
                self._note(verdict, judged.page.url)
        for finding in page_findings(judged):
            if finding.rule in _CLOSED_PAGE_RULES:
                row = finding.video, described[finding.video or ""], msgspec.json.encode(finding)
                as_player = unquote(finding.url.partition("://")[2])
                self._db.execute("INSERT INTO closed VALUES (?, ?, ?, ?)", (*row, as_player))
            else:
                yield finding

    def conclude(self, store: "Store") -> Iterator[Finding]:
        # A page with a VideoObject is more than a second page, unless an open one has one too.
        # The page inside another page's player is no home either.
        query = """
            SELECT finding FROM closed WHERE NOT EXISTS (
                SELECT 1 FROM open WHERE key = closed.key AND described >= closed.described)
            AND page NOT IN (SELECT key FROM open)
        """
        for (finding,) in self._db.execute(query):
            yield msgspec.json.decode(finding, type=Finding)
        yield from self._duplicates()
        for page in store.pages.troubled():
            yield from page_findings(JudgedPage(page, []))
        for url, fault in store.runs.faults():
            yield finding_of(fault, url)

    def _note(self, verdict: Verdict, url: str) -> None:
        keys = verdict.seen.keys
        # Pages may know one video by different keys, so it goes by the name that it had first.
        known = (self._db.execute("SELECT video FROM listed WHERE key = ?", (key,)) for key in keys)
        video = next((name for rows in known for (name,) in rows), keys[0])
        self._db.executemany(
            "INSERT OR IGNORE INTO listed VALUES (?, ?)", ((k, video) for k in keys)
        )
        for field, rule in UNIQUE_FIELDS.items():
            if not is_stand_in(verdict, field):
                row = rule, getattr(verdict.video, field), video, url, keys[0]
                self._db.execute("INSERT INTO uses VALUES (?, ?, ?, ?, ?)", row)

    def _duplicates(self) -> Iterator[Finding]:
        rows = self._db.execute(
            """
            SELECT rule, value, url, key, videos, iif(url = first, last, first)
            FROM uses JOIN (
                SELECT rule, value, count(DISTINCT video) AS videos,
                    min(url) AS first, max(url) AS last
                FROM uses GROUP BY rule, value HAVING videos > 1
            ) USING (rule, value)
            """
        )
        for rule, value, url, key, videos, other in rows:
            place = "on this page" if other == url else f"also on {other}"
            yield finding_of(
                Fault(rule, value, f"{videos:,} videos have it, {place}"), url, video=key
            )
