"""What the whole site shows: each page's findings, and those that take several pages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import msgspec

from pipelines.observations import Fault
from pipelines.rules.catalogue import Finding, finding_of
from pipelines.rules.page import page_findings
from pipelines.rules.standing import is_stand_in
from pipelines.verdicts import JudgedPage, Verdict

if TYPE_CHECKING:
    from pipelines.judge import Judge
    from pipelines.store import Store

_UNIQUE_FIELDS = {"title": "duplicate-title", "thumbnail_loc": "duplicate-thumbnail"}
# Closing a second page of a video to Google is good practice, not a fault.
_UNLESS_LISTED_ELSEWHERE = {"noindex", "page-blocked"}


def site_findings(store: "Store", judge: "Judge") -> Iterator[Finding]:
    with closing(SiteRules()) as rules:
        for judged in judge.pages():
            yield from rules.see(judged)
        yield from rules.conclude(store)


class SiteRules:
    """Is shown every page with videos, and then concludes. Its notes are kept on disk."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            CREATE TABLE listed (key TEXT PRIMARY KEY, video TEXT) WITHOUT ROWID;
            CREATE TABLE uses (rule TEXT, value TEXT, video TEXT, url TEXT, key TEXT);
            CREATE TABLE waiting (key TEXT, finding BLOB);
            """
        )

    def close(self) -> None:
        self._db.close()

    def see(self, judged: JudgedPage) -> Iterator[Finding]:
        for verdict in judged.verdicts:
            if verdict.reason is None and verdict.seen.keys:
                self._note(verdict, judged.page.url)
        for finding in page_findings(judged):
            if finding.rule in _UNLESS_LISTED_ELSEWHERE:
                row = finding.video, msgspec.json.encode(finding)
                self._db.execute("INSERT INTO waiting VALUES (?, ?)", row)
            else:
                yield finding

    def conclude(self, store: "Store") -> Iterator[Finding]:
        query = "SELECT finding FROM waiting WHERE key NOT IN (SELECT key FROM listed)"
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
        for field, rule in _UNIQUE_FIELDS.items():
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
