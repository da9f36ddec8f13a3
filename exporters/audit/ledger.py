"""The audit's findings and videos, in a scratch database that counts, groups and sorts them."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple, TypeVar

import msgspec

from exporters.audit.reconcile import Match
from exporters.audit.summary import Group, Listing
from exporters.audit.videos import is_unverified, video_json
from pipelines.model.verdicts import Verdict
from pipelines.rules import RULES, Finding, Ignores, Rule, Severity
from pipelines.rules.standing import Status, key_of, status_of
from pipelines.store.checks import Checks

E = TypeVar("E", bound=StrEnum)
# The file of a build folder that a URL stands for.
FileOf = Callable[[str], str | None]

_RANKS = {severity: rank for rank, severity in enumerate(Severity)}
# When a sitemap and a feed both list a video, the worst of their listings counts.
_WORST_FIRST = [Listing.GONE, Listing.DIFFERENT, Listing.UNCHECKED]
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")
_ORDER = "ORDER BY rank, rule, url, line, rowid"

_SCHEMA = """
    CREATE TABLE findings (
        url TEXT, video TEXT, rule TEXT, message TEXT, line INTEGER, rank INTEGER, pattern TEXT,
        ignored INTEGER, new INTEGER DEFAULT 0, json TEXT, UNIQUE (url, video, rule, message, line)
    );
    CREATE VIEW shown AS SELECT rowid, * FROM findings WHERE NOT ignored;
    CREATE TABLE fixed (json TEXT);
    CREATE TABLE void (url TEXT, video TEXT, rule TEXT);
    CREATE TABLE videos (
        url TEXT, video TEXT, status TEXT, unverified INTEGER, title TEXT, duration INTEGER,
        json TEXT, UNIQUE (url, video)
    );
    CREATE INDEX videos_by_identity ON videos (video);
    CREATE TABLE matches (
        url TEXT, video TEXT, listing TEXT, rank INTEGER, PRIMARY KEY (url, video)
    ) WITHOUT ROWID;
