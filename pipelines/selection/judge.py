"""Decide for each video of each page whether it is listed there, and with which fields."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from msgspec.structs import replace

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.answers import CheckRequest
from pipelines.model.fault import Fault, Objection, Reason
from pipelines.model.measurements import Measurements
from pipelines.model.page import Outcome, Page
from pipelines.model.sighting import PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import PAGES, Kind
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.model.video import UrlKind, Video, VideoUrl
from pipelines.overrides import Decision, Index
from pipelines.selection.canonicals import Canonical
from pipelines.selection.check_results import CheckResults, Policy, RecordingCheckResults
from pipelines.selection.entry_builder import EntryBuilder
from pipelines.selection.layers import Layers
from pipelines.selection.learning import SiteModel
from pipelines.selection.linked_pages import LinkedPages, lastmod_of, page_objections
from pipelines.selection.locations import sitemap_only_faults
from pipelines.selection.roles import assign_role
from pipelines.selection.signs import SignReader
from pipelines.selection.teasers import (
    is_whole_video_teaser,
    leads_to_another_video,
    with_teasers_checked,
    withheld_objection,
)
from pipelines.selection.template import Template
from pipelines.selection.topic import Topic, in_content
from pipelines.selection.visibility import Visibility
from pipelines.selection.wording import choose_titles
from pipelines.store import Store
from pipelines.store.video_index import Sign
from pipelines.values.chapters import with_urls

_LISTED_WITH_A_FRAME = (None, Reason.MISSING_THUMBNAIL, Reason.UNUSABLE_THUMBNAIL)
_CLOSED = (Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.NOT_CANONICAL)
# The page asks Google to index another URL instead, which does not show the video.
_OTHER_CANONICAL = ("canonical-without-video", "canonical-broken")
_WHY_IGNORED = {
    Reason.DECORATION: "It is a background loop.",
    Reason.ADVERT: "It is an advertisement.",
    Reason.PLAYLIST: "It is a playlist or a channel, not one video.",
    Reason.TEASER: "It is another page's video, shown beside this page's own.",
    Reason.FRAMED: "It is inside an iframe of the site. A crawl lists it on the framing page.",
    Reason.LOCKED: "The page plays it only after a password or a payment.",
    Reason.NO_URL: "It has no file or player URL other than the page's.",
}


class Judge:
    def __init__(self, store: Store, policy: Policy) -> None:
        self._store = store
        self.policy = policy
        self.overrides = policy.overrides.index(policy.site, policy.providers)
        self._site = SiteModel(store, policy)
        # Set by an audit that has measured players in a browser.
        self.measurements = Measurements()

    def pages(self) -> Iterator[JudgedPage]:
        """Every page with videos, sorted by URL, after site-wide selection."""
        if not self._site.is_current:
            self._site.learn()
        checks = CheckResults(self._store, self.policy)
        linked = LinkedPages(self._store, checks)
        for page in filter(self.policy.reads, pages_to_judge(self._store, self.overrides)):
            yield self._judge_in_site(page, checks, linked)

    def page(self, page: Page) -> JudgedPage:
        """Judge one page by itself."""
        checks = CheckResults(self._store, self.policy)
        return self._judge(page, Template(), {}, checks, LinkedPages(self._store, checks))

    def selected(self, page: Page, checks: CheckResults | None = None) -> JudgedPage:
        """Judge one page as a part of the stored site."""
        if not self._site.is_learned:
            self._site.learn()
        stored = CheckResults(self._store, self.policy)
        return self._judge_in_site(page, checks or stored, LinkedPages(self._store, stored))

    def inspected(self, page: Page, inspection: Store) -> JudgedPage:
        """Judge a page that was just read and checked, by what was learned of the stored site."""
        if not self._site.is_learned:
            self._site.learn()
        stored = self._store.pages.get(page.url) or page
        by_key = {
            key: loss
            for position, loss in self._site.losses(stored).items()
            for key in stored.videos[position].keys
        }
        losses = {
            position: by_key[key]
            for position, seen in enumerate(page.videos)
            for key in by_key.keys() & seen.keys
        }
        checks = CheckResults(self._store, self.policy, inspection)
        return self._judge(
            page, self._site.template, losses, checks, LinkedPages(self._store, checks)
        )

    def check_requests(self, page: Page) -> list[CheckRequest]:
        """The checks that the page's videos need, given the answers so far."""
        if self.policy.excluded(page.url) or not self.policy.reads(page):
            return []
        checks = RecordingCheckResults(self._store, self.policy, page.url)
        topic = Topic(with_additions(page, self.overrides), Template(), self.policy.site)
        decided = ((one, self.overrides.decide(page.url, one.keys)) for one in topic.page.videos)
        listable = [
            (seen, decision) for seen, decision in decided if _may_be_listed(seen, decision)
        ]
        if listable:
            list(page_objections(page, checks))
        for seen, decision in listable:
            layers = Layers(seen, decision.values, checks, is_subject=False)
            EntryBuilder(topic, layers, checks).look_up()
            wrapper_faults(seen, checks)
        return list(checks.requests)

    def frame_requests(self, pages: Iterable[Page]) -> Iterator[CheckRequest]:
        """The frames that these pages need for the videos that selection leaves on them."""
        self._site.learn()
        for page in pages:
            checks = RecordingCheckResults(self._store, self.policy, page.url)
            for verdict in self.selected(page, checks).verdicts:
                request = CheckRequest(Kind.FRAME, verdict.video.content_loc or "", page.url)
                if verdict.reason in _LISTED_WITH_A_FRAME and request in checks.requests:
                    yield request

    def listing_faults(self, page: Page, listed: list[Video]) -> list[list[Fault]]:
        """For each video of a sitemap, the faults of the URLs that its page does not have."""
        return sitemap_only_faults(page, listed, CheckResults(self._store, self.policy))

    def listing_requests(self, page: Page, listed: list[Video]) -> list[CheckRequest]:
        checks = RecordingCheckResults(self._store, self.policy, page.url)
        sitemap_only_faults(page, listed, checks)
        return list(checks.requests)

    def unmatched_settings(self) -> list[Fault]:
        """The overrides, selectors and patterns with no effect. Judge every page first."""
        policy, tasks = self.policy, self._store.tasks
        return [
            *policy.overrides.unmatched(),
            *policy.selectors.unmatched(self._site.matched_selectors),
            *(() if tasks.pending(PAGES) else policy.excluded.unmatched(tasks.page_urls())),
        ]

    def unmatched_on(self, page: Page) -> list[Fault]:
        """The overrides and selectors for this page that had no effect. Judge it first."""
        policy = self.policy
        return [
            *policy.overrides.unmatched(self.overrides.rows_for(page.url)),
            *policy.selectors.unmatched(set(page.facts.selectors), page.url),
        ]

    def is_closed_to_google(self, page_url: str) -> bool:
        return not self._robots.allows(page_url, GOOGLEBOT)

    @cached_property
    def _robots(self) -> CheckResults:
        return CheckResults(self._store, self.policy)

    def _judge_in_site(self, page: Page, checks: CheckResults, linked: LinkedPages) -> JudgedPage:
        # A page that stands in from the published sitemap has nothing to be compared by.
        losses = self._site.losses(page) if page.outcome else {}
        judged = self._judge(page, self._site.template, losses, checks, linked)
        for position in self._site.unlisted(page) if losses else ():
            verdict = judged.verdicts[position]
            if verdict.reason is losses[position][0]:
                judged.faults.append(Fault("listed-nowhere", _name(verdict), verdict.detail))
        for verdict in judged.verdicts:
            is_stray = verdict.reason is Reason.TEASER and leads_to_another_video(
                verdict.seen, linked
            )
            if is_stray and not self._site.has_own(verdict.seen):
                detail = "It is in a teaser for a page that shows another video."
                judged.faults.append(Fault("listed-nowhere", _name(verdict), detail))
        return judged

    def _judge(
        self,
        page: Page,
        template: Template,
        losses: Mapping[int, Objection],
        checks: CheckResults,
        linked: LinkedPages,
    ) -> JudgedPage:
        page = with_additions(with_teasers_checked(page, linked), self.overrides)
        topic = Topic(page, template, self.policy.site)
        subject = _subject(topic, losses, checks)
        decisions = [self.overrides.decide(page.url, seen.keys) for seen in page.videos]
        videos = [
            Layers(seen, decision.values, checks, is_subject=position == subject)
            for position, (seen, decision) in enumerate(zip(page.videos, decisions, strict=True))
        ]
        unfit, canonical = list(page_objections(page, checks)), Canonical(page, linked)
        judged = JudgedPage(page, [], lastmod_of(page, self.policy), canonical.faults())
        judged.date = topic.date(judged.lastmod)
        for position, title in enumerate(choose_titles(topic, videos)):
            seen, decision = page.videos[position], decisions[position]
            verdict = EntryBuilder(topic, videos[position], checks).verdict(title)
            verdict.faults += wrapper_faults(seen, checks)
            verdict.may_get_page = decision.watch_page
            lost = withheld_objection(page, seen, linked) or losses.get(position)
            objections = [*unfit, canonical.objection(seen), None if decision.listed else lost]
            if objections[0] and objections[0][0] in _CLOSED and not decision.listed:
                objections.insert(0, self._belongs_elsewhere(topic, seen))
            verdict.faults += canonical.elsewhere()
            _overrule(verdict, decision, list(filter(None, objections)))
            judged.verdicts.append(verdict)
            if verdict.reason is Reason.LOCKED and not unfit:
                judged.faults.append(Fault("locked-video", verdict.video.title or "A video"))
            elif verdict.reason is None and "description" in verdict.fallbacks:
                verdict.faults.append(_boilerplate_fault(verdict))
        yielded = {at for at, (reason, _) in losses.items() if reason is Reason.LISTING_PAGE}
        is_overview = subject is None and (topic.is_home or bool(yielded))
        is_list = page.facts.listing or is_overview or subject in yielded
        assign_role(judged, topic.is_home, is_list, self._site.watch_layouts.has(page))
        visibility = Visibility(page)
        for verdict in judged.verdicts:
            if verdict is judged.main:
                verdict.player = self.measurements.players.get(page.url)
                self._link_chapters(verdict.video, page.url)
            verdict.player_faults += visibility.faults(verdict, verdict.player)
            verdict.page_faults = [each for each in judged.faults if each.rule in _OTHER_CANONICAL]
        return judged

    def _link_chapters(self, video: Video, page_url: str) -> None:
        """`--seek-param` starts a page's main video."""
        if video.chapters and (parameter := self.policy.seek_parameter):
            video.chapters = with_urls(video.chapters, page_url, parameter)

    def _belongs_elsewhere(self, topic: Topic, seen: PageVideo) -> Objection | None:
        """A closed page holds back only its own videos, and not those that it merely repeats."""
        if not in_content(seen):
            return Reason.FURNITURE, "It is in the header, footer or sidebar of a closed page."
        is_list = topic.page.facts.listing or topic.is_home
        if is_list and self._site.is_learned and self._site.has_own(seen):
            return Reason.LISTING_PAGE, "It belongs on another page."
        return None


