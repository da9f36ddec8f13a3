"""Make a site's findings: those of each page, and those that compare several pages."""

import json
from collections.abc import Iterator
from enum import IntEnum
from urllib.parse import unquote

import msgspec

from pipelines.model.fault import Fault, Reason
from pipelines.model.measurements import Measurements
from pipelines.model.verdicts import JudgedPage, PageRole, Verdict, is_stand_in, key_of, name_of
from pipelines.rules import RULES
from pipelines.rules.catalogue import Finding, finding_of
from pipelines.rules.markup_rules import structured_data
from pipelines.rules.page_rules import page_findings
from pipelines.store import Store
from pipelines.store.database import scratch_database
from pipelines.store.identities import Identities
from pipelines.urls import without_scheme

UNIQUE_FIELDS = {"title": "duplicate-title", "thumbnail_loc": "duplicate-thumbnail"}
# Closing a second page of a video to Google is good practice, not a fault.
CLOSED_BY_SITE = {"noindex", "page-blocked"}
_CLOSED_PAGE_RULES = {*CLOSED_BY_SITE, "canonical-elsewhere"}
_CLOSED = {Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.NOT_CANONICAL, Reason.TEASER}


class _Merit(IntEnum):
    """How good a page is for a video."""

    LIST_OR_COPY = 0
    PAGE = 1
    PAGE_WITH_MARKUP = 2


class SiteRules:
    """Call `see` with every page that has videos, and then `conclude`. Notes are kept on disk."""

    def __init__(self, measurements: Measurements | None = None) -> None:
        self._measurements = measurements or Measurements()
        self._db = scratch_database()
        self._identities = Identities(self._db)
        self._db.executescript(
            """
            CREATE TABLE uses (rule TEXT, value TEXT, url TEXT, key TEXT);
            CREATE TABLE open (key TEXT, merit INTEGER, PRIMARY KEY (key, merit));
            CREATE TABLE closed (keys TEXT, merit INTEGER, finding BLOB, page TEXT);
            """
        )

    def close(self) -> None:
        self._db.close()

    def see(self, judged: JudgedPage) -> Iterator[Finding]:
        page = judged.page
        is_repeat = is_copy(judged)
        for verdict in judged.verdicts:
            if verdict.reason not in _CLOSED:
                rows = ((key, _merit(verdict, is_repeat)) for key in verdict.seen.keys)
                self._db.executemany("INSERT OR IGNORE INTO open VALUES (?, ?)", rows)
            if verdict.reason is None and verdict.seen.keys:
                self._note(verdict, page.url)
        if why := self._measurements.unmeasured.get(page.url):
            yield finding_of(Fault("not-measured", why), page.url)
        findings = page_findings(judged)
        closed = {each.video for each in findings if each.rule in _CLOSED_PAGE_RULES}
        verdicts = {key_of(each): each for each in judged.verdicts if key_of(each) in closed}
        for finding in findings:
            # What is said of a closed page as a whole stands or falls with its first video.
            is_of_page = verdicts and RULES[finding.rule].blocks and not finding.video
            key = next(iter(verdicts)) if is_of_page else finding.video or ""
            if key in verdicts:
                self._note_closed(verdicts[key], finding, is_repeat)
            else:
                yield finding

    def conclude(self) -> Iterator[Finding]:
        # A closed page is no fault if the video has an open page that is at least as good.
        # Nor is a closed page that is only the inside of another page's player.
        query = """
            SELECT finding FROM closed WHERE NOT EXISTS (
                SELECT 1 FROM json_each(keys) JOIN open ON open.key = value
                WHERE open.merit >= closed.merit)
            AND page NOT IN (SELECT key FROM open)
        """
        for (finding,) in self._db.execute(query):
            yield msgspec.json.decode(finding, type=Finding)
        yield from self._duplicates()

    def _note_closed(self, verdict: Verdict, finding: Finding, is_repeat: bool) -> None:
        if is_repeat and finding.rule == "not-a-watch-page":
            return
        if is_repeat and finding.rule in CLOSED_BY_SITE:
            fault = Fault("only-on-closed-page", name_of(verdict.video))
            finding = finding_of(fault, finding.url, video=finding.video)
        keys, as_player = json.dumps(verdict.seen.keys), unquote(without_scheme(finding.url))
        row = keys, _merit(verdict, is_repeat), msgspec.json.encode(finding), as_player
        self._db.execute("INSERT INTO closed VALUES (?, ?, ?, ?)", row)

    def _note(self, verdict: Verdict, url: str) -> None:
        keys = verdict.seen.keys
        self._identities.add(keys)
        for field, rule in UNIQUE_FIELDS.items():
            listed = None if is_stand_in(verdict, field) else getattr(verdict.video, field)
            if value := declared_value(verdict, field) or listed:
                row = rule, value, url, keys[0]
                self._db.execute("INSERT INTO uses VALUES (?, ?, ?, ?)", row)

    def _duplicates(self) -> Iterator[Finding]:
        rows = self._db.execute(
            """
            SELECT rule, value, url, key, videos, iif(url = first, last, first)
            FROM uses JOIN (
                SELECT rule, value, count(DISTINCT identity(key)) AS videos,
                    min(url) AS first, max(url) AS last
                FROM uses WHERE (rule, value) IN (
                    SELECT rule, value FROM uses GROUP BY 1, 2 HAVING min(key) != max(key))
                GROUP BY rule, value HAVING videos > 1
            ) USING (rule, value)
            """
        )
        for rule, value, url, key, videos, other in rows:
            place = "on this page" if other == url else f"also on {other}"
            yield finding_of(
                Fault(rule, value, f"{videos:,} videos have it, {place}"), url, video=key
            )


def declared_value(verdict: Verdict, field: str) -> str | None:
    """Return the VideoObject's title or thumbnail, which Google reads whatever vidmap lists."""
    values = (
        one.fields.values.title if field == "title" else next(iter(one.fields.thumbnails), None)
        for one in structured_data(verdict)
    )
    return next(filter(None, values), None)


def visit_findings(store: Store) -> Iterator[Finding]:
    """Yield the findings of the pages without videos, and those of the run as a whole."""
    for page in store.pages.troubled():
        yield from page_findings(JudgedPage(page, []))
    for url, fault in store.runs.faults():
        yield finding_of(fault, url)


def is_copy(judged: JudgedPage) -> bool:
    """Whether the page only repeats what other pages show."""
    return judged.role in (PageRole.HOME, PageRole.LIST, PageRole.COPY)


def _merit(verdict: Verdict, is_repeat: bool) -> _Merit:
    if is_repeat:
        return _Merit.LIST_OR_COPY
    return _Merit.PAGE_WITH_MARKUP if structured_data(verdict) else _Merit.PAGE
