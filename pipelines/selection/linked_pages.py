"""Look up the pages that a page's canonical and teasers lead to."""

from functools import lru_cache
from typing import NamedTuple

from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.selection.check_results import CheckResults
from pipelines.selection.eligibility import page_objection
from pipelines.store import Store

# A gallery is looked up once for each of its videos' pages, so the last few are kept.
_REMEMBERED = 64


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
        return self._described(page) if page else LinkedPage(url, None)

    def _described(self, page: Page) -> LinkedPage:
        videos = [seen for seen in page.videos if not seen.ignored]
        objection = page_objection(page, self._checks)
        return LinkedPage(
            page.url,
            page,
            frozenset(key for seen in videos for key in seen.keys),
            frozenset(url for seen in videos for url in seen.posters),
            objection[0] if objection else None,
        )
