"""Match what the site's sitemaps list with what its pages hold, by video identity."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from exporters.audit.audit_json import ListingStatus
from exporters.audit.differences import PageClaims
from exporters.audit.own_sitemaps import SitemapVideo, SiteSitemaps
from exporters.publish.thumbnails import frame_name
from pipelines.history.diff import pair_on_page
from pipelines.history.results_table import why_absent
from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.results import Listing
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import (
    INCOMPLETE,
    JudgedPage,
    Status,
    Verdict,
    key_of,
    may_hide_videos,
    name_of,
    status_of,
)
from pipelines.model.video import Video
from pipelines.rules import Finding, finding_of
from pipelines.rules.access import BAD_THUMBNAIL
from pipelines.rules.site_rules import UNIQUE_FIELDS, declared_value
from pipelines.selection import Judge
from pipelines.store import Store

MISSING_FIELD_RULES = ("missing-thumbnail", "missing-title")
_VIDEO_IS_GONE = {
    Reason.DELETED: "its host no longer has it",
    Reason.PRIVATE: "its host keeps it private",
    Reason.EXPIRED: "the page says that it has expired",
}
_PAGE_IS_WRONG: dict[Reason, str] = {
    Reason.NOINDEX: "the page is noindex",
    Reason.PAGE_BLOCKED: "robots.txt closes the page to Googlebot",
    Reason.NOT_CANONICAL: "the page's canonical is another URL",
}


class SitemapMatch(NamedTuple):
    """How one video of one page compares with the site's sitemaps."""

    page: str
    key: str
    listing: ListingStatus
    findings: tuple[Finding, ...] = ()
    # What the sitemap says about a video that the page has, less a thumbnail that is broken.
    usable: Video | None = None
    # What the sitemap says about a video that was not found at this URL.
    entry: Video | None = None
    # The sitemap has the required fields that the page lacks, which is enough for Google.
    completes: bool = False
    # Rules about the page's values that the sitemap's own values make void.
    voids: tuple[str, ...] = ()


