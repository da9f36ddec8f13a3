"""What was fixed and what is new since the last audit."""

from collections.abc import Callable, Iterator

import msgspec

from exporters.audit.ledger import Ledger
from exporters.audit.listings import Listings
from pipelines.model.flaws import Flaw
from pipelines.rules import RULES, Finding, Severity
from pipelines.rules.standing import Status, may_hide_videos
from pipelines.store import Store
from pipelines.store.audits import Audits

_LAST_AUDIT = "audited_at"
# Notes come and go with what could be checked, and nobody is asked to fix them.
_TRACKED = f"rank < {list(Severity).index(Severity.NOTE)}"
_REST_ON_CHECKS = {*Flaw, "thumbnail-passed-over", "media-passed-over"}
# Of the findings that agree in some columns, it leaves those that one audit has more of.
_PAIR_OFF = """
    DELETE FROM compared WHERE rowid IN (
        SELECT id FROM (
            SELECT rowid AS id, is_current,
                row_number() OVER (PARTITION BY {columns}, is_current ORDER BY rowid) AS place,
                sum(is_current) OVER alike AS now, sum(NOT is_current) OVER alike AS before
            FROM compared WINDOW alike AS (PARTITION BY {columns})
        ) WHERE place <= min(now, before))
"""


class Changes:
    """Findings of one rule, page and video are paired off, because lines and values shift."""

    def __init__(
        self, store: Store, ledger: Ledger, listings: Listings, excluded: Callable[[str], bool]
    ) -> None:
        self._excluded = excluded
        self._store = store
        self._audits = Audits(store.db)
        self._ledger = ledger
        self._listings = listings
        self._partial = store.runs.coverage().pending > 0
        self.previous_audit = store.recall(_LAST_AUDIT, str)
        self._db = ledger.db
        self._db.executescript(
            """
            CREATE TABLE compared (is_current, url, video, rule, message, reference);
            CREATE TABLE undecided (json TEXT);
            """
        )
        if self.previous_audit:
            self._compare()

    def remember(self, audited_at: str) -> None:
        """What could not be checked stays open, for a later audit to find fixed."""
        query = f"SELECT json FROM findings WHERE {_TRACKED} UNION ALL SELECT json FROM undecided"
        self._audits.replace(json for (json,) in self._db.execute(query))
        self._store.remember(_LAST_AUDIT, audited_at)
        self._store.commit()

    def _compare(self) -> None:
        db = self._db
        for json in self._audits.findings():
            finding = msgspec.json.decode(json, type=Finding)
            if finding.rule in RULES:
                row = finding.url, finding.video or "", finding.rule, finding.message, json
                db.execute("INSERT INTO compared VALUES (0, ?, ?, ?, ?, ?)", row)
        current = f"SELECT 1, url, video, rule, message, rowid FROM findings WHERE {_TRACKED}"
        db.execute(f"INSERT INTO compared {current}")
        for columns in ("url, video, rule, message", "url, video, rule"):
            db.execute(_PAIR_OFF.format(columns=columns))
        for (json,) in db.execute("SELECT reference FROM compared WHERE NOT is_current"):
            finding = msgspec.json.decode(json, type=Finding)
            if not self._was_checked(finding):
                db.execute("INSERT INTO undecided VALUES (?)", (json,))
            elif not self._ledger.ignores.covers(finding):
                db.execute("INSERT INTO fixed VALUES (?)", (json,))
        db.execute(
            """
            UPDATE findings SET new = 1, json = json_set(json, '$.new', json('true'))
            WHERE rowid IN (SELECT reference FROM compared WHERE is_current)
            """
        )

    def _rules_now(self, finding: Finding) -> Iterator[str]:
        query = "SELECT rule FROM findings WHERE url = ? AND video = ?"
        return (rule for (rule,) in self._db.execute(query, (finding.url, finding.video or "")))

    def _was_checked(self, finding: Finding) -> bool:
        topic, listings = RULES[finding.rule].topic, self._listings
        unread = [*listings.unanswered, *listings.broken_off]
        if topic == "files":
            file = finding.file or finding.url
            hidden = (
                listings.unanswered or file in unread or (file, finding.rule) in listings.capped
            )
            return not hidden
        if topic == "reconciliation" and (listings.unanswered or finding.file in unread):
            return False
        if self._excluded(finding.url) or any(
            RULES[rule].unchecked and RULES[rule].topic in (topic, "coverage")
            for rule in self._rules_now(finding)
        ):
            return False
        page = self._store.pages.get(finding.url)
        if page is None:
            return not self._partial
        hides_videos = not page.videos and may_hide_videos(page.facts)
        return not (page.last_error or hides_videos or self._is_unchecked_video(finding))

    def _is_unchecked_video(self, finding: Finding) -> bool:
        query = (
            "SELECT 1 FROM videos WHERE url = ? AND video = ? AND (status = ? OR unverified AND ?)"
        )
        values = finding.url, finding.video, Status.UNCHECKED, finding.rule in _REST_ON_CHECKS
        return self._db.execute(query, values).fetchone() is not None
