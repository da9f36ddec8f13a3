"""Whether a page stands for another one, by its canonical or by a temporary redirect."""

from collections.abc import Callable

from pipelines.checks.flaws import Flaw
from pipelines.judge.eligibility import Objection
from pipelines.observations import Fault, Outcome, Page, PageVideo
from pipelines.reasons import Reason
from pipelines.urls import host_of

_MAX_HOPS = 10


class Canonical:
    """Where a page's pointers lead, through the pages that the store knows."""

    def __init__(self, page: Page, get_page: Callable[[str], Page | None]) -> None:
        self._page = page
        self._get_page = get_page
        self._declared = page.facts.refresh or page.facts.canonical or page.url
        # The pages that it points to, directly or not.
        self._targets: list[Page] = []
        self._elsewhere: str | None = None
        self._flaw: tuple[Flaw, str] | None = None
        if page.doubt and page.redirect:
            self._follow(page.redirect)
            # A temporary redirect proves nothing by itself, wherever it leads.
            self._elsewhere = self._flaw = None
        if self._declared != page.url:
            self._follow(self._declared)

    def objection(self, seen: PageVideo) -> Objection | None:
        holders = (target.url for target in self._targets if _holds(target, seen))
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

    def _follow(self, url: str) -> None:
        targets: list[Page] = []
        met = {self._page.url}
        while url not in met and len(met) <= _MAX_HOPS:
            met.add(url)
            target = self._get_page(url)
            if target and target.redirect and (target.outcome is Outcome.MOVED or target.doubt):
                url = target.redirect
            elif target and (target.outcome is Outcome.OK or target.videos):
                targets.append(target)
                onward = target.facts.refresh or target.facts.canonical or url
                if onward == url:
                    self._targets += targets
                    return
                url = onward
            else:
                self._targets += targets
                if not targets:
                    self._dead_end(url, target)
                return
        self._went_round(url, targets)

    def _dead_end(self, url: str, target: Page | None) -> None:
        if host_of(url) != host_of(self._page.url):
            self._elsewhere = url
        elif target is None or target.outcome is None:
            self._flaw = Flaw.CANONICAL_UNVISITED, ""
        elif target.outcome is Outcome.NOT_A_PAGE:
            self._flaw = Flaw.CANONICAL_BROKEN, "it is not a web page"
        else:
            self._flaw = Flaw.CANONICAL_BROKEN, f"it answers {target.status}"

    def _went_round(self, url: str, targets: list[Page]) -> None:
        if url != self._page.url:
            # The loop is among other pages, each of which is listed under its own URL.
            self._targets += targets
        if url == self._page.url and not targets:
            self._flaw = Flaw.CANONICAL_REDIRECTS, "it leads back to this page"
        else:
            self._flaw = Flaw.CANONICAL_LOOP, ""


def _holds(page: Page, seen: PageVideo) -> bool:
    return any(not other.ignored and set(other.keys) & set(seen.keys) for other in page.videos)
