"""Follow each video from the last audit to this one, and list those whose standing has changed."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from exporters.audit.audit_json import STANDINGS, ListingStatus, Standing, VideoChange
from exporters.audit.findings_store import AuditResults
from exporters.audit.video_rows import MARKUP, PICTURE, PLAYER, rests_on
from pipelines.history.diff import diff
from pipelines.history.results_table import Results
from pipelines.model.fault import Reason
from pipelines.model.results import Listing
from pipelines.model.verdicts import Status
from pipelines.model.video import Video
from pipelines.rules import RULES, Finding
from pipelines.store.audits import Reported
from pipelines.store.codec import decode, encode
from pipelines.store.database import scratch_database
from pipelines.store.identities import Identities

_LISTED, _ELIGIBLE = map(STANDINGS.index, (Standing.LISTED, Standing.ELIGIBLE))
_CURRENT = """
    SELECT url, status, step, watch_page, in_doubt, language, coalesce(listing, ''), needs_sitemap,
        coalesce(unverified, ''), parts, title, thumbnail, keys
    FROM videos LEFT JOIN matches USING (url, video) WHERE unit NOT NULL
    ORDER BY url, videos.rowid
"""
_HAS_RISEN = {
    Standing.FOUND: "It is new, and cannot be listed yet.",
    Standing.LISTED: "It can now be listed.",
    Standing.WATCH_PAGE: "It is now on a watch page.",
    Standing.ELIGIBLE: "It is now eligible.",
}


class TrackedVideo(Listing):
    """What the state keeps about one video of one page: the last that was known for certain."""

    status: Status = Status.INDEXABLE
    eligible: bool = False
    # None if the audit that recorded it did not tell languages apart.
    language: str | None = None
    listing: str = ""
    needs_sitemap: bool = False
    # See `VideoRow` for these two.
    unverified: str = ""
    parts: str = ""
    # The step at which the last audit counted it, if that audit could not judge it.
    counted_as: int | None = None

    @property
    def step(self) -> int:
        """Its place in `STANDINGS`."""
        if self.status is not Status.INDEXABLE:
            return 1
        return _ELIGIBLE if self.eligible else _LISTED + self.watch_page

    def was_untested_for(self, rule: str, now: "TrackedVideo") -> bool:
        """Tell whether that fault may have been there, unseen, when this record was made."""
        if "thumbnail-check" in RULES[rule].needs:
            is_same_file = now.video.thumbnail_loc in (None, self.video.thumbnail_loc)
        else:
            is_same_file = now.key == self.key
        return is_same_file and rests_on(rule, self.unverified)

    def is_worse_than(self, before: "TrackedVideo") -> bool:
        was_in_sitemap = before.listing in (ListingStatus.RIGHT, ListingStatus.DIFFERENT)
        is_in_none = self.listing in (ListingStatus.UNLISTED, ListingStatus.GONE)
        return _is_loss(before.step, self.step) or (was_in_sitemap and is_in_none)


class _Fate(NamedTuple):
    """What has become of one row of the last audit."""

    before: TrackedVideo
    now: TrackedVideo | None
    # If the row is no longer on its page.
    reason: Reason | None
    why: str
    is_unknown: bool


class VideoHistory:
    """Call `compare` once the audit's tables are settled, and `remember` once they are written."""

    def __init__(
        self, reported: Reported, results: Results, tables: AuditResults, has_baseline: bool
    ) -> None:
        self._has_baseline = has_baseline
        self._reported = reported
        self._results = results
        self._tables = tables
        self._db = tables.db
        # The earlier videos that this audit could not judge.
        self._kept: list[TrackedVideo] = []
        # By page, the keys of those, of the ones that are worse off, and of those with less markup.
        self._unknown: dict[str, set[str]] = defaultdict(set)
        # The unknown ones that are not even listed, so that nothing about them was tested.
        self._unseen: dict[str, set[str]] = defaultdict(set)
        self._worse: dict[str, set[str]] = defaultdict(set)
        self._stripped: dict[str, set[str]] = defaultdict(set)
        # Those of the last that have lost all their markup, or every picture of their own.
        self._bared: dict[str, set[str]] = defaultdict(set)
        # For a page and key of the last audit, the page and key that the video has now.
        self._moves: dict[tuple[str, str], tuple[str, str]] = {}
        # The videos whose checks the last audit did not send, as they were and as they are.
        self._unverified: dict[tuple[str, str], tuple[TrackedVideo, TrackedVideo]] = {}
        # How many videos the last audit counted at each step.
        self.earlier_steps: Counter[int] = Counter()

    def needed_sitemap(self, url: str, key: str) -> bool:
        return (url, key) in self._completed_by_sitemap

    def compare(self, had_seen_all: bool, is_partial: bool) -> None:
        """List the changes in the tables. `had_seen_all` if an earlier audit was complete."""
        self._db.execute("CREATE TABLE followed (unit PRIMARY KEY, is_counted) WITHOUT ROWID")
        with closing(scratch_database()) as db:
            for fates in self._by_video(db, is_partial):
                self._compare_video(fates, had_seen_all)
        query = """
            SELECT url, video, title, step, unit IN (SELECT unit FROM followed) FROM videos
            WHERE best AND unit NOT IN (SELECT unit FROM followed WHERE is_counted)
        """
        for url, key, title, step, was_known in self._db.execute(query):
            now = STANDINGS[step]
            why = "It is new." if step > 1 else _HAS_RISEN[now]
            why = "It now counts as a video of its own." if was_known else why
            change = VideoChange(url, key, title or None, why, Standing.ABSENT, now)
            self._tables.add_change("other_changes" if was_known else "added", change)

    def follow(self, finding: Finding) -> Finding:
        """Move a finding of the last audit to where its video is now."""
        moved = self._moves.get((finding.url, finding.video or ""))
        return replace(finding, url=moved[0], video=moved[1]) if moved else finding

    def is_unknown(self, finding: Finding) -> bool:
        """Tell whether this audit could not judge the finding's video."""
        is_of_page = RULES[finding.rule].blocks == "page"
        return _concerns(finding, self._unseen if is_of_page else self._unknown)

    def was_silenced(self, finding: Finding) -> bool:
        """Tell whether a finding has gone only because what it was about has been taken away."""
        rule = RULES[finding.rule]
        if "markup" in rule.needs:
            query = "SELECT 1 FROM videos WHERE url = ? AND instr(parts, ?)"
            return not self._db.execute(query, (finding.url, MARKUP)).fetchone()
        is_about_parts = rule.topic in ("markup", "visibility")
        return (
            _concerns(finding, self._worse)
            or (is_about_parts and _concerns(finding, self._stripped))
            or ("thumbnail-check" in rule.needs and _concerns(finding, self._bared))
        )

    def has_left_sitemap(self, url: str) -> bool:
        """Tell whether a page's video is worse off, as it is once its entry has been deleted."""
        return url in self._worse

    def was_untested(self, finding: Finding) -> bool:
        """Tell whether the last audit did not send the check that a current finding rests on."""
        pair = self._unverified.get((finding.url, finding.video or ""))
        return bool(pair and pair[0].was_untested_for(finding.rule, pair[1]))

    def remember(self) -> None:
        """A video that could not be judged keeps its earlier record for the next audit."""
        judged = (x for x in self._current() if x.key not in self._unknown.get(x.loc, ()))
        self._reported.replace_videos(map(encode, chain(judged, self._kept)))

    def _by_video(self, db: sqlite3.Connection, is_partial: bool) -> Iterator[list[_Fate]]:
        """Follow each row of the last audit, and gather the rows that it counted as one video."""
        identities = Identities(db)
        db.execute("CREATE TABLE fates (key, language, step, fate)")
        for before, now in diff(self._earlier(), self._current()):
            if before:
                identities.add(before.keys)
                language = now.language if now and before.language is None else before.language
                fate = self._follow_row(before, now, is_partial)
                row = before.key, language or "", before.step, encode(fate)
                db.execute("INSERT INTO fates VALUES (?, ?, ?, ?)", row)
        query = "SELECT identity(key), language, fate FROM fates ORDER BY 1, 2, step DESC, rowid"
        for _, rows in groupby(db.execute(query), itemgetter(0, 1)):
            yield [decode(row[2], _Fate) for row in rows]

    def _follow_row(
        self, before: TrackedVideo, now: TrackedVideo | None, is_partial: bool
    ) -> _Fate:
        here = now if now and now.loc == before.loc else None
        if here and before.unverified and here.unverified != before.unverified:
            self._unverified[here.loc, here.key] = before, here
        reason, why = (None, "") if here else self._results.why_not_listed(before)
        # A partial audit may have stopped before it reached a redirect's target.
        is_unknown = (
            now.counted_as is not None
            if now
            else reason in (Reason.NOT_SEEN, Reason.EXCLUDED)
            or (reason is Reason.PAGE_RETIRED and is_partial)
        )
        if is_unknown:
            kept = replace(before, counted_as=0)
            if now:
                place = {"loc": now.loc, "keys": now.keys, "language": now.language}
                kept = replace(before, counted_as=now.step, **place)
            self._kept.append(kept)
            self._unknown[kept.loc].add(kept.key)
            if not now or now.status is not Status.INDEXABLE:
                self._unseen[kept.loc].add(kept.key)
        elif not now or now.is_worse_than(before):
            self._worse[before.loc].add(before.key)
        elif removed := {*before.parts.split()} - {*now.parts.split()}:
            self._stripped[now.loc].add(now.key)
            if removed & {MARKUP, PICTURE}:
                self._bared[now.loc].add(now.key)
            if PLAYER in removed:
                self._tables.report_removed_player(now.loc, now.key)
        is_followed = now and (is_unknown or not now.is_worse_than(before))
        if now and is_followed and (now.loc, now.key) != (before.loc, before.key):
            self._moves[before.loc, before.key] = now.loc, now.key
        return _Fate(before, now, reason, why, is_unknown)

    def _compare_video(self, fates: list[_Fate], had_seen_all: bool) -> None:
        """`fates` has the video's best page of the last audit first."""
        best, (url, key, step) = fates[0], self._claim_successor(fates)
        before = best.before
        counted = max(
            x.before.step if x.before.counted_as is None else x.before.counted_as for x in fates
        )
        self.earlier_steps[counted] += 1
        if step == counted and not _is_loss(before.step, step):
            return
        change = VideoChange(
            before.loc, before.key, before.video.title, "", STANDINGS[counted], STANDINGS[step]
        )
        if step >= before.step:
            is_added = step > before.step
            why = _HAS_RISEN[change.now] if is_added else "It could be checked again."
            change = replace(change, loc=url, video=key, why=why)
            self._tables.add_change("added" if is_added else "other_changes", change)
        elif (excuse := self._excuse(fates, step, had_seen_all)) is None:
            self._add_lost(best, change)
        elif step != counted:
            why = excuse or self._explained(best, change)[0].why
            self._tables.add_change("other_changes", replace(change, why=why))

    def _claim_successor(self, fates: list[_Fate]) -> tuple[str, str, int]:
        """Find the best page that the video has now. No other earlier video can then claim it."""
        query = """
            SELECT best.unit, best.url, best.video, best.step FROM videos
            JOIN videos AS best ON best.unit = videos.unit AND best.best
            WHERE videos.url = ? AND videos.video = ?
            AND NOT EXISTS (SELECT 1 FROM followed WHERE unit = best.unit AND is_counted)
        """
        rows = (self._db.execute(query, (x.now.loc, x.now.key)) for x in fates if x.now)
        found = sorted(dict.fromkeys(chain.from_iterable(rows)), key=lambda row: -row[3])
        claims = ((row[0], row is found[0]) for row in found)
        self._db.executemany("REPLACE INTO followed VALUES (?, ?)", claims)
        return tuple(found[0][1:]) if found else ("", "", 0)

    def _excuse(self, fates: list[_Fate], step: int, had_seen_all: bool) -> str | None:
        """Say why a fall is no loss, or give None if it is one. "" leaves that to its findings."""
        before, now = fates[0].before, fates[0].now
        if not _is_loss(before.step, step):
            return ""
        for fate in fates:
            if fate.is_unknown and not _is_loss(before.step, fate.before.step):
                if fate.reason is Reason.EXCLUDED:
                    return "It is now excluded from the audit."
                return "It could not be checked this time."
        if now and not step:
            return "It now counts as one with another video."
        if not now and not had_seen_all and self._results.of(before):
            # Only the rest of the site could show that it is furniture, or another page's video.
            return ""
        obstacles = self._obstacles(now) if now else []
        if now and obstacles and all(before.was_untested_for(rule, now) for rule in obstacles):
            return ""
        return None

    def _add_lost(self, fate: _Fate, change: VideoChange) -> None:
        change, is_ignored = self._explained(fate, change)
        # A live site has retired the page on purpose, but a pull request has yet to be approved.
        is_intended = fate.reason is Reason.PAGE_RETIRED and not (fate.now or self._has_baseline)
        self._tables.add_change("lost", change, is_alarm=not (is_intended or is_ignored))

    def _explained(self, fate: _Fate, change: VideoChange) -> tuple[VideoChange, bool]:
        """Add why the video has fallen and what to do, and tell whether that cause is ignored."""
        if now := fate.now:
            about = self._tables.findings_about(now.loc, now.key)
            causes = (x for rule in self._obstacles(now) for x in about if x[0].rule == rule)
            for finding, is_ignored in causes:
                rule = RULES[finding.rule]
                cause = {"rule": rule.id, "severity": finding.severity, "fix": rule.fix}
                place = {"loc": now.loc, "video": now.key}
                return replace(change, why=finding.message, **place, **cause), is_ignored
        result = self._results.of(now or fate.before)
        why = (result.detail or "It is left out.") if result else f"The {fate.why}."
        rule = RULES["video-lost"]
        return replace(change, why=why, rule=rule.id, severity=rule.severity, fix=rule.fix), False

    def _obstacles(self, video: TrackedVideo) -> list[str]:
        query = "SELECT obstacles FROM videos WHERE url = ? AND video = ?"
        return decode(self._db.execute(query, (video.loc, video.key)).fetchone()[0], list[str])

    @cached_property
    def _completed_by_sitemap(self) -> set[tuple[str, str]]:
        return {(each.loc, each.key) for each in self._earlier() if each.needs_sitemap}

    def _earlier(self) -> Iterator[TrackedVideo]:
        return (decode(text, TrackedVideo) for text in self._reported.videos())

    def _current(self) -> Iterator[TrackedVideo]:
        for url, status, step, watch_page, in_doubt, *rest in self._db.execute(_CURRENT):
            language, listing, needs_sitemap, unverified, parts, title, thumbnail, keys = rest
            yield TrackedVideo(
                loc=url,
                video=Video(thumbnail, title or None),
                keys=decode(keys, list[str]),
                watch_page=bool(watch_page),
                status=Status(status),
                eligible=step == _ELIGIBLE,
                language=language,
                listing=listing,
                needs_sitemap=bool(needs_sitemap),
                unverified=unverified,
                parts=parts,
                counted_as=step if in_doubt else None,
            )


def _is_loss(before: int, now: int) -> bool:
    """Tell whether a video that goes from one step to another stops being listed or eligible."""
    return now < _LISTED <= before or now < _ELIGIBLE <= before


def _concerns(finding: Finding, keys_by_page: Mapping[str, set[str]]) -> bool:
    keys = keys_by_page.get(finding.url, set())
    return finding.video in keys if finding.video else bool(keys)
