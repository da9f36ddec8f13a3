"""Count and rank the audit's results."""

import sqlite3
from collections import Counter
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

from exporters.audit.audit_json import (
    STANDINGS,
    Funnel,
    ListingStatus,
    PatternObstacle,
    RuleSummary,
    Standing,
)
from exporters.audit.findings_store import RANKS, ChangeList
from pipelines.model.verdicts import Status
from pipelines.rules import RULES, Severity
from pipelines.rules.catalogue import OBSTACLES
from pipelines.store.codec import decode

E = TypeVar("E", bound=StrEnum)

TOP_FIXES = 5
_IS_LISTED = f"status = '{Status.INDEXABLE}'"
_IS_ELIGIBLE = f"step = {STANDINGS.index(Standing.ELIGIBLE)}"
_UNSEEN_PLAYER = ("player-placeholder", "script-only", "player-not-seen", "not-measured")


class Tallies:
    """Reads the tables of `AuditResults`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def changes(self, name: ChangeList) -> int:
        return self._count(f"changes WHERE list = '{name}'")

    def fixed(self) -> int:
        return self._count("fixed")

    def flagged(self, flag: str) -> int:
        return self._count(f"shown WHERE change = '{flag}'")

    def ignored(self) -> int:
        return self._count("findings WHERE ignored")

    def unverified(self) -> int:
        return self._count("videos WHERE best AND unverified NOT NULL")

    def unanswered(self) -> int:
        """Count the videos that might stand higher, had every check been answered."""
        return self._count("videos WHERE best AND in_doubt")

    def unseen_players(self) -> int:
        """Count the eligible videos whose player only a browser could confirm."""
        return self._count(
            f"""
            videos WHERE best AND {_IS_ELIGIBLE} AND EXISTS (
                SELECT 1 FROM findings WHERE url = videos.url AND video IN ('', videos.video)
                AND rule IN {_UNSEEN_PLAYER})
            """
        )

    def severities(self) -> dict[Severity, int]:
        found = dict(self._db.execute("SELECT rank, count(*) FROM shown GROUP BY 1"))
        return {severity: found.get(rank, 0) for severity, rank in RANKS.items()}

    def statuses(self) -> dict[Status, int]:
        query = "SELECT status, count(*) FROM videos WHERE best OR unit IS NULL GROUP BY 1"
        return self._by_kind(Status, query)

    def listings(self) -> dict[ListingStatus, int]:
        return self._by_kind(ListingStatus, "SELECT listing, count(*) FROM matches GROUP BY 1")

    def funnel(self) -> Funnel:
        query = "SELECT step, count(*) FROM videos WHERE best GROUP BY 1"
        return Funnel.of(dict(self._db.execute(query)))

    def obstacles(self) -> list[PatternObstacle]:
        """Largest first."""
        query = f"""
            SELECT pattern, obstacle, count(*), min(url) FROM videos
            WHERE best AND {_IS_LISTED} AND obstacle NOT NULL AND (watch_page OR unit NOT IN placed)
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2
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
            videos WHERE best AND {_IS_LISTED} AND (url, video) IN (
                SELECT url, video FROM affected
                WHERE rank < {RANKS[Severity.NOTE]} AND rule != 'not-in-sitemap')
            """
        )

    def rules(self) -> list[RuleSummary]:
        """Errors and warnings first, by the videos that they affect."""
        videos, gains = self._affected(), self._gains()
        first_urls = "SELECT DISTINCT url FROM shown WHERE rule = ? ORDER BY pattern, url LIMIT 3"
        summaries = []
        query = "SELECT rule, min(rank), count(*) FROM shown GROUP BY 1"
        for id_, rank, findings in self._db.execute(query):
            severity = list(Severity)[rank]
            rule, urls = RULES[id_], [url for (url,) in self._db.execute(first_urls, (id_,))]
            counts = findings, videos.get(id_, 0), *gains.get(id_, (0, 0, []))
            summaries.append(RuleSummary(id_, severity, rule.title, rule.advice, *counts, urls))
        return sorted(
            summaries,
            key=lambda r: (r.severity is Severity.NOTE, -r.videos, RANKS[r.severity], -r.findings),
        )

    def _affected(self) -> dict[str, int]:
        """Count each rule's videos. Having no sitemap is one finding that concerns them all."""
        query = """
            SELECT rule, count(DISTINCT coalesce(unit, video))
            FROM affected LEFT JOIN videos USING (url, video) GROUP BY 1
        """
        unlisted = "videos JOIN matches USING (url, video) WHERE best AND listing = 'unlisted'"
        return {"not-in-sitemap": self._count(unlisted)} | dict(self._db.execute(query))

    def _gains(self) -> dict[str, tuple[int, int, list[str]]]:
        """For each rule: the videos that its fix gains, those that need more, and what."""
        query = f"""
            SELECT rule, unit, instr(sole_fixes, json_quote(rule)) > 0 AS is_enough, obstacles
            FROM affected JOIN videos USING (url, video)
            WHERE instr(obstacles, json_quote(rule))
            AND unit IN (SELECT unit FROM videos WHERE best AND NOT {_IS_ELIGIBLE})
            ORDER BY 1, 2, is_enough DESC, json_array_length(obstacles)
        """
        gains = {}
        for rule, rows in groupby(self._db.execute(query), itemgetter(0)):
            gained, waiting, others = 0, 0, Counter[str]()
            for _, (nearest, *_) in groupby(rows, itemgetter(1)):
                if nearest[2]:
                    gained += 1
                elif not RULES[rule].unchecked:
                    waiting += 1
                    others.update(each for each in decode(nearest[3], list[str]) if each != rule)
            gains[rule] = gained, waiting, [other for other, _ in others.most_common()]
        return gains

    def _count(self, rows: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def _by_kind(self, kinds: type[E], query: str) -> dict[E, int]:
        found = dict(self._db.execute(query))
        return {kind: found.get(kind, 0) for kind in kinds}


def top_fixes(rules: list[RuleSummary]) -> list[RuleSummary]:
    """Rank by videos gained, then by those that need more. Errors and warnings follow."""
    worthwhile = [x for x in rules if x.gained or x.needing_more or x.severity is not Severity.NOTE]
    return sorted(worthwhile, key=lambda x: (-x.gained, -x.needing_more, RANKS[x.severity]))[
        :TOP_FIXES
    ]