class Reconciler:
    """Call `see` with every page that has videos, and then `conclude`."""

    def __init__(
        self, db: sqlite3.Connection, sitemaps: SiteSitemaps, store: Store, judge: Judge
    ) -> None:
        self._db = db
        self._sitemaps = sitemaps
        self._store = store
        self._judge = judge
        db.executescript(
            """
            CREATE TABLE matched (key TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE unmatched (page TEXT, key TEXT, name TEXT);
            """
        )

    def see(self, judged: JudgedPage) -> list[SitemapMatch]:
        url = judged.page.url
        matches = list(self._match(self._sitemaps.take(url), judged))
        matched = {match.key for match in matches if match.page == url}
        for verdict in judged.verdicts:
            if status_of(verdict) is Status.INDEXABLE and key_of(verdict) not in matched:
                row = url, key_of(verdict), name_of(verdict.video)
                self._db.execute("INSERT INTO unmatched VALUES (?, ?, ?)", row)
        return matches

    def conclude(self) -> Iterator[SitemapMatch]:
        """Match the entries of the other pages, and the videos that no entry matched."""
        for url, listed in self._sitemaps.rest():
            yield from self._match(listed, JudgedPage(self._store.pages.get(url) or Page(url), []))
        query = "SELECT page, key, name, key IN matched FROM unmatched"
        for url, key, name, elsewhere in self._db.execute(query):
            yield (
                SitemapMatch(url, key, ListingStatus.ELSEWHERE)
                if elsewhere
                else self._unlisted(url, key, name)
            )

    def _match(self, listings: list[SitemapVideo], judged: JudgedPage) -> Iterator[SitemapMatch]:
        """`judged` is the page that all their URLs lead to."""
        found = _verdicts_for(listings, judged.verdicts)
        videos = [listed.video for listed in listings]
        own_faults = self._judge.listing_faults(judged.page, videos) if videos else []
        for listed, faults in zip(listings, own_faults, strict=True):
            url, verdict = listed.url, found.get(id(listed.video))
            if verdict:
                self._note_matched(verdict.seen.keys)
                key = key_of(verdict)
                listing, fault = self._compare(url, listed, verdict, judged.page)
            else:
                key = next(iter(listed.keys), name_of(listed.video))
                listing, fault = self._absent(name_of(listed.video), judged.page)
            findings = (finding_of(fault, url, video=key, file=listed.file),) if fault else ()
            match = SitemapMatch(url, key, listing, findings)
            if not verdict or url != judged.page.url or status_of(verdict) is Status.LEFT_OUT:
                match = match._replace(entry=listed.video)
            if verdict and url == judged.page.url and listing is not ListingStatus.GONE:
                match = _with_own_values(match, listed, verdict, faults)
            yield match

    def _unseen(self, name: str, page: Page) -> tuple[ListingStatus, Fault]:
        if page.last_error and self._judge.is_closed_to_google(page.url):
            why = _PAGE_IS_WRONG[Reason.PAGE_BLOCKED]
            return ListingStatus.DIFFERENT, Fault("listed-on-wrong-page", name, why)
        why = "gave no clear answer" if page.last_error else "was not visited"
        return ListingStatus.UNCHECKED, Fault("listing-not-checked", name, f"{page.url} {why}")

    def _absent(self, name: str, page: Page) -> tuple[ListingStatus, Fault]:
        if page.last_error or page.outcome in (None, Outcome.MOVED):
            return self._unseen(name, page)
        if may_hide_videos(page.facts):
            return ListingStatus.UNCHECKED, Fault(
                "listing-not-checked", name, "it may be in a part of the page that was not seen"
            )
        why = f"the {why_absent(page, is_partial=False)[1]}"
        return ListingStatus.GONE, Fault("listed-but-gone", name, why)

    def _note_matched(self, keys: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO matched VALUES (?)", zip(keys))

    def _compare(
        self, url: str, listed: SitemapVideo, verdict: Verdict, page: Page
    ) -> tuple[ListingStatus, Fault | None]:
        name = name_of(listed.video)
        if page.last_error:
            return self._unseen(name, page)
        if verdict.reason in _VIDEO_IS_GONE:
            return ListingStatus.GONE, Fault(
                "listed-but-gone", name, _VIDEO_IS_GONE[verdict.reason]
            )
        if page.url != url:
            return ListingStatus.DIFFERENT, Fault(
                "listed-on-wrong-page", name, f"it redirects to {page.url}"
            )
        if listed.loc != url:
            return ListingStatus.DIFFERENT, Fault(
                "listed-on-wrong-page", name, f"its loc is {listed.loc}"
            )
        if why := next(filter(None, map(_PAGE_IS_WRONG.get, verdict.reasons)), None):
            return ListingStatus.DIFFERENT, Fault("listed-on-wrong-page", name, why)
        oembed = verdict.seen.oembed
        answer = self._store.checks.get(Kind.OEMBED, oembed) if oembed else None
        claims = PageClaims(
            verdict, page, answer.values if answer else None, self._sitemaps.providers
        )
        if found := "; ".join(claims.differences(listed.video)):
            return ListingStatus.DIFFERENT, Fault("listed-differently", name, found)
        return ListingStatus.RIGHT, None

    def _unlisted(self, url: str, key: str, name: str) -> SitemapMatch:
        listing, fault = ListingStatus.UNLISTED, Fault("not-in-sitemap", name)
        if self._sitemaps.unanswered:
            why = f"it may be in {self._sitemaps.unanswered[0]}, which could not be fetched"
            listing, fault = ListingStatus.UNCHECKED, Fault("listing-not-checked", name, why)
        elif self._sitemaps.broken_off:
            fault.detail = f"it may be in the unreadable part of {self._sitemaps.broken_off[0]}"
        elif not self._sitemaps.video_files:
            # That is one fault of the site, and not one of each video.
            return SitemapMatch(url, key, listing)
        return SitemapMatch(url, key, listing, (finding_of(fault, url, video=key),))


def _verdicts_for(listings: list[SitemapVideo], verdicts: list[Verdict]) -> dict[int, Verdict]:
    """Find the page's verdict on each video of the sitemaps, by the `id` of that video."""
    on_page = [Listing("", verdict.video, verdict.seen.keys) for verdict in verdicts]
    by_video, found = {id(verdict.video): verdict for verdict in verdicts}, {}
    # A sitemap and a feed may each list the same video.
    for _, of_file in groupby(listings, attrgetter("file", "loc")):
        listed = [Listing("", each.video, each.keys) for each in of_file]
        for old, new in pair_on_page(listed, on_page):
            if old and new and not _are_two_at_one_host(old, verdict := by_video[id(new.video)]):
                found[id(old.video)] = verdict
    return found


def _are_two_at_one_host(listed: Listing, verdict: Verdict) -> bool:
    """Two ids at one host are two videos, whatever they are called."""
    is_there = any(key.startswith(f"{verdict.seen.provider}:") for key in listed.keys)
    return is_there and set(listed.keys).isdisjoint(verdict.seen.keys)


def _with_own_values(
    match: SitemapMatch, listed: SitemapVideo, verdict: Verdict, faults: list[Fault]
) -> SitemapMatch:
    """Add what follows from the values that only the sitemap gives, and from their faults."""
    findings = [
        finding_of(fault, match.page, video=match.key, file=listed.file)
        for fault in faults
        if fault not in verdict.faults
    ]
    # The page's own faults say which of its thumbnails are broken.
    thumbnail = listed.video.thumbnail_loc
    is_broken = any(fault.rule in BAD_THUMBNAIL for fault in faults) or any(
        fault.rule in BAD_THUMBNAIL and fault.value == thumbnail for fault in verdict.faults
    )
    voids = _void_rules(listed, verdict)
    if supplied := "" if is_broken else _supplied(listed, verdict):
        fault = Fault("only-in-sitemap", supplied)
        findings.append(finding_of(fault, match.page, video=match.key))
        voids += MISSING_FIELD_RULES
    return match._replace(
        findings=(*match.findings, *findings),
        usable=replace(listed.video, thumbnail_loc=None) if is_broken else listed.video,
        completes=bool(supplied),
        voids=voids,
    )


def _supplied(listed: SitemapVideo, verdict: Verdict) -> str:
    """Name the required fields that only the sitemap gives."""
    # The next crawl would drop them from vidmap's own sitemap, unless the thumbnail is a frame.
    if (
        (listed.ours and not frame_name(listed.video.thumbnail_loc))
        or status_of(verdict) is not Status.HELD_BACK
        or INCOMPLETE.isdisjoint(verdict.reasons)
    ):
        return ""
    lacking = [name for name in ("thumbnail_loc", "title") if not getattr(verdict.video, name)]
    return " and ".join(lacking) if all(getattr(listed.video, name) for name in lacking) else ""


def _void_rules(listed: SitemapVideo, verdict: Verdict) -> tuple[str, ...]:
    """A title or thumbnail that pages share does no harm where the sitemap gives another."""
    return tuple(
        rule
        for field, rule in UNIQUE_FIELDS.items()
        if not declared_value(verdict, field)
        and getattr(listed.video, field) not in (None, getattr(verdict.video, field))
    )
