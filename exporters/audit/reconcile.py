"""Match what the site's sitemaps list with what its pages hold, by video identity."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from exporters.audit.differences import Claims, words_of
from exporters.audit.listings import Listed, Listings
from exporters.audit.summary import Listing
from exporters.publish.assets import frame_name
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.sighting import STRUCTURED_DATA
from pipelines.model.tasks import MAX_REDIRECTS, Kind
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules import Finding, finding_of
from pipelines.rules.access import BAD_THUMBNAIL
from pipelines.rules.site import UNIQUE_FIELDS
from pipelines.rules.standing import INCOMPLETE, Status, key_of, may_hide_videos, name_of, status_of
from pipelines.selection import Judge
from pipelines.store import Store

_VIDEO_IS_GONE = {
    Reason.DELETED: "its host no longer has it",
    Reason.PRIVATE: "its host keeps it private",
    Reason.EXPIRED: "the page says that it has expired",
}
_PAGE_IS_WRONG = {
    Reason.NOINDEX: "the page is noindex",
    Reason.PAGE_BLOCKED: "robots.txt closes the page to Googlebot",
    Reason.NOT_CANONICAL: "the page's canonical is another URL",
}


class Match(NamedTuple):
    page: str
    key: str
    listing: Listing
    finding: Finding | None = None
    # The sitemap has the required fields that the page lacks, which is enough for Google.
    completes: bool = False
    # Rules about the page's fallback values, which the sitemap's own values make void.
    voids: tuple[str, ...] = ()


class Reconciler:
    """Is shown every page with videos, and then concludes."""

    def __init__(
        self, db: sqlite3.Connection, listings: Listings, store: Store, judge: Judge
    ) -> None:
        self._db = db
        self._listings = listings
        self._store = store
        self._judge = judge
        db.executescript(
            """
            CREATE TABLE matched (key TEXT PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE unmatched (page TEXT, key TEXT, name TEXT);
            """
        )

    def see(self, judged: JudgedPage) -> Iterator[Match]:
        url = judged.page.url
        matches = list(self._match(url, self._listings.take(url), judged))
        matched = {match.key for match in matches}
        for verdict in judged.verdicts:
            if status_of(verdict) is Status.INDEXABLE and key_of(verdict) not in matched:
                row = url, key_of(verdict), name_of(verdict.video)
                self._db.execute("INSERT INTO unmatched VALUES (?, ?, ?)", row)
        return iter(matches)

    def conclude(self) -> Iterator[Match]:
        for url, listed in self._listings.rest():
            page = self._landing(url)
            judged = self._judge.page(page) if page.videos else JudgedPage(page, [])
            yield from self._match(url, listed, judged)
        query = "SELECT page, key, name, key IN matched FROM unmatched"
        for url, key, name, elsewhere in self._db.execute(query):
            yield (
                Match(url, key, Listing.ELSEWHERE) if elsewhere else self._unlisted(url, key, name)
            )

    def _landing(self, url: str) -> Page:
        for _ in range(MAX_REDIRECTS):
            page = self._store.pages.get(url) or Page(url)
            if page.outcome not in (Outcome.MOVED, None) or not page.redirect:
                break
            url = page.redirect
        return page

    def _match(self, url: str, listings: list[Listed], judged: JudgedPage) -> Iterator[Match]:
        """`judged` is the page that `url` leads to."""
        by_key = {key: verdict for verdict in judged.verdicts for key in verdict.seen.keys}
        found = [next((by_key[key] for key in one.keys if key in by_key), None) for one in listings]
        taken = set(map(id, found))
        spare = [verdict for verdict in judged.verdicts if id(verdict) not in taken]
        for listed, same in zip(listings, found, strict=True):
            verdict = same or _lookalike(listed, spare)
            if verdict:
                self._note_matched(verdict.seen.keys)
                key = key_of(verdict)
                listing, fault = self._compare(url, listed, verdict, judged.page)
            else:
                key = next(iter(listed.keys), name_of(listed.video))
                listing, fault = self._absent(name_of(listed.video), judged.page)
            finding = finding_of(fault, url, video=key, file=listed.file) if fault else None
            yield Match(url, key, listing, finding)
            if verdict and url == judged.page.url and listing is not Listing.GONE:
                yield from self._own_values(Match(url, key, listing), listed, verdict, judged.page)

    def _own_values(
        self, match: Match, listed: Listed, verdict: Verdict, page: Page
    ) -> Iterator[Match]:
        """What follows from the values that only the sitemap gives."""
        faults = self._judge.listing_faults(page, listed.video)
        for fault in faults:
            if fault not in verdict.faults:
                finding = finding_of(fault, match.page, video=match.key, file=listed.file)
                yield match._replace(finding=finding)
        is_usable = not any(fault.rule in BAD_THUMBNAIL for fault in faults)
        if is_usable and (supplied := _supplied(listed, verdict)):
            finding = finding_of(Fault("only-in-sitemap", supplied), match.page, video=match.key)
            yield match._replace(finding=finding, completes=True)
        if voids := _void_rules(listed, verdict):
            yield match._replace(voids=voids)

    def _unseen(self, name: str, page: Page) -> tuple[Listing, Fault]:
        if page.last_error and self._judge.is_closed_to_google(page.url):
            why = _PAGE_IS_WRONG[Reason.PAGE_BLOCKED]
            return Listing.DIFFERENT, Fault("listed-on-wrong-page", name, why)
        why = "gave no clear answer" if page.last_error else "was not visited"
        return Listing.UNCHECKED, Fault("listing-not-checked", name, f"{page.url} {why}")

    def _absent(self, name: str, page: Page) -> tuple[Listing, Fault]:
        if page.last_error or page.outcome in (None, Outcome.MOVED):
            return self._unseen(name, page)
        if may_hide_videos(page.facts):
            return Listing.UNCHECKED, Fault(
                "listing-not-checked", name, "it may be in a part of the page that was not seen"
            )
        why = {
            Outcome.GONE: f"the page answers {page.status}",
            Outcome.NOT_A_PAGE: "the URL is not a web page",
        }.get(page.outcome or Outcome.OK, f"{page.url} loads without it")
        return Listing.GONE, Fault("listed-but-gone", name, why)

    def _note_matched(self, keys: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO matched VALUES (?)", zip(keys))

    def _compare(
        self, url: str, listed: Listed, verdict: Verdict, page: Page
    ) -> tuple[Listing, Fault | None]:
        name = name_of(listed.video)
        if page.last_error:
            return self._unseen(name, page)
        if verdict.reason in _VIDEO_IS_GONE:
            return Listing.GONE, Fault("listed-but-gone", name, _VIDEO_IS_GONE[verdict.reason])
        if page.url != url:
            return Listing.DIFFERENT, Fault(
                "listed-on-wrong-page", name, f"it redirects to {page.url}"
            )
        if listed.loc != url:
            return Listing.DIFFERENT, Fault(
                "listed-on-wrong-page", name, f"its loc is {listed.loc}"
            )
        if verdict.reason in _PAGE_IS_WRONG:
            why = _PAGE_IS_WRONG[verdict.reason]
            return Listing.DIFFERENT, Fault("listed-on-wrong-page", name, why)
        oembed = verdict.seen.oembed
        answer = self._store.checks.get(Kind.OEMBED, oembed) if oembed else None
        claims = Claims(verdict, page, answer.values if answer else None, self._listings.providers)
        if found := "; ".join(claims.differences(listed.video)):
            return Listing.DIFFERENT, Fault("listed-differently", name, found)
        return Listing.RIGHT, None

    def _unlisted(self, url: str, key: str, name: str) -> Match:
        listing, fault = Listing.UNLISTED, Fault("not-in-sitemap", name)
        if self._listings.unanswered:
            why = f"it may be in {self._listings.unanswered[0]}, which could not be fetched"
            listing, fault = Listing.UNCHECKED, Fault("listing-not-checked", name, why)
        elif self._listings.broken_off:
            fault.detail = f"it may be in the unreadable part of {self._listings.broken_off[0]}"
        return Match(url, key, listing, finding_of(fault, url, video=key))


def _lookalike(listed: Listed, spare: list[Verdict]) -> Verdict | None:
    """A sitemap may know a video by its file while the page has only its player."""
    title, thumbnail = words_of(listed.video.title), listed.video.thumbnail_loc
    for verdict in spare:
        video = verdict.video
        # Two ids at one host are two videos, whatever they are called.
        if any(key.startswith(f"{verdict.seen.provider}:") for key in listed.keys):
            continue
        if (title and title == words_of(video.title)) or (
            thumbnail and thumbnail == video.thumbnail_loc
        ):
            spare.remove(verdict)
            return verdict
    return None


def _supplied(listed: Listed, verdict: Verdict) -> str:
    """The required fields that a held-back video has from the sitemap alone, and will keep."""
    if (
        (listed.ours and not frame_name(listed.video.thumbnail_loc))
        or status_of(verdict) is not Status.HELD_BACK
        or verdict.reason not in INCOMPLETE
    ):
        return ""
    lacking = [name for name in ("thumbnail_loc", "title") if not getattr(verdict.video, name)]
    return " and ".join(lacking) if all(getattr(listed.video, name) for name in lacking) else ""


def _void_rules(listed: Listed, verdict: Verdict) -> tuple[str, ...]:
    return tuple(
        rule
        for field, rule in UNIQUE_FIELDS.items()
        if verdict.sources.get(field) not in STRUCTURED_DATA
        and getattr(listed.video, field) not in (None, getattr(verdict.video, field))
    )
