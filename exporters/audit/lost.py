"""Follow each video from the last audit to this one, and find those that were lost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from exporters.audit.audit_json import ListingStatus, LostVideo
from exporters.audit.findings_store import AuditResults
from exporters.audit.video_rows import rests_on
from pipelines.history.diff import diff
from pipelines.history.results_table import Results
from pipelines.model.fault import Reason
from pipelines.model.results import Listing
from pipelines.model.verdicts import Status
from pipelines.model.video import Video
from pipelines.rules import RULES, Finding
from pipelines.store.audits import Reported
from pipelines.store.codec import decode, encode

_CURRENT = f"""
    SELECT url, status, obstacle IS NULL, coalesce(listing, ''), needs_sitemap, title, thumbnail,
        keys, coalesce(unverified, '')
    FROM videos LEFT JOIN matches USING (url, video) WHERE status != '{Status.LEFT_OUT}'
    ORDER BY url, videos.rowid
"""


class TrackedVideo(Listing):
    """What the state keeps about one video of one page, from audit to audit."""

    status: Status = Status.INDEXABLE
    eligible: bool = False
    listing: str = ""
    needs_sitemap: bool = False
    # The checks that were never sent. See `VideoRow`.
    unverified: str = ""

    def was_untested_for(self, rule: str, now: "TrackedVideo") -> bool:
        """Tell whether that fault may have been there, unseen, when this record was made."""
        if "thumbnail-check" in RULES[rule].needs:
            is_same_file = now.video.thumbnail_loc in (None, self.video.thumbnail_loc)
        else:
            is_same_file = now.key == self.key
        return is_same_file and rests_on(rule, self.unverified)

    def is_worse_than(self, before: "TrackedVideo") -> bool:
        return (
            (before.status is Status.INDEXABLE and self.status is not Status.INDEXABLE)
            or (before.eligible and not self.eligible)
            or (
                before.listing in (ListingStatus.RIGHT, ListingStatus.DIFFERENT)
                and self.listing in (ListingStatus.UNLISTED, ListingStatus.GONE)
            )
        )


class VideoHistory:
    """Call `compare` once the audit's tables are settled, and `remember` once they are written."""

    def __init__(self, reported: Reported, results: Results, tables: AuditResults) -> None:
        self._reported = reported
        self._results = results
        self._tables = tables
        # The earlier videos that this audit could not judge.
        self._kept: list[TrackedVideo] = []
        # By page, the keys of those, and of the ones that are worse off.
        self._unknown: dict[str, set[str]] = defaultdict(set)
        self._worse: dict[str, set[str]] = defaultdict(set)
        # For a page and key of the last audit, the page and key that the video has now.
        self._moves: dict[tuple[str, str], tuple[str, str]] = {}
        # The videos whose checks the last audit did not send, as they were and as they are.
        self._unverified: dict[tuple[str, str], tuple[TrackedVideo, TrackedVideo]] = {}

    def needed_sitemap(self, url: str, key: str) -> bool:
        return (url, key) in self._completed_by_sitemap

    def compare(self, had_seen_all: bool, is_partial: bool) -> None:
        """Add the lost videos to the tables. `had_seen_all` if an earlier audit was complete."""
        for before, now in diff(self._earlier(), self._current()) if any(self._earlier()) else ():
            if before:
                self._compare_video(before, now, had_seen_all, is_partial)

    def follow(self, finding: Finding) -> Finding:
        """Move a finding of the last audit to where its video is now."""
        moved = self._moves.get((finding.url, finding.video or ""))
        return replace(finding, url=moved[0], video=moved[1]) if moved else finding

    def is_unknown(self, finding: Finding) -> bool:
        """Tell whether this audit could not judge the finding's video."""
        return _concerns(finding, self._unknown)

    def is_worse_off(self, finding: Finding) -> bool:
        """Tell whether its video, or any video of its page if it names none, is worse off."""
        return _concerns(finding, self._worse)

    def was_untested(self, finding: Finding) -> bool:
        """Tell whether the last audit did not send the check that a current finding rests on."""
        pair = self._unverified.get((finding.url, finding.video or ""))
        return bool(pair and pair[0].was_untested_for(finding.rule, pair[1]))

    def remember(self) -> None:
        """A video that could not be judged keeps its earlier status for the next audit."""
        judged = (x for x in self._current() if x.key not in self._unknown.get(x.loc, ()))
        self._reported.replace_videos(map(encode, chain(judged, self._kept)))

    def _compare_video(
        self, before: TrackedVideo, now: TrackedVideo | None, had_seen_all: bool, is_partial: bool
    ) -> None:
        here = now if now and now.loc == before.loc else None
        if here and before.unverified and here.unverified != before.unverified:
            self._unverified[here.loc, here.key] = before, here
        reason, why = (None, "") if here else self._results.why_not_listed(before)
        # A partial audit may have stopped before it reached a redirect's target.
        is_unseen = reason in (Reason.NOT_SEEN, Reason.EXCLUDED) or (
            reason is Reason.PAGE_RETIRED and is_partial and not now
        )
        if is_unseen or (now and now.status is Status.UNCHECKED):
            self._kept.append(before)
            self._unknown[before.loc].add(before.key)
        elif now and not now.is_worse_than(before):
            if (now.loc, now.key) != (before.loc, before.key):
                self._moves[before.loc, before.key] = now.loc, now.key
        else:
            self._worse[before.loc].add(before.key)
            if self._is_lost(before, here, reason, had_seen_all):
                self._add_lost(before, here, reason, why)

    def _is_lost(
        self,
        before: TrackedVideo,
        now: TrackedVideo | None,
        reason: Reason | None,
        had_seen_all: bool,
    ) -> bool:
        if before.status is not Status.INDEXABLE:
            return False
        if now:
            return now.status is not Status.INDEXABLE
        is_on_page = self._results.of(before) is not None
        if is_on_page and not had_seen_all:
            # Only the rest of the site could show that it is furniture, or another page's video.
            return False
        # The page may have handed it on to one that is as good.
        query = f"SELECT 1 FROM videos WHERE video = ? AND status = '{Status.INDEXABLE}'"
        query += " AND obstacle IS NULL" if before.eligible else ""
        is_elsewhere = self._tables.db.execute(query, (before.key,)).fetchone()
        return not (is_elsewhere and (is_on_page or reason is Reason.PAGE_RETIRED))

    def _add_lost(
        self, before: TrackedVideo, here: TrackedVideo | None, reason: Reason | None, why: str
    ) -> None:
        query = "SELECT rule, message FROM findings WHERE url = ? AND video = ?"
        found = self._tables.db.execute(query, (here.loc, here.key)) if here else ()
        blockers = {rule: message for rule, message in found if RULES[rule].holds_back}
        if here and blockers and all(before.was_untested_for(rule, here) for rule in blockers):
            return
        result = self._results.of(here or before)
        sentence = (result.detail or "It is left out.") if result else f"The {why}."
        lost = LostVideo(
            before.loc, before.key, before.video.title, next(iter(blockers.values()), sentence)
        )
        self._tables.add_lost(lost, has_vanished=not (here or reason is Reason.PAGE_RETIRED))

    @cached_property
    def _completed_by_sitemap(self) -> set[tuple[str, str]]:
        return {(each.loc, each.key) for each in self._earlier() if each.needs_sitemap}

    def _earlier(self) -> Iterator[TrackedVideo]:
        return (decode(text, TrackedVideo) for text in self._reported.videos())

    def _current(self) -> Iterator[TrackedVideo]:
        for url, status, is_clear, listing, needs_sitemap, *rest in self._tables.db.execute(
            _CURRENT
        ):
            title, thumbnail, keys, unverified = rest
            yield TrackedVideo(
                loc=url,
                video=Video(thumbnail, title or None),
                keys=decode(keys, list[str]),
                status=Status(status),
                eligible=bool(is_clear) and status == Status.INDEXABLE,
                listing=listing,
                needs_sitemap=bool(needs_sitemap),
                unverified=unverified,
            )


def _concerns(finding: Finding, keys_by_page: Mapping[str, set[str]]) -> bool:
    keys = keys_by_page.get(finding.url, set())
    return finding.video in keys if finding.video else bool(keys)
