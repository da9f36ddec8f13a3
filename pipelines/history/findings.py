"""Compare a run's errors and warnings with those that earlier runs reported.

A finding stays known until a run looks again and does not find it. A limited run or a bad night
therefore fixes nothing, and the next good run raises no second alarm.
"""

import sqlite3
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache

from pipelines.model.fault import Fault, Reason
from pipelines.model.verdicts import may_hide_videos
from pipelines.rules.catalogue import RULES, Finding, Rule, Severity, finding_of
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode, encode

_SCHEMA = """
    CREATE TABLE compared (is_current, url, video, rule, message, json, paired DEFAULT 0);
    CREATE TABLE still_open (json);
"""
# Pairs each earlier finding with one current finding that agrees with it in some columns.
_PAIR_OFF = """
    UPDATE compared SET paired = 1 WHERE rowid IN (
        SELECT id FROM (
            SELECT rowid AS id,
                row_number() OVER (PARTITION BY {columns}, is_current ORDER BY rowid) AS place,
                sum(is_current) OVER alike AS now, sum(NOT is_current) OVER alike AS before
            FROM compared WHERE NOT paired WINDOW alike AS (PARTITION BY {columns})
        ) WHERE place <= min(now, before))
"""


class FindingChange(StrEnum):
    NEW = "new"
    # It may be old: a fault that has since been repaired hid it.
    UNCOVERED = "uncovered"
    # The run looked for it again, and it is no longer there.
    RESOLVED = "resolved"


class FindingHistory:
    """Call `add` with the run's findings, then `changes`, and `remember` once they are told."""

    def __init__(
        self,
        store: Store,
        reported: Reported,
        scratch: sqlite3.Connection,
        excluded: Callable[[str], bool],
    ) -> None:
        # Findings come page by page, and a gallery is slow to decode for each of its many.
        self.page_at = lru_cache(maxsize=1)(store.pages.get)
        self._known = reported
        self._db = scratch
        self._excluded = excluded
        self._is_partial = store.runs.coverage().pending > 0
        scratch.executescript(_SCHEMA)

    def add(self, finding: Finding) -> None:
        """Notes are not compared, but those about failed checks show what was not looked at."""
        if finding.severity is not Severity.NOTE or finding.unchecked:
            self._insert(finding, is_current=True)

    def changes(
        self, follow: Callable[[Finding], Finding] = lambda finding: finding
    ) -> Iterator[tuple[FindingChange, Finding]]:
        """`follow` moves an earlier finding to the page and identity that its video has now."""
        for text in self._known.findings():
            finding = decode(text, Finding)
            if finding.rule in RULES and RULES[finding.rule].severity is not Severity.NOTE:
                self._insert(follow(finding), is_current=False)
        if self._db.execute("SELECT 1 FROM compared WHERE NOT is_current").fetchone():
            self._db.execute("CREATE INDEX compared_by_video ON compared (url, video)")
            # A message holds values and counts that shift while the problem stays the same.
            for columns in ("url, video, rule, message", "url, video, rule"):
                self._db.execute(_PAIR_OFF.format(columns=columns))
            yield from self._unpaired()
        else:
            yield from ((FindingChange.NEW, finding) for finding in self._current())

    def keep_open(self, finding: Finding) -> None:
        self._db.execute("INSERT INTO still_open VALUES (?)", (encode(finding),))

    def remember(self) -> None:
        query = """
            SELECT json FROM compared WHERE is_current AND json NOT NULL
            UNION ALL SELECT json FROM still_open
        """
        self._known.replace_findings(text for (text,) in self._db.execute(query))

    def _insert(self, finding: Finding, is_current: bool) -> None:
        text = None if finding.unchecked else encode(finding)
        row = is_current, finding.url, finding.video or "", finding.rule, finding.message, text
        self._db.execute("INSERT INTO compared VALUES (?, ?, ?, ?, ?, ?, 0)", row)

    def _current(self) -> Iterator[Finding]:
        query = "SELECT json FROM compared WHERE is_current AND json NOT NULL"
        return (decode(text, Finding) for (text,) in self._db.execute(query))

    def _unpaired(self) -> Iterator[tuple[FindingChange, Finding]]:
        query = "SELECT is_current, json FROM compared WHERE NOT paired AND json NOT NULL"
        for is_current, text in self._db.execute(query):
            finding = decode(text, Finding)
            is_hidden = self._is_hidden(finding, in_current_run=not is_current)
            if is_current:
                yield FindingChange.UNCOVERED if is_hidden else FindingChange.NEW, finding
            elif is_hidden or not self._was_checked(finding):
                self.keep_open(finding)
            else:
                yield FindingChange.RESOLVED, finding

    def _is_hidden(self, finding: Finding, in_current_run: bool) -> bool:
        """Tell whether that run found the video held back by something that hides this rule."""
        if RULES[finding.rule].topic == "files":
            return False
        return any(
            rule.hides(RULES[finding.rule]) for rule in self._beside(finding, in_current_run)
        )

    def _beside(self, finding: Finding, is_current: bool) -> list[Rule]:
        """Return the rules of one run's findings about the same page and video."""
        query = "SELECT DISTINCT rule FROM compared WHERE url = ? AND video = ? AND is_current = ?"
        rows = self._db.execute(query, (finding.url, finding.video or "", is_current))
        return [RULES[rule] for (rule,) in rows]

    def _was_checked(self, finding: Finding) -> bool:
        rule = RULES[finding.rule]
        topic = rule.topic
        if self._excluded(finding.url):
            return False
        if self._is_partial and (topic == "coverage" or "site" in rule.needs):
            return False
        if any(note.leaves_untested(rule) for note in self._beside(finding, True)):
            return False
        if topic == "files" and finding.file:
            return True
        page = self.page_at(finding.url)
        if page is None:
            return not self._is_partial
        return not page.last_error and bool(page.videos or not may_hide_videos(page.facts))


def loss_alarm(url: str, title: str | None, why: str, is_gone: bool = True) -> Finding:
    """Make the alarm for a lost video that no new error or warning accounts for."""
    name = f'"{title}"' if title else "A video"
    return finding_of(Fault("video-lost" if is_gone else "eligibility-lost", name, why), url)


def is_alarming(change: FindingChange, finding: Finding) -> bool:
    """Tell whether `--fail-on new` fails on it. A warning that a repair uncovers does not."""
    return change is FindingChange.NEW or (
        change is FindingChange.UNCOVERED and finding.severity is Severity.ERROR
    )


# The reasons that raise `video-lost`, because no other finding reports them.
VANISHED = {Reason.NOT_ON_PAGE, Reason.PAGE_DELETED, Reason.PAGE_NOT_FOUND}
