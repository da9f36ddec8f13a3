"""The order in which the rules speak."""

from collections.abc import Iterable, Iterator, Mapping

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.checks import CheckRequest
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.sighting import PageVideo
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.model.video import Video
from pipelines.overrides import Decision
from pipelines.selection.additions import pages_to_judge, with_additions
from pipelines.selection.canonicals import Canonical
from pipelines.selection.eligibility import Objection, lastmod_of, page_objection
from pipelines.selection.evidence import Evidence, RecordedEvidence
from pipelines.selection.fields import Resolution
from pipelines.selection.locations import unseen_faults
from pipelines.selection.policy import Policy
from pipelines.selection.site_wide import select
from pipelines.selection.wrappers import wrapper_faults
from pipelines.store import Store
from pipelines.store.video_index import VideoIndex

_EXCLUDED: Objection = Reason.EXCLUDED, "The page is excluded in the settings."
_DELIBERATE = (Reason.EXCLUDED, Reason.EXPIRED)
_LISTED_WITH_A_FRAME = (None, Reason.MISSING_THUMBNAIL, Reason.UNUSABLE_THUMBNAIL)
_WHY_IGNORED = {
    Reason.DECORATION: "It is a background loop.",
    Reason.ADVERT: "It is an advertisement.",
    Reason.PLAYLIST: "It is a playlist or a channel, not one video.",
    Reason.TEASER: "It is another page's video, shown beside this page's own.",
    Reason.NO_URL: "It has no file or player URL other than the page's.",
}
_IN_A_FEW_WORDS = {
    Reason.FURNITURE: "repeated as page furniture",
    Reason.LISTING_PAGE: "listed on a better page",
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


class Judge:
    def __init__(self, store: Store, policy: Policy) -> None:
        self._store = store
        self.policy = policy
        self._overrides = policy.overrides.index(policy.site, policy.providers)
        self._video_index = VideoIndex(store.db)

    def pages(self) -> Iterator[JudgedPage]:
        """Every page with videos, sorted by URL, after site-wide selection."""
        evidence = Evidence(self._store, self.policy)
        if not self._video_index.is_current:
            self._build_video_index(evidence)
        for page in pages_to_judge(self._store, self._overrides):
            yield self._judge(page, evidence, self._video_index.losses(page.url))

    def page(self, page: Page) -> JudgedPage:
        """One page by itself."""
        return self._judge(page, Evidence(self._store, self.policy), {})

    def selected(self, page: Page) -> JudgedPage:
        """One stored page, as `pages` last gave it or would give it."""
        evidence = Evidence(self._store, self.policy)
        if not self._video_index.is_taken:
            self._build_video_index(evidence)
        return self._judge(page, evidence, self._video_index.losses(page.url))

    def wants(self, page: Page) -> list[CheckRequest]:
        """The checks that the page's videos rest on, given the answers so far."""
        if self.policy.excluded(page.url):
            return []
        evidence = RecordedEvidence(self._store, self.policy, page.url)
        for seen in with_additions(page, self._overrides).videos:
            decision = self._overrides.decide(page.url, seen.keys)
            if _is_wanted(seen, decision):
                page_objection(page, evidence, self.policy)
                Resolution(page, seen, decision.values, evidence, self.policy).verdict()
        return list(evidence.wants)

    def frame_wants(self, pages: Iterable[Page]) -> Iterator[CheckRequest]:
        """Of the frames that the pages want, those that site-wide selection leaves a use for."""
        self._build_video_index(Evidence(self._store, self.policy))
        for page in pages:
            evidence = RecordedEvidence(self._store, self.policy, page.url)
            for verdict in self._judge(page, evidence, self._video_index.losses(page.url)).verdicts:
                want = CheckRequest(Kind.FRAME, verdict.video.content_loc or "", page.url)
                if verdict.reason in _LISTED_WITH_A_FRAME and want in evidence.wants:
                    yield want

    def listing_faults(self, page: Page, listed: Video) -> list[Fault]:
        """What is wrong with the URLs that a sitemap gives for a video and its page does not."""
        return unseen_faults(page, listed, Evidence(self._store, self.policy))

    def listing_wants(self, page: Page, listed: Video) -> list[CheckRequest]:
        evidence = RecordedEvidence(self._store, self.policy, page.url)
        unseen_faults(page, listed, evidence)
        return list(evidence.wants)

    def is_closed_to_google(self, page_url: str) -> bool:
        return not Evidence(self._store, self.policy).allows(page_url, GOOGLEBOT)

    def explain(self, page_url: str, keys: list[str]) -> tuple[bool, str]:
        """Whether a published video was dropped on purpose, and why it was in a few words."""
        if self.policy.excluded(page_url) or self._overrides.decide(page_url, keys).listed is False:
            return True, Reason.EXCLUDED.value
        page = self._store.pages.get(page_url)
        if page is None or not page.videos:
            return False, _fate(page)
        for verdict in self.selected(page).verdicts:
            if (reason := verdict.reason) and set(verdict.seen.keys) & set(keys):
                return reason in _DELIBERATE, _IN_A_FEW_WORDS.get(reason, reason.replace("-", " "))
        return False, _fate(page)

    def _build_video_index(self, evidence: Evidence) -> None:
        with self._video_index.taking():
            self._video_index.count_in(self._appearances(evidence))
            select(self._video_index, self._store.pages.get, evidence)

    def _appearances(self, evidence: Evidence) -> Iterator[tuple[str, int, list[str]]]:
        for page in self._store.pages.with_videos():
            if not self._page_objection(page, evidence):
                canonical = Canonical(page, self._store.pages.get)
                for position, seen in enumerate(page.videos):
                    if seen.keys and not seen.ignored and not canonical.objection(seen):
                        yield page.url, position, seen.keys

    def _page_objection(self, page: Page, evidence: Evidence) -> Objection | None:
        if self.policy.excluded(page.url):
            return _EXCLUDED
        return page_objection(page, evidence, self.policy)

    def _judge(self, page: Page, evidence: Evidence, losses: Mapping[int, Objection]) -> JudgedPage:
        page = with_additions(page, self._overrides)
        unfit = self._page_objection(page, evidence)
        canonical = Canonical(page, self._store.pages.get)
        verdicts = []
        for position, seen in enumerate(page.videos):
            decision = self._overrides.decide(page.url, seen.keys)
            verdict = Resolution(page, seen, decision.values, evidence, self.policy).verdict()
            verdict.faults += wrapper_faults(seen, evidence)
            # A page that stands in from the published sitemap has nothing to be compared by.
            lost = None if decision.listed or page.outcome is None else losses.get(position)
            _overrule(verdict, decision, unfit or canonical.objection(seen) or lost)
            verdicts.append(verdict)
        return JudgedPage(page, verdicts, lastmod_of(page, self.policy.now), canonical.faults())


def _is_wanted(seen: PageVideo, decision: Decision) -> bool:
    return not seen.ignored if decision.listed is None else decision.listed


def _overrule(verdict: Verdict, decision: Decision, objection: Objection | None) -> None:
    if verdict.seen.ignored and not decision.listed:
        verdict.reason, verdict.faults = verdict.seen.ignored, []
        verdict.detail = _WHY_IGNORED.get(verdict.reason, "")
    elif decision.listed is False:
        verdict.reason, verdict.detail = Reason.EXCLUDED, f"It is excluded by {decision.where}."
        verdict.faults = []
    elif objection:
        verdict.reason, verdict.detail = objection


def _fate(page: Page | None) -> str:
    match page and page.outcome:
        case None:
            return "page was not found in the crawl"
        case Outcome.OK:
            return "page loads without it"
        case Outcome.MOVED:
            return "page redirects"
        case Outcome.NOT_A_PAGE:
            return "page is no longer HTML"
    return f"page answers {page and page.status}"
