"""The results table: what becomes of each video on each page, judged once and then read."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from http import HTTPStatus

from msgspec.structs import replace

from pipelines.history.watch_page_rows import add_watch_pages, source_of
from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.record import Record
from pipelines.model.results import Listing, Result, results_of
from pipelines.model.tasks import PAGES
from pipelines.model.verdicts import JudgedPage
from pipelines.rules import Finding
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.codec import decode, encode
from pipelines.urls.identity import keys_of
from pipelines.values.dates import w3c_date

_VALIDITY = "results"
_IN_A_FEW_WORDS = {
    Reason.FURNITURE: "repeated as page furniture",
    Reason.LISTING_PAGE: "listed on a better page",
    Reason.HAS_WATCH_PAGE: "listed on its new watch page",
    Reason.TEASER: "teaser for another page",
    Reason.NOT_CANONICAL: "page is not canonical",
    Reason.NOINDEX: "page is marked noindex",
    Reason.PAGE_BLOCKED: "robots.txt blocks the page",
    Reason.PAGE_UNKNOWN: "page has long given no answer",
    Reason.UNUSABLE_THUMBNAIL: "thumbnail is dead or blocked",
    Reason.UNUSABLE_MEDIA: "file or player is dead or blocked",
    Reason.DELETED: "deleted at its host",
    Reason.PRIVATE: "private at its host",
}


class _Validity(Record):
    """For which settings, pages and checks, and for how long, the stored results stand."""

    fingerprint: str
    since: float
    until: float | None
    unmatched_settings: list[Fault]


class Results:
    """Call `judge_pages`, `findings` or `load` first. Rows are sorted by page."""

    def __init__(self, store: Store, judge: Judge) -> None:
        self._store = store
        self._db = store.db
        self.judge = judge
        self.unmatched_settings: list[Fault] = []
        # Listings come page by page, so one page is enough to remember.
        self._by_key = lru_cache(1)(self._read_by_key)

    def judge_pages(self, keep: bool = False) -> Iterator[JudgedPage]:
        """Judge the site, and show each page with its evidence to whoever needs that.

        Unless the results are to be kept, they go to a temporary table that hides the stored one.
        """
        if not keep:
            self._db.execute("CREATE TEMP TABLE IF NOT EXISTS results (loc, reason, result)")
            self._db.execute("CREATE INDEX IF NOT EXISTS temp.by_loc ON results (loc)")
        self._db.execute("DELETE FROM results")
        watch_pages_url = self.judge.policy.watch_pages_url
        for judged in self.judge.pages():
            results = list(results_of(judged))
            for result, verdict in (
                zip(results, judged.verdicts, strict=True) if watch_pages_url else ()
            ):
                result.page_source = source_of(judged, verdict)
            rows = [(each.loc, each.reason, encode(each)) for each in results]
            self._db.executemany("INSERT INTO results VALUES (?, ?, ?)", rows)
            yield judged
        if watch_pages_url:
            add_watch_pages(self._db, watch_pages_url)
        self.unmatched_settings = self.judge.unmatched_settings()

    def load(self) -> None:
        """Take the last crawl's results if they still stand, or else judge the site."""
        if not self._take_stored():
            deque(self.judge_pages(), maxlen=0)

    def findings(
        self, find: Callable[[Iterator[JudgedPage]], Iterable[Finding]]
    ) -> Iterator[Finding]:
        """Judge the site and keep what `find` finds, or take both from an unchanged earlier run."""
        if self._take_stored():
            rows = self._db.execute("SELECT finding FROM result_findings ORDER BY rowid")
            yield from (decode(text, Finding) for (text,) in rows)
            return
        self._store.forget(_VALIDITY)
        self._db.execute("DELETE FROM result_findings")
        for finding in find(self.judge_pages(keep=True)):
            self._db.execute("INSERT INTO result_findings VALUES (?)", (encode(finding),))
            yield finding
        policy = self.judge.policy
        until = None if policy.next_change == math.inf else policy.next_change
        validity = self._fingerprint, policy.now.timestamp(), until, self.unmatched_settings
        self._store.remember(_VALIDITY, _Validity(*validity))

    def _take_stored(self) -> bool:
        stored, now = self._store.recall(_VALIDITY, _Validity), self.judge.policy.now.timestamp()
        if not stored or not stored.since <= now < (stored.until or math.inf):
            return False
        self.unmatched_settings = stored.unmatched_settings
        return stored.fingerprint == self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        return f"{self.judge.policy.fingerprint} {self._store.digest()}"

    def __iter__(self) -> Iterator[Result]:
        return self._select("")

    def listed(self) -> Iterator[Result]:
        return self._select("WHERE reason IS NULL")

    def at(self, loc: str) -> list[Result]:
        return list(self._select("WHERE loc = ?", loc))

    def of(self, listing: Listing) -> Result | None:
        """Find the same video on the same page."""
        by_key = self._by_key(listing.loc)
        return next((by_key[key] for key in listing.keys if key in by_key), None)

    def held_back(self) -> Counter[Reason]:
        query = """
            SELECT reason, count(*) FROM results WHERE reason NOT NULL
            GROUP BY 1 ORDER BY min(rowid)
        """
        return Counter({Reason(reason): count for reason, count in self._db.execute(query)})

    def why_not_listed(self, listing: Listing) -> tuple[Reason, str]:
        """Say, in a few words too, why a video that a page once had is not listed there now."""
        loc, policy = listing.loc, self.judge.policy
        if listing.shown_on:
            reason, why = self.why_not_listed(
                replace(listing, loc=listing.shown_on[0], shown_on=[])
            )
            is_still_listed = reason in (Reason.DROPPED, Reason.HAS_WATCH_PAGE)
            return (
                (Reason.DROPPED, "no longer gets a watch page")
                if is_still_listed
                else (reason, why)
            )
        if not loc.startswith(policy.site):
            return Reason.PAGE_NOT_FOUND, "page was not found in the crawl"
        if policy.excluded(loc) or self.judge.overrides.decide(loc, listing.keys).listed is False:
            return Reason.EXCLUDED, "excluded"
        last_day = listing.video.expiration_date and w3c_date(listing.video.expiration_date)
        if last_day and policy.has_passed(last_day):
            return Reason.EXPIRED, "expired"
        if not (result := self.of(listing)):
            return why_absent(self._store.pages.get(loc), self._is_partial)
        if first := result.reason:
            return first, _IN_A_FEW_WORDS.get(first, first.replace("-", " "))
        return Reason.DROPPED, "dropped by an item pipeline"

    @cached_property
    def _is_partial(self) -> bool:
        return self._store.tasks.pending(PAGES) > 0

    def _read_by_key(self, loc: str) -> dict[str, Result]:
        providers = self.judge.policy.providers
        return {
            key: result
            for result in reversed(self.at(loc))
            for key in (*result.keys, *keys_of(result.video, providers))
        }

    def _select(self, condition: str, *values: str) -> Iterator[Result]:
        query = f"SELECT result FROM results {condition} ORDER BY loc, rowid"
        return (decode(text, Result) for (text,) in self._db.execute(query, values))


def why_absent(page: Page | None, is_partial: bool) -> tuple[Reason, str]:
    """Say what a page's visit shows about a video that was not found on it."""
    if page is None and not is_partial:
        return Reason.PAGE_NOT_FOUND, "page was not found in the crawl"
    if page is None or page.last_error or not page.outcome:
        was_tried = page and page.last_error
        return Reason.NOT_SEEN, f"page {'gave no clear answer' if was_tried else 'was not visited'}"
    match page.outcome:
        case Outcome.OK:
            return Reason.NOT_ON_PAGE, "page loads without it"
        case Outcome.NOT_A_PAGE:
            return Reason.NOT_ON_PAGE, "page is no longer HTML"
        case Outcome.MOVED:
            return Reason.PAGE_RETIRED, "page redirects"
    is_retired = page.status == HTTPStatus.GONE
    return Reason.PAGE_RETIRED if is_retired else Reason.PAGE_DELETED, f"page answers {page.status}"
