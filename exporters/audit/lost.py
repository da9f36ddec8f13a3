"""Follow each video from the last audit to this one, and find those that were lost."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from exporters.audit.results import AuditResults
from exporters.audit.summary import ListingStatus, LostVideo
from exporters.audit.videos import rests_on
from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.record import Record
from pipelines.model.standing import Status
from pipelines.model.verdicts import Verdict
from pipelines.rules import RULES, Finding
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.audits import Audits
from pipelines.store.codec import decode, encode

_CURRENT = f"""
    SELECT url, video, status, obstacle IS NULL, coalesce(listing, ''), needs_sitemap, title,
        thumbnail, keys, coalesce(unverified, '')
    FROM videos LEFT JOIN matches USING (url, video) WHERE status != '{Status.LEFT_OUT}'
"""


class TrackedVideo(Record):
    """What the state keeps about one video of one page, from audit to audit."""

    url: str
    video: str
    status: Status
    eligible: bool = False
    listing: str = ""
    needs_sitemap: bool = False
    title: str = ""
    thumbnail: str | None = None
    keys: list[str] = []
    # The checks that were never sent. See `VideoRow`.
    unverified: str = ""

    def traits(self) -> list[tuple[str, str]]:
        """Return pairs of a page and a value by which to recognise it, surest first.

        On its own page, a thumbnail or title will do. On any other page, only a key will.
        """
        on_page = filter(None, [*self.keys, self.thumbnail, self.title])
        return [*((self.url, trait) for trait in on_page), *(("", key) for key in self.keys)]

    def was_untested_for(self, rule: str, now: "TrackedVideo") -> bool:
        """Tell whether that fault may have been there, unseen, when this record was made."""
        if "thumbnail-check" in RULES[rule].needs:
            is_same_file = now.thumbnail in (None, self.thumbnail)
        else:
            is_same_file = now.video == self.video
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


class _PageNow:
    """What this audit saw at one URL. It is looked up only if a video is missing or worse off."""

    def __init__(self, url: str, store: Store, judge: Judge) -> None:
        self._url = url
        self._store = store
        self._judge = judge

    @cached_property
    def _page(self) -> Page | None:
        return self._store.pages.get(self._url)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """By each of their videos' keys."""
        page = self._page
        verdicts = self._judge.selected(page).verdicts if page and page.videos else []
        return {key: verdict for verdict in verdicts for key in verdict.seen.keys}

    @property
    def redirects(self) -> bool:
        return self._page is not None and self._page.outcome is Outcome.MOVED

    @property
    def is_retired(self) -> bool:
        return self._page is not None and self._page.is_retired

    def can_tell_of(self, key: str, is_partial: bool) -> bool:
        """Tell whether a video's absence from the results means that the site changed."""
        verdict = self.verdicts.get(key)
        if self._judge.policy.excluded(self._url) or (
            verdict and verdict.reason is Reason.EXCLUDED
        ):
            return False
        if self._page is None:
            return not is_partial
        return self._page.outcome is not None and not self._page.last_error

    def why_not(self, key: str) -> str:
        """Say why the video is not indexable here."""
        page, verdict = self._page, self.verdicts.get(key)
        if verdict:
            return verdict.detail or "It is left out."
        if page is None:
            return "The page is no longer on the site."
        return {
            Outcome.GONE: f"The page answers {page.status}.",
            Outcome.MOVED: f"The page redirects to {page.redirect}.",
            Outcome.NOT_A_PAGE: "The URL is no longer a web page.",
        }.get(page.outcome or Outcome.OK, "The page loads without it.")


