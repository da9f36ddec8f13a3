"""Count and rank the audit's results."""

import sqlite3
from enum import StrEnum
from typing import TypeVar

from exporters.audit.audit_json import Funnel, ListingStatus, PatternObstacle, RuleSummary
from exporters.audit.findings_store import RANKS
from pipelines.model.verdicts import Status
from pipelines.rules import RULES, Severity
from pipelines.rules.catalogue import OBSTACLES

E = TypeVar("E", bound=StrEnum)

TOP_FIXES = 5
_IS_LISTED = f"status = '{Status.INDEXABLE}'"


class Tallies:
    """Reads the tables of `AuditResults`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def lost(self) -> int:
        return self._count("lost")

    def fixed(self) -> int:
        return self._count("fixed")

    def flagged(self, flag: str) -> int:
        return self._count(f"shown WHERE change = '{flag}'")

    def ignored(self) -> int:
        return self._count("findings WHERE ignored")

    def unverified(self) -> int:
        return self._count("videos WHERE unverified NOT NULL")

    def severities(self) -> dict[Severity, int]:
        found = dict(self._db.execute("SELECT rank, count(*) FROM shown GROUP BY 1"))
        return {severity: found.get(rank, 0) for severity, rank in RANKS.items()}

    def statuses(self) -> dict[Status, int]:
        return self._by_kind(Status, "SELECT status, count(*) FROM videos GROUP BY 1")

    def listings(self) -> dict[ListingStatus, int]:
        return self._by_kind(ListingStatus, "SELECT listing, count(*) FROM matches GROUP BY 1")

    def funnel(self) -> Funnel:
        query = f"""
            SELECT count(*), total({_IS_LISTED}), total({_IS_LISTED} AND watch_page),
                total({_IS_LISTED} AND obstacle IS NULL)
            FROM videos WHERE status != '{Status.LEFT_OUT}'
        """
        return Funnel(*map(int, self._db.execute(query).fetchone()))

    def obstacles(self) -> list[PatternObstacle]:
        """Largest first."""
        query = f"""
            SELECT pattern, obstacle, count(*), min(url) FROM videos
            WHERE {_IS_LISTED} AND obstacle NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2
        """
        found = []
        for pattern, name, videos, example in self._db.execute(query):
            rule = OBSTACLES[name]
            found.append(PatternObstacle(pattern, name, rule.title, rule.fix, videos, example))
        return found

    def at_risk(self) -> int:
        """Count the indexable videos that have a fault. Being in no sitemap does not count."""
        return self._count(
            f"""
            videos WHERE {_IS_LISTED} AND (url, video) IN (
                SELECT url, video FROM affected
                WHERE rank < {RANKS[Severity.NOTE]} AND rule != 'not-in-sitemap')
            """
        )

    def rules(self) -> list[RuleSummary]:
        """Errors and warnings first, by the videos that they affect."""
        videos, gained = self._affected()
        first_urls = "SELECT DISTINCT url FROM shown WHERE rule = ? ORDER BY pattern, url LIMIT 3"
        summaries = []
        query = "SELECT rule, min(rank), count(*) FROM shown GROUP BY 1"
        for id_, rank, findings in self._db.execute(query):
            severity = list(Severity)[rank]
            rule, urls = RULES[id_], [url for (url,) in self._db.execute(first_urls, (id_,))]
            counts = findings, videos.get(id_, 0), gained.get(id_, 0)
            summaries.append(RuleSummary(id_, severity, rule.title, rule.fix, *counts, urls))
        return sorted(
            summaries,
            key=lambda r: (r.severity is Severity.NOTE, -r.videos, RANKS[r.severity], -r.findings),
        )

    def _affected(self) -> tuple[dict[str, int], dict[str, int]]:
        """For each rule, the videos that it affects and those that it keeps from Google."""
        query = """
            SELECT rule, status, obstacle, count(*)
            FROM affected LEFT JOIN videos USING (url, video) GROUP BY 1, 2, 3
        """
        videos: dict[str, int] = {}
        gained: dict[str, int] = {}
        for rule, status, obstacle, count in self._db.execute(query):
            videos[rule] = videos.get(rule, 0) + count
            holds_back = status == Status.HELD_BACK and RULES[rule].holds_back
            is_obstacle = status == Status.INDEXABLE and obstacle and OBSTACLES[obstacle].id == rule
            if holds_back or is_obstacle:
                gained[rule] = gained.get(rule, 0) + count
        return videos, gained

    def _count(self, rows: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _by_kind(self, kinds: type[E], query: str) -> dict[E, int]:
        found = dict(self._db.execute(query))
        return {kind: found.get(kind, 0) for kind in kinds}


def top_fixes(rules: list[RuleSummary]) -> list[RuleSummary]:
    """Rank by videos gained, whatever the severity. Other errors and warnings fill the rest."""
    worthwhile = [rule for rule in rules if rule.gained or rule.severity is not Severity.NOTE]
    return sorted(worthwhile, key=lambda rule: (-rule.gained, RANKS[rule.severity]))[:TOP_FIXES]
