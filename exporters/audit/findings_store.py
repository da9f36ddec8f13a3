"""The audit's findings and videos, in a scratch database that keeps memory flat."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from click import format_filename
from msgspec.structs import replace

from exporters.audit.audit_json import (
    AuditFinding,
    ClickedPage,
    ListingStatus,
    Standing,
    VideoChange,
)
from exporters.audit.reconcile import SitemapMatch
from exporters.audit.video_rows import VideoRow, rests_on
from exporters.formats.rows import video_record
from pipelines.history.findings import loss_alarm
from pipelines.model.verdicts import Status
from pipelines.rules import Finding, Ignores, Severity
from pipelines.store.codec import decode, encode
from pipelines.store.identities import Identities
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
    -- `unit` names what the funnel counts once: a video in one language.
    CREATE TABLE videos (
        {", ".join(VideoRow._fields)}, pattern, google, unit, best DEFAULT 0,
        UNIQUE (url, video)
    );
    CREATE INDEX videos_by_identity ON videos (video);
    CREATE TABLE matches (
        url TEXT, video TEXT, listing TEXT, rank INTEGER, entry TEXT, PRIMARY KEY (url, video)
    ) WITHOUT ROWID;
    CREATE TABLE fixed (json TEXT);
    CREATE TABLE changes (list TEXT, url TEXT, is_alarm INTEGER, json TEXT);
    CREATE TABLE traffic (url TEXT PRIMARY KEY, clicks INTEGER, unmatched TEXT);
"""
_ADD_VIDEO = (
    f"INSERT OR IGNORE INTO videos VALUES ({'?, ' * len(VideoRow._fields)} ?, NULL, NULL, 0)"
)
_VIDEO_JSON = """
    json_patch(
        json_patch(json, coalesce(google, '{}')),
        json_object(
            'best', json(iif(best, 'true', 'false')),
            'language', nullif(language, ''),
            'listing', listing))
"""
# The lists of videos whose standing has changed, by their keys in audit.json.
ChangeList = Literal["added", "lost", "other_changes"]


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
    # The URL of its best page, if that is another.
    better_page: str | None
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
        """Give the videos their final statuses, and find the best page of each."""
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
        identities = Identities(self.db)
        for keys in self._column(f"SELECT keys FROM videos WHERE status != {_LEFT_OUT}"):
            identities.add(decode(keys, list[str]))
        self.db.executescript(
            f"""
            UPDATE videos SET unit = identity(video) WHERE status != {_LEFT_OUT};
            CREATE INDEX videos_by_unit ON videos (unit, best);

            -- A page that names no language is taken to be in that of the video's other pages.
            UPDATE videos SET language = coalesce((
                SELECT language FROM videos AS other WHERE unit = videos.unit AND language != ''
                GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1), '')
            WHERE language = '';
            UPDATE videos SET unit = unit || ' ' || language;

            UPDATE videos SET best = 1 WHERE rowid IN (
                SELECT id FROM (
                    SELECT rowid AS id, row_number() OVER (
                        PARTITION BY unit
                        ORDER BY step DESC, json_array_length(obstacles), length(url), url) AS place
                    FROM videos WHERE unit NOT NULL
                ) WHERE place = 1);

            -- A video that has a watch page needs no other.
            CREATE TABLE placed (unit PRIMARY KEY) WITHOUT ROWID;
            INSERT OR IGNORE INTO placed SELECT unit FROM videos WHERE watch_page AND unit NOT NULL;
            DELETE FROM findings WHERE rule = 'not-a-watch-page' AND NOT EXISTS (
                SELECT 1 FROM videos WHERE url = findings.url AND findings.video IN ('', video)
                AND unit NOT NULL AND unit NOT IN placed);
            """
        )

    def link_findings(self) -> None:
        """Work out which videos each finding affects. One that names none affects its page's."""
        self.db.executescript(
            """
            CREATE TABLE affected (url, video, rule, rank, PRIMARY KEY (url, video, rule))
                WITHOUT ROWID;
            INSERT OR IGNORE INTO affected
                SELECT url, video, rule, rank FROM shown WHERE video != ''
                UNION ALL
                SELECT url, videos.video, rule, rank
                FROM (SELECT DISTINCT url, rule, rank FROM shown WHERE video = '')
                CROSS JOIN videos USING (url)
                WHERE unit NOT NULL AND NOT (rule = 'not-a-watch-page' AND unit IN placed);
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

    def add_change(self, name: ChangeList, change: VideoChange, is_alarm: bool = False) -> None:
        row = name, change.loc, is_alarm, encode(change)
        self.db.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", row)

    def finding_urls(self) -> Iterator[str]:
        return (url for (url,) in self.db.execute("SELECT DISTINCT url FROM findings"))

    def add_traffic(self, url: str, clicks: int, unmatched: ClickedPage | None) -> None:
        row = url, clicks, unmatched and encode(unmatched)
        self.db.execute("REPLACE INTO traffic VALUES (?, ?, ?)", row)

    def report_removed_player(self, url: str, key: str) -> None:
        """Raise the doubt about a player to a new warning, since the page had one until now."""
        self.db.execute(
            f"""
            UPDATE findings SET rank = {RANKS[Severity.WARNING]}, change = 'new', is_alarm = 1,
                json = json_set(json, '$.severity', 'warning', '$.new', json('true'),
                    '$.message', 'The player has gone from the HTML. ' || message)
            WHERE url = ? AND video = ? AND rule IN ('player-not-seen', 'script-only')
            """,
            (url, key),
        )

    def findings_about(self, url: str, key: str) -> list[tuple[Finding, bool]]:
        """Give the findings of a video and of its page, each with whether it is ignored."""
        query = "SELECT json, ignored FROM findings WHERE url = ? AND video IN (?, '')"
        return [(decode(text, Finding), x) for text, x in self.db.execute(query, (url, key))]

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

    def alarms(self) -> Iterator[Finding]:
        """The new problems, and then the lost videos on pages that have none."""
        query = f"SELECT json FROM shown WHERE is_alarm {_FINDING_ORDER}"
        yield from (decode(text, Finding) for text in self._column(query))
        query = """
            SELECT json FROM changes WHERE is_alarm
            AND NOT EXISTS (SELECT 1 FROM shown WHERE url = changes.url AND is_alarm)
        """
        for lost in (decode(text, VideoChange) for text in self._column(query)):
            is_gone = lost.now is Standing.ABSENT
            alarm = loss_alarm(lost.loc, lost.title, lost.why, is_gone)
            if not self.ignores.covers(alarm):
                yield replace(alarm, fix=lost.fix or alarm.fix)

    def fixed_json(self) -> Iterator[str]:
        return self._column("SELECT json FROM fixed")

    def changes_json(self, name: ChangeList) -> Iterator[str]:
        """Those with the most clicks come first."""
        query = """
            SELECT json_patch(json, json_object('clicks', clicks))
            FROM changes LEFT JOIN traffic USING (url) WHERE list = ?
            ORDER BY clicks DESC, url, changes.rowid
        """
        return self._column(query, name)

    def clicked_pages_json(self) -> Iterator[str]:
        query = "SELECT unmatched FROM traffic WHERE unmatched NOT NULL ORDER BY clicks DESC, url"
        return self._column(query)

    def title_of(self, finding: Finding) -> str:
        """Give the title of the finding's video, or else that of its page's first."""
        query = """
            SELECT title FROM videos WHERE url = ?1 AND ?2 IN ('', video) UNION ALL
            SELECT json_extract(entry, '$.title') FROM matches WHERE url = ?1 AND video = ?2
        """
        return next(filter(None, self._column(query, finding.url, finding.video or "")), "")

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
                coalesce(listing, ''),
                iif(best, NULL, (SELECT url FROM videos WHERE unit = row.unit AND best)),
                duration, player, keys, {rules}, coalesce(google, 'null'), json
            FROM videos AS row LEFT JOIN matches USING (url, video) ORDER BY row.rowid
        """
        entries = f"""
            SELECT coalesce(json_extract(entry, '$.title'), ''), url, pattern_of(url), '', 0, '',
                listing, NULL, coalesce(json_extract(entry, '$.duration'), 0),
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
