"""What was fixed and what is new since the last audit."""

from collections.abc import Iterator

import msgspec

from exporters.audit.ledger import Ledger
from exporters.audit.listings import Listings
from pipelines.checks.flaws import Flaw
from pipelines.rules import RULES, Finding, Severity
from pipelines.rules.standing import Status, may_hide_videos
from pipelines.store import Store
from pipelines.store.audits import Audits

_LAST_AUDIT = "audited_at"
# Notes come and go with what could be checked, and nobody is asked to fix them.
_TRACKED = f"rank < {list(Severity).index(Severity.NOTE)}"
_REST_ON_CHECKS = {*Flaw, "thumbnail-passed-over", "media-passed-over"}


class Changes:
    """A finding is the same as long as its rule, page and video are: lines and values shift."""

    def __init__(self, store: Store, ledger: Ledger, listings: Listings) -> None:
        self._store = store
        self._audits = Audits(store.db)
        self._ledger = ledger
        self._listings = listings
        self._partial = store.runs.coverage().pending > 0
        self.previous_audit = store.recall(_LAST_AUDIT, str)
        self._db = ledger.db
        self._db.executescript(
            """
            CREATE TABLE earlier (url TEXT, video TEXT, rule TEXT, PRIMARY KEY (url, video, rule));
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
        for json in self._audits.findings():
            finding = msgspec.json.decode(json, type=Finding)
            identity = finding.url, finding.video or "", finding.rule
            self._db.execute("INSERT OR IGNORE INTO earlier VALUES (?, ?, ?)", identity)
            if finding.rule not in RULES or identity[2] in self._rules_now(finding):
                continue
            if not self._was_checked(finding):
                self._db.execute("INSERT INTO undecided VALUES (?)", (json,))
            elif not self._ledger.ignores.covers(finding):
                self._db.execute("INSERT INTO fixed VALUES (?)", (json,))
        self._db.execute(
            f"""
            UPDATE findings SET new = 1, json = json_set(json, '$.new', json('true'))
            WHERE {_TRACKED} AND NOT EXISTS (
                SELECT 1 FROM earlier WHERE earlier.url = findings.url
                AND earlier.video = findings.video AND earlier.rule = findings.rule)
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
        if any(
            RULES[rule].unchecked and RULES[rule].topic in (topic, "coverage")
            for rule in self._rules_now(finding)
        ):
            return False
        page = self._store.pages.get(finding.url)
        if page is None:
            return not self._partial
        hides_videos = not page.videos and may_hide_videos(page.facts)
        return not (page.doubt or hides_videos or self._is_unchecked_video(finding))

    def _is_unchecked_video(self, finding: Finding) -> bool:
        query = (
            "SELECT 1 FROM videos WHERE url = ? AND video = ? AND (status = ? OR unverified AND ?)"
        )
        values = finding.url, finding.video, Status.UNCHECKED, finding.rule in _REST_ON_CHECKS
        return self._db.execute(query, values).fetchone() is not None