def _subject(topic: Topic, losses: Mapping[int, Objection], checks: CheckResults) -> int | None:
    """The position of the video that the page is about, if there is one."""
    furniture = {position for position, (reason, _) in losses.items() if reason is Reason.FURNITURE}
    if (only := topic.only_video(furniture)) is not None:
        return only
    if topic.page.facts.listing:
        return None
    signs = SignReader(topic, checks).of_page()
    named = [at for at, found in enumerate(signs) if found & Sign.SUBJECT and at not in furniture]
    return named[0] if len(named) == 1 else None


def _boilerplate_fault(verdict: Verdict) -> Fault:
    repeats = verdict.sources.get("description") == "title"
    why = "repeats its title" if repeats else "is shared across the site"
    return Fault("boilerplate-description", verdict.video.title or "", why)


def _name(verdict: Verdict) -> str:
    return verdict.video.content_loc or verdict.video.player_loc or verdict.seen.keys[0]


def _may_be_listed(seen: PageVideo, decision: Decision) -> bool:
    if decision.listed is None:
        return not seen.ignored or is_whole_video_teaser(seen)
    return decision.listed


def _overrule(verdict: Verdict, decision: Decision, objections: list[Objection]) -> None:
    """Put the user's, the page's and the site's reasons before the video's own."""
    if verdict.seen.ignored and not decision.listed:
        objections = [(verdict.seen.ignored, _WHY_IGNORED.get(verdict.seen.ignored, ""))]
        verdict.faults, verdict.reasons = [], []
    elif decision.listed is False:
        objections.insert(0, (Reason.EXCLUDED, f"It is excluded by {decision.where}."))
        verdict.faults = []
    if objections:
        verdict.reason, verdict.detail = objections[0]
        verdict.reasons[:0] = (reason for reason, _ in objections)


