"""Whether a page stands for another one, by its canonical or by a temporary redirect."""

from collections.abc import Callable

from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.sighting import PageVideo
from pipelines.selection.eligibility import Objection
from pipelines.urls import host_of

_MAX_HOPS = 10


class Canonical:
    """Where a page's pointers lead, through the pages that the store knows."""

    def __init__(self, page: Page, get_page: Callable[[str], Page | None]) -> None:
        self._page = page
        self._get_page = get_page
        self._declared = _declared_by(page)
        # The pages that it points to, directly or not.
        self._targets: list[Page] = []
        self._elsewhere: str | None = None
        self._flaw: tuple[Flaw, str] | None = None
        if page.last_error and page.redirect and (start_page := self._landing(page.redirect)[1]):
            self._targets.append(start_page)
        if self._declared != page.url:
            self._follow()

    def objection(self, seen: PageVideo) -> Objection | None:
        holders = (target.url for target in self._targets if self._holds(target, seen))
        better = next(holders, self._elsewhere)
        return (Reason.NOT_CANONICAL, f"The page stands for {better}.") if better else None

    def faults(self) -> list[Fault]:
        """What is wrong with the canonical of a page that is listed under its own URL."""
        if self._declared == self._page.url:
            return []
        if all(self.objection(seen) for seen in self._page.videos if not seen.ignored):
            return []
        flaw, detail = self._flaw or (Flaw.CANONICAL_WITHOUT_VIDEO, "")
        return [flaw.of(self._declared, detail)]

    def _holds(self, target: Page, seen: PageVideo) -> bool:
        """A copy for phones may play another rendition, under the same heading and poster."""
        here, there = self._page.facts, target.facts
        is_copy = here.heading == there.heading and here.title == there.title
        return any(
            set(other.keys) & set(seen.keys) or (is_copy and other.posters & seen.posters)
            for other in target.videos
            if not other.ignored
        )

    def _follow(self) -> None:
        url, target = self._landing(self._declared)
        if url == self._page.url:
            self._flaw = Flaw.CANONICAL_REDIRECTS, "it leads back to this page"
        elif target and (target.outcome is Outcome.OK or target.videos):
            self._follow_chain(target)
        elif host_of(url) != host_of(self._page.url):
            self._elsewhere = url
        elif target is None or target.outcome is None:
            self._flaw = Flaw.CANONICAL_UNVISITED, ""
        elif target.outcome is Outcome.NOT_A_PAGE:
            self._flaw = Flaw.CANONICAL_BROKEN, "it is not a web page"
        else:
            self._flaw = Flaw.CANONICAL_BROKEN, f"it answers {target.status}"

    def _follow_chain(self, start: Page) -> None:
        chain: dict[str, Page] = {}
        target: Page | None = start
        while target and target.url not in chain and len(chain) < _MAX_HOPS:
            chain[target.url] = target
            url, target = self._landing(_declared_by(target))
            # Were the pages of a loop to yield to each other, none would be listed.
            if url == self._page.url:
                self._flaw = Flaw.CANONICAL_LOOP, ""
                return
        self._targets += chain.values()

    def _landing(self, url: str) -> tuple[str, Page | None]:
        """Where `url` ends after the redirects that are stored."""
        for _ in range(_MAX_HOPS):
            page = self._get_page(url)
            if not (page and page.redirect and (page.outcome is Outcome.MOVED or page.last_error)):
                return url, page
            url = page.redirect
        return url, None


def _declared_by(page: Page) -> str:
    return page.facts.canonical or page.url