class VideoHistory:
    """Call `compare` once the results are settled, and `remember` once they are written."""

    def __init__(self, store: Store, judge: Judge, results: AuditResults) -> None:
        self._store = store
        self._judge = judge
        self._results = results
        self._db = results.db
        self._audits = Audits(store.db)
        self._is_partial = store.runs.coverage().pending > 0
        # For a page and key of the last audit, the page and key that the video has now.
        self._moves: dict[tuple[str, str], tuple[str, str]] = {}
        self._db.executescript(
            """
            CREATE TABLE earlier (url, video, json, is_kept, is_worse, UNIQUE (url, video));
            CREATE TABLE arrivals (url, trait, page, video);
            CREATE INDEX arrivals_by_trait ON arrivals (url, trait);
            CREATE INDEX arrivals_by_video ON arrivals (page, video);
            """
        )
        earlier = ((decode(text, TrackedVideo), text) for text in self._audits.videos())
        self._db.executemany(
            "INSERT OR IGNORE INTO earlier VALUES (?, ?, ?, 0, 0)",
            ((video.url, video.video, text) for video, text in earlier),
        )

    def needed_sitemap(self, url: str, key: str) -> bool:
        before = self._earlier(url, key)
        return bool(before and before.needs_sitemap)

    def compare(self, had_seen_all: bool) -> None:
        """Add the lost videos to the results. `had_seen_all` if an earlier audit was complete."""
        if not self._db.execute("SELECT 1 FROM earlier").fetchone():
            return
        for video in self._current("AND (url, video) NOT IN (SELECT url, video FROM earlier)"):
            rows = ((*trait, video.url, video.video) for trait in video.traits())
            self._db.executemany("INSERT INTO arrivals VALUES (?, ?, ?, ?)", rows)
        texts = self._db.execute("SELECT json FROM earlier ORDER BY url, video")
        earlier = (decode(text, TrackedVideo) for (text,) in texts)
        for url, videos in groupby(earlier, attrgetter("url")):
            page = _PageNow(url, self._store, self._judge)
            for before in videos:
                self._compare_video(before, page, had_seen_all)

    def follow(self, finding: Finding) -> Finding:
        """Move a finding of the last audit to where its video is now."""
        moved = self._moves.get((finding.url, finding.video or ""))
        return replace(finding, url=moved[0], video=moved[1]) if moved else finding

    def is_unknown(self, finding: Finding) -> bool:
        """Tell whether this audit could not judge the finding's video."""
        return self._is_flagged("is_kept", finding)

    def was_untested(self, finding: Finding) -> bool:
        """Tell whether the last audit did not send the check that a current finding rests on."""
        before = self._earlier(finding.url, finding.video or "")
        now = before and before.unverified and self._now(before.url, before.video)
        return bool(before and now and before.was_untested_for(finding.rule, now))

    def is_worse_off(self, finding: Finding) -> bool:
        """Tell whether its video, or any video of its page if it names none, is worse off."""
        return self._is_flagged("is_worse", finding)

    def remember(self) -> None:
        """A video that could not be judged keeps its earlier status for the next audit."""
        kept = "SELECT {} FROM earlier WHERE is_kept"
        judged = self._current(f"AND (url, video) NOT IN ({kept.format('url, video')})")
        self._audits.replace_videos(map(encode, judged))
        self._audits.add_videos(text for (text,) in self._db.execute(kept.format("json")))

    def _compare_video(self, before: TrackedVideo, page: _PageNow, had_seen_all: bool) -> None:
        now = self._now(before.url, before.video)
        if not now and page.can_tell_of(before.video, self._is_partial):
            now = self._arrival_like(before)
            # This audit may have stopped before it reached the redirect's target.
            is_unknown = not now and page.redirects and self._is_partial
        else:
            is_unknown = not now
        if is_unknown or (now and now.status is Status.UNCHECKED):
            self._flag("is_kept", before)
        elif now and not now.is_worse_than(before):
            if (now.url, now.video) != (before.url, before.video):
                self._moves[before.url, before.video] = now.url, now.video
        else:
            self._flag("is_worse", before)
            here = now if now and now.url == before.url else None
            if self._is_lost(before, here, page, had_seen_all):
                blockers = self._blockers_of(here) if here else {}
                if here and blockers and all(before.was_untested_for(r, here) for r in blockers):
                    return
                why = next(iter(blockers.values()), None) or page.why_not((here or before).video)
                self._results.add_lost(
                    LostVideo(before.url, before.video, before.title or None, why),
                    has_vanished=not (here or page.is_retired),
                )

    def _arrival_like(self, before: TrackedVideo) -> TrackedVideo | None:
        """Find it among the videos that are new to their pages: a file or a page may move."""
        query = "SELECT page, video FROM arrivals WHERE url = ? AND trait = ?"
        for trait in before.traits():
            if found := self._db.execute(query, trait).fetchone():
                self._db.execute("DELETE FROM arrivals WHERE page = ? AND video = ?", found)
                return self._now(*found)
        return None

    def _blockers_of(self, video: TrackedVideo) -> dict[str, str]:
        """Return the message of each rule that holds it back."""
        query = "SELECT rule, message FROM findings WHERE url = ? AND video = ?"
        found = self._db.execute(query, (video.url, video.video))
        return {rule: message for rule, message in found if RULES[rule].holds_back}

    def _is_lost(
        self, before: TrackedVideo, now: TrackedVideo | None, page: _PageNow, had_seen_all: bool
    ) -> bool:
        if before.status is not Status.INDEXABLE:
            return False
        if now:
            return now.status is not Status.INDEXABLE
        is_on_page = before.video in page.verdicts
        if is_on_page and not had_seen_all:
            # Only the rest of the site could show that it is furniture, or another page's video.
            return False
        # The page may have handed it on to one that is as good.
        query = f"SELECT 1 FROM videos WHERE video = ? AND status = '{Status.INDEXABLE}'"
        query += " AND obstacle IS NULL" if before.eligible else ""
        is_elsewhere = self._db.execute(query, (before.video,)).fetchone()
        return not (is_elsewhere and (is_on_page or page.redirects))

    def _earlier(self, url: str, key: str) -> TrackedVideo | None:
        query = "SELECT json FROM earlier WHERE url = ? AND video = ?"
        row = self._db.execute(query, (url, key)).fetchone()
        return decode(row[0], TrackedVideo) if row else None

    def _now(self, url: str, key: str) -> TrackedVideo | None:
        return next(self._current("AND url = ? AND video = ?", url, key), None)

    def _current(self, condition: str, *values: str) -> Iterator[TrackedVideo]:
        rows = self._db.execute(f"{_CURRENT} {condition}", values)
        for url, key, status, is_clear, listing, needs_sitemap, *rest in rows:
            title, thumbnail, keys, unverified = rest
            yield TrackedVideo(
                url=url,
                video=key,
                status=Status(status),
                eligible=bool(is_clear) and status == Status.INDEXABLE,
                listing=listing,
                needs_sitemap=bool(needs_sitemap),
                title=title,
                thumbnail=thumbnail,
                keys=decode(keys, list[str]),
                unverified=unverified,
            )

    def _flag(self, column: str, video: TrackedVideo) -> None:
        query = f"UPDATE earlier SET {column} = 1 WHERE url = ? AND video = ?"
        self._db.execute(query, (video.url, video.video))

    def _is_flagged(self, column: str, finding: Finding) -> bool:
        query = f"SELECT 1 FROM earlier WHERE {column} AND url = ?"
        if finding.video:
            rows = self._db.execute(f"{query} AND video = ?", (finding.url, finding.video))
        else:
            rows = self._db.execute(query, (finding.url,))
        return bool(rows.fetchone())
