"""The audit's findings and videos, in a scratch database that keeps memory flat."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from click import format_filename

from exporters.audit.audit_json import AuditFinding, ListingStatus, LostVideo
from exporters.audit.reconcile import SitemapMatch
from exporters.audit.video_rows import VideoRow, rests_on
from exporters.formats.rows import video_record
from pipelines.history.findings import loss_alarm
from pipelines.model.verdicts import Status
from pipelines.rules import Finding, Ignores, Severity
from pipelines.store.codec import decode, encode
from pipelines.urls.sections import section_of

# Gives the file of a build folder that a URL stands for.
FileOf = Callable[[str], str | None]

RANKS = {severity: rank for rank, severity in enumerate(Severity)}
# When a sitemap and a feed both list a video, the worst of their listings counts.
_WORST_FIRST = [ListingStatus.GONE, ListingStatus.DIFFERENT, ListingStatus.UNCHECKED]
_FINDING_ORDER = "ORDER BY rank, rule, url, line, rowid"
_LEFT_OUT = f"'{Status.LEFT_OUT}'"

_SCHEMA = f"""
    CREATE TABLE findings (
        url TEXT, video TEXT, rule TEXT, message TEXT, line INTEGER, rank INTEGER, pattern TEXT,
        ignored INTEGER, json TEXT, change TEXT, is_alarm INTEGER,
        UNIQUE (url, video, rule, message, line)
    );
    CREATE VIEW shown AS SELECT rowid, * FROM findings WHERE NOT ignored;
    CREATE TABLE void (url TEXT, video TEXT, rule TEXT);
    CREATE TABLE videos ({", ".join(VideoRow._fields)}, pattern, google, UNIQUE (url, video));
    CREATE INDEX videos_by_identity ON videos (video);
    CREATE TABLE matches (
        url TEXT, video TEXT, listing TEXT, rank INTEGER, entry TEXT, PRIMARY KEY (url, video)
    ) WITHOUT ROWID;
    CREATE TABLE fixed (json TEXT);
    CREATE TABLE lost (url TEXT, has_vanished INTEGER, json TEXT);
"""
_ADD_VIDEO = f"INSERT OR IGNORE INTO videos VALUES ({'?, ' * len(VideoRow._fields)} ?, NULL)"
_VIDEO_JSON = """
    json_patch(
        iif(listing IS NULL, json, json_set(json, '$.listing', listing)), coalesce(google, '{}'))
"""


class ReportRow(NamedTuple):
    """A row of the report's video table."""

    title: str
    url: str
    pattern: str
    # Empty for an entry of the site's sitemap that was not found on its page.
    status: str
    watch_page: int
    obstacle: str
    listing: str
    duration: int
    player: str | None
    # The rest is JSON: its identities, its rules with their ranks, Google's answer, its record.
    keys: str
    rules: str
    google: str
    record: str