"""


class Pattern(NamedTuple):
    glob: str
    total: int
    examples: list[Finding]


class VideoRow(NamedTuple):
    url: str
    video: str
    status: str
    listing: str
    title: str
    duration: int
    # As audit.json gives it.
    json: str
    # Each a rule and a message.
    findings: list[tuple[str, str]]


class Ledger:
    def __init__(self, db: sqlite3.Connection, ignores: Ignores, file_of: FileOf) -> None:
        self.db = db
        self.ignores = ignores
        self._file_of = file_of
        db.executescript(_SCHEMA)

    def add_findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            finding.file = finding.file or self._file_of(finding.url)
            self.db.execute(
                "INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                (
                    *(finding.url, finding.video or "", finding.rule, finding.message),
                    *(finding.line or 0, _RANKS[finding.severity], pattern_of(finding.url)),
                    *(self.ignores.covers(finding), msgspec.json.encode(finding).decode()),
                ),
            )

    def add_videos(self, url: str, verdicts: list[Verdict], checks: Checks) -> None:
        for verdict in verdicts:
            key, status, video = key_of(verdict), status_of(verdict), verdict.video
            # A promo on every page needs one row, not thousands.
            if not key or (status is Status.LEFT_OUT and self._has_video(key)):
                continue
            self.db.execute(
                "INSERT OR IGNORE INTO videos VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    *(url, key, status, is_unverified(verdict, checks)),
                    *(video.title or "", video.duration or 0, video_json(url, verdict)),
                ),
            )

    def add_matches(self, matches: Iterable[Match]) -> None:
        for url, key, listing, finding, completes, voids in matches:
            rank = [*_WORST_FIRST, listing].index(listing)
            self.db.execute(
                """
                INSERT INTO matches VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT DO UPDATE SET listing = ?3, rank = ?4 WHERE ?4 < rank
                """,
                (url, key, listing, rank),
            )
            self.add_findings([finding] if finding else [])
            self.db.executemany("INSERT INTO void VALUES (?, ?, ?)", ((url, key, x) for x in voids))
            if completes:
                self._make_indexable(url, key)

    def settle(self) -> None:
        """Once everything is in."""
        self.db.executescript(
            f"""
            DELETE FROM findings WHERE (url, video, rule) IN void;

            -- A page that is closed to Google, and drew no finding for it, is closed on purpose.
            UPDATE videos
            SET status = '{Status.LEFT_OUT}', json = json_set(json, '$.status', '{Status.LEFT_OUT}')
            WHERE status = '{Status.HELD_BACK}' AND NOT EXISTS (
                SELECT 1 FROM findings WHERE url = videos.url AND video = videos.video);

            DELETE FROM videos WHERE status = '{Status.LEFT_OUT}' AND (
                video IN (SELECT video FROM videos WHERE status != '{Status.LEFT_OUT}')
                OR rowid NOT IN (SELECT min(rowid) FROM videos GROUP BY video));

            -- A finding that names no video concerns all those of its page.
            CREATE TABLE affected AS
                SELECT url, video, rule, message, rank FROM shown WHERE video != ''
                UNION ALL
                SELECT url, videos.video, rule, message, rank FROM shown JOIN videos USING (url)
                WHERE shown.video = '' AND status != '{Status.LEFT_OUT}';
            CREATE INDEX affected_videos ON affected (url, video, rank);
            CREATE INDEX findings_by_pattern ON findings (rule, pattern, url, line);
            """
        )

    def counts(self) -> dict[Severity, int]:
        found = dict(self.db.execute("SELECT rank, count(*) FROM shown GROUP BY 1"))
        return {severity: found.get(rank, 0) for severity, rank in _RANKS.items()}

    def statuses(self) -> dict[Status, int]:
        return self._tally(Status, "SELECT status, count(*) FROM videos GROUP BY 1")

    def reconciliation(self) -> dict[Listing, int]:
        return self._tally(Listing, "SELECT listing, count(*) FROM matches GROUP BY 1")

    def ignored(self) -> int:
        return self._count("findings WHERE ignored")

    def unverified(self) -> int:
        return self._count("videos WHERE unverified")

    def count_new(self) -> int:
        return self._count("shown WHERE new")

    def count_fixed(self) -> int:
        return self._count("fixed")

    def at_risk(self) -> int:
        """Being missing from the sitemap does not keep Google from a video."""
        return self._count(
            f"""
            videos WHERE status = '{Status.INDEXABLE}' AND (url, video) IN (
                SELECT url, video FROM affected
                WHERE rank < {_RANKS[Severity.NOTE]} AND rule != 'not-in-sitemap')
            """
        )

    def groups(self) -> list[Group]:
        """Errors and warnings first, by videos affected."""
        query = (
            "SELECT rule, count(*) FROM (SELECT DISTINCT rule, url, video FROM affected) GROUP BY 1"
        )
        videos = dict(self.db.execute(query))
        groups = [
            self._group(RULES[rule], findings, videos.get(rule, 0))
            for rule, findings in self.db.execute("SELECT rule, count(*) FROM shown GROUP BY 1")
        ]
        return sorted(
            groups,
            key=lambda g: (g.severity is Severity.NOTE, -g.videos, _RANKS[g.severity], -g.findings),
        )

    def patterns(self, rule: str, most: int, examples: int) -> list[Pattern]:
        query = "SELECT pattern, count(*) FROM shown WHERE rule = ? GROUP BY 1 ORDER BY 2 DESC, 1"
        within = "shown WHERE rule = ? AND pattern = ? ORDER BY url, line"
        return [
            Pattern(glob, total, self._first(examples, within, rule, glob))
            for glob, total in self.db.execute(query, (rule,)).fetchmany(most)
        ]

    def first_new(self, most: int) -> list[Finding]:
        return self._first(most, f"shown WHERE new {_ORDER}")

    def first_fixed(self, most: int) -> list[Finding]:
        return self._first(most, "fixed")

    def findings(self) -> Iterator[tuple[str, bool]]:
        """Each as JSON, gravest first, and whether it is new."""
        return self.db.execute(f"SELECT json, new FROM shown {_ORDER}")

    def fixed(self) -> Iterator[str]:
        return (json for (json,) in self.db.execute("SELECT json FROM fixed"))

    def videos(self) -> Iterator[VideoRow]:
        rows = self.db.execute(
            """
            SELECT url, video, status, coalesce(listing, ''), title, duration,
                iif(listing IS NULL, json, json_set(json, '$.listing', listing)),
                (SELECT json_group_array(json_array(rule, message)) FROM affected
                 WHERE affected.url = videos.url AND affected.video = videos.video)
            FROM videos LEFT JOIN matches USING (url, video) ORDER BY videos.rowid
            """
        )
        return (VideoRow._make((*row[:-1], msgspec.json.decode(row[-1]))) for row in rows)

    def _group(self, rule: Rule, findings: int, videos: int) -> Group:
        query = "SELECT DISTINCT url FROM shown WHERE rule = ? ORDER BY pattern, url LIMIT 3"
        urls = [url for (url,) in self.db.execute(query, (rule.id,))]
        return Group(rule.id, rule.severity, rule.title, rule.fix, findings, videos, urls)

    def _make_indexable(self, url: str, key: str) -> None:
        video = "WHERE url = ?1 AND video = ?2"
        self.db.execute(
            f"DELETE FROM findings {video} AND rule IN ('missing-thumbnail', 'missing-title')",
            (url, key),
        )
        self.db.execute(
            f"UPDATE videos SET status = ?3, json = json_set(json, '$.status', ?3) {video}",
            (url, key, Status.INDEXABLE),
        )

    def _has_video(self, key: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM videos WHERE video = ?", (key,)).fetchone())

    def _count(self, rows: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _tally(self, kinds: type[E], query: str) -> dict[E, int]:
        found = dict(self.db.execute(query))
        return {kind: found.get(kind, 0) for kind in kinds}

    def _first(self, most: int, rows: str, *values: str) -> list[Finding]:
        found = self.db.execute(f"SELECT json FROM {rows} LIMIT {most}", values)
        return [msgspec.json.decode(json, type=Finding) for (json,) in found]


def pattern_of(url: str) -> str:
    """The section of the site that a URL is in, as a glob that an ignore pattern can use."""
    *folders, last = url.partition("?")[0].rstrip("/").split("/")[3:] or [""]
    if not last:
        return "/"
    kept = folders[:2] if folders and _LANGUAGE.fullmatch(folders[0]) else folders[:1]
    return "/".join(["", *(folder for folder in kept if not folder.isdigit()), "*"])