def pages_to_judge(store: Store, overrides: Index) -> Iterator[Page]:
    """Pages that have videos or are given some, sorted by URL."""
    named = store.pages.at(sorted(overrides.pages_with_additions))
    bare = [page for page in named if page.outcome is Outcome.OK and not page.videos]
    return heapq.merge(store.pages.with_videos(), bare, key=lambda page: page.url)


def with_additions(page: Page, overrides: Index) -> Page:
    for place in overrides.pages_with_additions.get(page.url, ()):
        if not any(place.key in seen.keys for seen in page.videos):
            page = replace(page, videos=[*page.videos, _video_at(place)])
    return page


def _video_at(place: VideoUrl) -> PageVideo:
    sighting = Sighting(Syntax.ELEMENT, via="override", region=Region.MAIN)
    seen = PageVideo(
        [place.key], [sighting], derived_thumbnail=place.thumbnail, oembed=place.oembed
    )
    seen.provider = place.provider
    candidates = seen.files if place.kind is UrlKind.FILE else seen.players
    candidates.append(VideoUrl(place.url, sighting.syntax, place.signed))
    return seen


def wrapper_faults(seen: PageVideo, checks: CheckResults) -> list[Fault]:
    """Googlebot never reaches a player whose wrapper the site's robots.txt closes."""
    wrappers = {one.placement.wrapper for one in seen.sightings if one.placement}
    # One that is itself listed as the player is checked as a player.
    unlisted = sorted(filter(None, wrappers - {player.url for player in seen.players}))
    return [Fault("wrapper-blocked", url) for url in unlisted if not checks.allows(url, GOOGLEBOT)]
