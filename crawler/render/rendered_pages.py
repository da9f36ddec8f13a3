"""Turn what the browser saw into the page's item."""

from copy import deepcopy
from html import escape

from msgspec.structs import replace

from crawler.extract.page.directives import copy_marks
from crawler.fetch.page_responses import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from crawler.render.rendering import Capture, Gap, Rendering
from pipelines.grouping.merge import merge
from pipelines.model.crawl_items import PageItem
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import PageVideo, Sighting, Syntax
from pipelines.values.video_object import fields_of


class Reading:
    """One page, as its HTML shows it and as the browser does."""

    def __init__(self, plain: PageItem, page: Page, reply: FetchResult, session: Session) -> None:
        self._plain = plain
        self._facts = page.facts
        self._reply = reply
        self._session = session

    @property
    def shows_video(self) -> bool:
        """Whether the HTML has a video without a browser."""
        return bool(self._keys(self._plain))

    def has_enough(self, rendering: Rendering) -> bool:
        return self.gains_video(self._read(rendering.snapshot, rendering.streams.sources()))

    def gains_video(self, result: PageItem) -> bool:
        return bool(self._keys(result) - self._keys(self._plain))

    def result(self, rendering: Rendering) -> PageItem:
        snapshot = rendering.snapshot
        result = self._read(snapshot, rendering.streams.sources())
        if not result.page or result.page.outcome is not Outcome.OK:
            return result
        # A long list may drop what has left the screen.
        for earlier in rendering.earlier:
            self._restore(result, self._read(earlier, rendering.streams.sources()))
        # A player may have taken its markup apart, and then been unable to build its own.
        if rendering.gap or snapshot.blobs or snapshot.bare_players:
            self._restore(result, self._plain)
        facts, shows_video = result.page.facts, bool(self._keys(result))
        if not shows_video and self._proves_nothing(result, facts, rendering.gap):
            return self.failed(rendering.why, result.links)
        stuck = rendering.gap and facts.unresolved_player and not shows_video
        if stuck or rendering.gap is Gap.BROKEN:
            _mark_as_partial(facts, rendering.why)
        # Google does not render a page whose HTML says noindex, so no script can lift that.
        facts.noindex |= self._facts.noindex
        facts.script_built = facts.unresolved_player = facts.awaits_links = False
        facts.scriptless = not rendering.gap
        if rendering.next_page and not facts.nofollow:
            result.links += self._session.scope.links([rendering.next_page], self._reply.url)
        return result

    def failed(self, why: str, links: list[str]) -> PageItem:
        """Return an item that keeps the page's known videos, and adds those in its HTML."""
        task, links = self._plain.task, list(dict.fromkeys(self._plain.links + links))
        if not self.shows_video:
            return PageItem(
                task, Page(task.url, last_error=Fault("not-rendered", why)), links=links
            )
        _mark_as_partial(self._facts, why)
        self._facts.script_built = False
        self._plain.links = links
        return self._plain

    def _proves_nothing(self, result: PageItem, facts: PageFacts, gap: Gap | None) -> bool:
        """Whether a failed request could be why the page shows no video."""
        stayed_empty = facts.script_built and result.links == self._plain.links
        lost = result.task.has_videos and gap is Gap.FAILED
        return gap is not None and (gap is Gap.BROKEN or stayed_empty or lost)

    def _read(self, snapshot: Capture, sources: list[str]) -> PageItem:
        html = snapshot.html
        # In its element, a stream gets the poster, caption and place that belong to it.
        if len(sources) >= len(snapshot.blobs) > 0:
            for blob, source in zip(snapshot.blobs, sources, strict=False):
                html = html.replace(blob, escape(source))
            sources = []
        headers = self._reply.headers | {"content-type": "text/html; charset=utf-8"}
        reply = FetchResult(self._reply.url, 200, headers, html.encode())
        result = read_page(self._plain.task, reply, self._session)
        result.validators = None
        copy_marks(result.sightings, self._plain.sightings)
        known = self._keys(result)
        for source in sources[: len(snapshot.blobs) or (0 if known else snapshot.bare_players)]:
            url = self._session.scope.publicise(source, str)
            result.sightings.append(Sighting(Syntax.NETWORK, "manifest", raw={"contentUrl": url}))
        return result

    def _restore(self, result: PageItem, earlier: PageItem) -> None:
        """Put back the videos that have gone from the page since."""
        present = {key for video, _ in self._videos(result) for key in video.keys}
        for video, sightings in self._videos(earlier):
            if video.ignored or present.intersection(video.keys):
                continue
            if result.page and earlier.page and not result.sightings:
                # A page's title and image are read only where it has a video.
                now = result.page.facts
                result.page.facts = replace(
                    earlier.page.facts, canonical=now.canonical, noindex=now.noindex
                )
            result.sightings += sightings

    def _keys(self, result: PageItem) -> set[str]:
        return {key for video, _ in self._videos(result) if not video.ignored for key in video.keys}

    def _videos(self, result: PageItem) -> list[tuple[PageVideo, list[Sighting]]]:
        """Group an item's sightings into videos as the pipelines will, without changing it."""
        if not (result.page and result.sightings):
            return []
        page, copies = result.page, deepcopy(result.sightings)
        originals = dict(zip(map(id, copies), result.sightings, strict=True))
        for sighting in copies:
            sighting.fields = fields_of(sighting.raw, page.url)
        videos = merge(copies, page.facts, page.url, self._session.providers)
        return [(video, [originals[id(copy)] for copy in video.sightings]) for video in videos]


def _mark_as_partial(facts: PageFacts, why: str) -> None:
    facts.truncated = True
    facts.faults.append(Fault("not-rendered", why))
