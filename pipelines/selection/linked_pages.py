"""Decide whether a page can be listed, and look up the pages that it leads to."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.fault import Objection, Reason
from pipelines.model.page import Page
from pipelines.model.video import MAX_URL_LENGTH
from pipelines.selection.check_results import CheckResults, Policy
from pipelines.store import Store
from pipelines.values.dates import lastmod, w3c_date
from pipelines.values.durations import DAY

# How long a page may give no definite answer before it is dropped.
UNKNOWN_FOR = 30 * DAY

# A gallery is looked up once for each of its videos' pages, so the last few are kept.
_REMEMBERED = 64


def page_objections(page: Page, checks: CheckResults) -> Iterator[Objection]:
    """Every reason why the page cannot be listed."""
    policy = checks.policy
    if policy.excluded(page.url):
        yield Reason.EXCLUDED, "The page is excluded in the settings."
    if not checks.allows(page.url, GOOGLEBOT):
        yield Reason.PAGE_BLOCKED, "robots.txt closes the page to Googlebot."
    if page.facts.noindex and policy.obey_site_blocks:
        yield Reason.NOINDEX, "The page is marked noindex."
    last_day = page.facts.unavailable_after and w3c_date(page.facts.unavailable_after)
    if last_day and policy.has_passed(last_day):
        yield Reason.EXPIRED, f"The page is marked unavailable after {last_day}."
    if page.unknown_since is not None and policy.has_come(page.unknown_since + UNKNOWN_FOR + 1):
        since = datetime.fromtimestamp(page.unknown_since, UTC)
        yield Reason.PAGE_UNKNOWN, f"The page has not answered properly since {since:%Y-%m-%d}."
    if len(page.url) > MAX_URL_LENGTH:
        yield Reason.URL_TOO_LONG, f"The page's URL is over {MAX_URL_LENGTH} characters long."


def lastmod_of(page: Page, policy: Policy) -> str | None:
    in_sitemap = None if page.facts.has_build_date else page.sitemap_lastmod
    dates = (lastmod(text) for text in (page.facts.lastmod, in_sitemap) if text)
    return next((date for date in dates if date and not policy.is_future(date)), None)


class LinkedPage(NamedTuple):
    """Where a URL ends after the redirects that are stored."""

    url: str
    # None if no page is stored there.
    page: Page | None
    keys: frozenset[str] = frozenset()
    posters: frozenset[str] = frozenset()
    # Why the page cannot be listed, if it cannot.
    closed: Reason | None = None


class LinkedPages:
    """It caches pages, so use a new one whenever the store has changed."""

    def __init__(self, store: Store, checks: CheckResults) -> None:
        self._pages = store.pages
        self._checks = checks
        self.at = lru_cache(_REMEMBERED)(self._follow)

    def behind_link(self, url: str) -> LinkedPage:
        """A build folder's pages are stored under one spelling, which its links need not use."""
        stem = url.removesuffix("index.html").removesuffix(".html").rstrip("/")
        spellings = map(self.at, (url, f"{stem}/", stem, f"{stem}.html"))
        return next((one for one in spellings if one.page and one.page.outcome), self.at(url))

    def _follow(self, url: str) -> LinkedPage:
        page = self._pages.get(url)
        if page and page.redirect:
            *steps, url = self._pages.redirect_chain(url)
            page = None if url in steps else self._pages.get(url)
        is_read = page and self._checks.policy.reads(page)
        return self._described(page) if page and is_read else LinkedPage(url, None)

    def _described(self, page: Page) -> LinkedPage:
        videos = [seen for seen in page.videos if not seen.ignored]
        objection = next(page_objections(page, self._checks), None)
        return LinkedPage(
            page.url,
            page,
            frozenset(key for seen in videos for key in seen.keys),
            frozenset(url for seen in videos for url in seen.posters),
            objection[0] if objection else None,
        )