class AuditResults:
    """Add everything, call `settle` and `link_findings`, and then read."""

    def __init__(self, db: sqlite3.Connection, ignores: Ignores, file_of: FileOf) -> None:
        self.db = db
        self.ignores = ignores
        self._file_of = file_of
        db.executescript(_SCHEMA)

    def add_findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if file := finding.file or self._file_of(finding.url):
                finding.file = format_filename(file)
            self.db.execute(
                "INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)",
                (
                    *_key_of(finding),
                    *(RANKS[finding.severity], pattern_of(finding.url)),
                    *(self.ignores.covers(finding), encode(finding)),
                ),
            )

    def add_videos(self, rows: Iterable[VideoRow]) -> None:
        self.db.executemany(_ADD_VIDEO, ((*row, pattern_of(row.url)) for row in rows))

    def has_video(self, key: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM videos WHERE video = ?", (key,)).fetchone())

    def add_matches(self, matches: Iterable[SitemapMatch]) -> None:
        for match in matches:
            url, key, listing = match.page, match.key, match.listing
            entry = encode(video_record(match.entry)) if match.entry else None
            self.db.execute(
                """
                INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO UPDATE SET listing = ?3, rank = ?4 WHERE ?4 < rank
                """,
                (url, key, listing, [*_WORST_FIRST, listing].index(listing), entry),
            )
            self.add_findings(match.findings)
            self.void(url, key, match.voids)

    def void(self, url: str, key: str, rules: Iterable[str]) -> None:
        """Withdraw a video's findings of these rules, whenever they are added."""
        for rule in rules:
            self.db.execute("INSERT INTO void VALUES (?, ?, ?)", (url, key, rule))

    def settle(self) -> None:
        """Give the videos their final statuses."""
        self.db.executescript(
            f"""
            DELETE FROM findings WHERE (url, video, rule) IN void;

            -- A page that is closed to Google, and drew no finding for it, is closed on purpose.
            UPDATE videos SET status = {_LEFT_OUT}, json = json_set(json, '$.status', {_LEFT_OUT})
            WHERE status = '{Status.HELD_BACK}' AND NOT EXISTS (
                SELECT 1 FROM findings WHERE url = videos.url AND video = videos.video);

            DELETE FROM videos WHERE status = {_LEFT_OUT} AND (
                video IN (SELECT video FROM videos WHERE status != {_LEFT_OUT})
                OR rowid NOT IN (SELECT min(rowid) FROM videos GROUP BY video));
            """
        )

    def link_findings(self) -> None:
        """Work out which videos each finding affects. One that names none affects its page's."""
        self.db.executescript(
            f"""
            CREATE TABLE affected (url, video, rule, rank, PRIMARY KEY (url, video, rule))
                WITHOUT ROWID;
            INSERT OR IGNORE INTO affected
                SELECT url, video, rule, rank FROM shown WHERE video != ''
                UNION ALL
                SELECT url, videos.video, rule, rank
                FROM (SELECT DISTINCT url, rule, rank FROM shown WHERE video = '')
                CROSS JOIN videos USING (url) WHERE status != {_LEFT_OUT};
            CREATE INDEX findings_by_rule ON findings (rule, pattern, url, line);
            """
        )

    def set_google(self, url: str, key: str, columns: dict[str, object]) -> None:
        query = "UPDATE videos SET google = ? WHERE url = ? AND video = ?"
        self.db.execute(query, (encode(columns), url, key))

    def google_of(self, finding: Finding) -> dict[str, Any]:
        """Return Google's answer about the finding's video, or else about its page."""
        query = "SELECT google FROM videos WHERE url = ?"
        values = [finding.url, finding.video] if finding.video else [finding.url]
        text = next(self._column(query + " AND video = ?" * (len(values) - 1), *values), None)
        return decode(text, dict[str, Any]) if text else {}

    def rests_on_unsent_check(self, finding: Finding) -> bool:
        query = "SELECT unverified FROM videos WHERE url = ? AND video = ?"
        unsent = next(self._column(query, finding.url, finding.video or ""), None) or ""
        return rests_on(finding.rule, unsent)

    def mark(self, finding: Finding, change: str | None, is_alarm: bool) -> None:
        """`change` is the name of the flag of `AuditFinding` to set."""
        self.db.execute(
            """
            UPDATE findings SET change = ?1, is_alarm = ?2,
                json = iif(?1 IS NULL, json, json_set(json, '$.' || ?1, json('true')))
            WHERE (url, video, rule, message, line) = (?3, ?4, ?5, ?6, ?7)
            """,
            (change, is_alarm, *_key_of(finding)),
        )

    def add_fixed(self, finding: Finding) -> None:
        self.db.execute("INSERT INTO fixed VALUES (?)", (encode(finding),))

    def add_lost(self, video: LostVideo, has_vanished: bool) -> None:
        """`has_vanished` if neither a finding nor the site accounts for the loss."""
        self.db.execute(
            "INSERT INTO lost VALUES (?, ?, ?)", (video.loc, has_vanished, encode(video))
        )

    def faults(self) -> Iterator[Finding]:
        """The errors, warnings and failed checks, including the ignored ones."""
        query = f"""
            SELECT json FROM findings
            WHERE rank < {RANKS[Severity.NOTE]} OR json_extract(json, '$.unchecked')
        """
        return (decode(text, Finding) for text in self._column(query))

    def findings_json(self) -> Iterator[str]:
        """Gravest first."""
        return self._column(f"SELECT json FROM shown {_FINDING_ORDER}")

    def findings_of(self, rule: str) -> Iterator[AuditFinding]:
        query = "SELECT json FROM shown WHERE rule = ? ORDER BY pattern, url, line"
        return (decode(text, AuditFinding) for text in self._column(query, rule))

    def rules_at(self, url: str) -> Iterator[str]:
        return self._column("SELECT DISTINCT rule FROM shown WHERE url = ?", url)

    def alarms(self) -> Iterator[Finding]:
        """The new problems, and then the vanished videos on pages that have none."""
        query = f"SELECT json FROM shown WHERE is_alarm {_FINDING_ORDER}"
        yield from (decode(text, Finding) for text in self._column(query))
        query = """
            SELECT json FROM lost WHERE has_vanished
            AND NOT EXISTS (SELECT 1 FROM shown WHERE url = lost.url AND is_alarm)
        """
        for lost in (decode(text, LostVideo) for text in self._column(query)):
            if not self.ignores.covers(alarm := loss_alarm(lost.loc, lost.title, lost.why)):
                yield alarm

    def fixed_json(self) -> Iterator[str]:
        return self._column("SELECT json FROM fixed")

    def lost_json(self) -> Iterator[str]:
        return self._column("SELECT json FROM lost")

    def videos_json(self) -> Iterator[str]:
        return self._column(
            f"SELECT {_VIDEO_JSON} FROM videos LEFT JOIN matches USING (url, video) "
            "ORDER BY videos.rowid"
        )

    def report_rows(self) -> Iterator[ReportRow]:
        """Every video, and then every entry of the site's sitemaps that matches none."""
        rules = """(SELECT json_group_object(rule, rank) FROM affected
                    WHERE (url, video) = (row.url, row.video))"""
        self.db.create_function("pattern_of", 1, pattern_of)
        videos = f"""
            SELECT title, url, pattern, status, watch_page, coalesce(obstacle, ''),
                coalesce(listing, ''), duration, player, keys, {rules}, coalesce(google, 'null'),
                json
            FROM videos AS row LEFT JOIN matches USING (url, video) ORDER BY row.rowid
        """
        entries = f"""
            SELECT coalesce(json_extract(entry, '$.title'), ''), url, pattern_of(url), '', 0, '',
                listing, coalesce(json_extract(entry, '$.duration'), 0),
                json_extract(entry, '$.player_loc'), json_array(video), {rules}, 'null', entry
            FROM matches AS row WHERE entry NOT NULL
            AND NOT EXISTS (SELECT 1 FROM videos WHERE (url, video) = (row.url, row.video))
        """
        for query in (videos, entries):
            yield from map(ReportRow._make, self.db.execute(query))

    def _column(self, query: str, *values: str) -> Iterator[str]:
        return (value for (value,) in self.db.execute(query, values))


@lru_cache(maxsize=1024)
def pattern_of(url: str) -> str:
    """Return the glob that a page is grouped under. A sitemap on disk is a group of its own."""
    return (
        section_of(url) if url.startswith(("http://", "https://")) and url.count("/") > 2 else url
    )


def _key_of(finding: Finding) -> tuple[str, str, str, str, int]:
    return finding.url, finding.video or "", finding.rule, finding.message, finding.line or 0
