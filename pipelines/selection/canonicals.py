"""Decide whether a page stands for another, by its canonical or by a temporary redirect."""

import re

from pipelines.model.fault import Fault, Objection, Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.rule_ids import RuleId
from pipelines.model.sighting import PageVideo
from pipelines.model.tasks import MAX_REDIRECTS
from pipelines.selection.linked_pages import LinkedPage, LinkedPages
from pipelines.urls import host_of

_PAGE_NUMBER = re.compile(r"[/?]+[\w/-]*page[-=/]\d{1,4}/?")
_CLOSED = {
    Reason.NOINDEX: "it is marked noindex",
    Reason.PAGE_BLOCKED: "robots.txt closes it to Googlebot",
}


class Canonical:
    """Follows a page's canonical through redirects and further canonicals."""

    def __init__(self, page: Page, pages: LinkedPages) -> None:
        self._page = page
        self._pages = pages
        self._declared = _declared_by(page)
        # The pages that it points to, directly or not.
        self._targets: list[LinkedPage] = []
        self._other_host_url: str | None = None
        self._problem: tuple[RuleId, str] | None = None
        if page.last_error and page.redirect:
            self._targets.append(pages.at(page.redirect))
        if self._declared != page.url:
            self._follow()

    def objection(self, seen: PageVideo) -> Objection | None:
        holders = (target.url for target in self._targets if self._holds(target, seen))
        better = next(holders, self._other_host_url)
        return (Reason.NOT_CANONICAL, f"The page stands for {better}.") if better else None

    def elsewhere(self) -> list[Fault]:
        """The fault of each of its videos, if the page hands them to another site."""
        return [Fault("canonical-elsewhere", self._other_host_url)] if self._other_host_url else []

    def faults(self) -> list[Fault]:
        """What is wrong with the canonical of a page that is listed under its own URL."""
        if self._declared == self._page.url:
            return []
        if all(self.objection(seen) for seen in self._page.videos if not seen.ignored):
            return []
        rule, detail = self._problem or ("canonical-without-video", "")
        return [Fault(rule, self._declared, detail)]

    def _holds(self, target: LinkedPage, seen: PageVideo) -> bool:
        if target.page is None or not target.keys.isdisjoint(seen.keys):
            return target.page is not None
        # A copy for phones may play another rendition, under the same heading and poster.
        here, there = self._page.facts, target.page.facts
        is_copy = here.heading == there.heading and here.title == there.title
        return is_copy and not target.posters.isdisjoint(seen.posters)

    def _follow(self) -> None:
        target = self._pages.at(self._declared)
        page = target.page
        if target.url == self._page.url:
            self._problem = "canonical-redirects", "it leads back to this page"
        elif page and (page.outcome is Outcome.OK or page.videos):
            self._follow_chain(target)
        elif host_of(target.url) != host_of(self._page.url):
            self._other_host_url = target.url
        elif page is None or page.outcome is None:
            self._problem = "canonical-unvisited", ""
        elif page.outcome is Outcome.NOT_A_PAGE:
            self._problem = "canonical-broken", "it is not a web page"
        else:
            self._problem = "canonical-broken", f"it answers {page.status}"

    def _follow_chain(self, target: LinkedPage) -> None:
        chain: dict[str, LinkedPage] = {}
        while target.page and target.url not in chain and len(chain) < MAX_REDIRECTS:
            chain[target.url] = target
            target = self._pages.at(_declared_by(target.page))
            # If the pages of a loop yielded to each other, none would be listed.
            if target.url == self._page.url:
                self._problem = "canonical-loop", ""
                return
        for link in chain.values():
            if link.closed in _CLOSED:
                self._problem = "canonical-broken", _CLOSED[link.closed]
            else:
                self._targets.append(link)


def _declared_by(page: Page) -> str:
    canonical = page.facts.canonical or page.url
    return page.url if _is_later_page(canonical, page) else canonical


def _is_later_page(url: str, page: Page) -> bool:
    """Whether a URL only adds a page number to the page's own.

    WordPress names a post's newest page of comments as the post's canonical. That URL changes as
    comments come in, and the site's own links lead to the post.
    """
    added = url.removeprefix(page.url.rstrip("/"))
    return added != url and _PAGE_NUMBER.fullmatch(added) is not None
