"""From what the browser saw to a page's result."""

from copy import deepcopy
from html import escape

from msgspec.structs import replace

from crawler.net.answers import Answer
from crawler.pages import read_page
from crawler.render.rendering import Gap, Rendering, Snapshot
from crawler.session import Session
from pipelines.merge import merge
from pipelines.normalise import normalise
from pipelines.observations import NOT_RENDERED, Fault, Outcome, Page, PageVideo, Sighting, Syntax
from pipelines.results import PageResult
from pipelines.tasks import Reply


class Reading:
    """One page, as its HTML shows it and as the browser does."""

    def __init__(self, plain: PageResult, page: Page, reply: Reply, session: Session) -> None:
        self._plain = plain
        self._facts = page.facts
        self._reply = reply
        self._session = session

    @property
    def shows_video(self) -> bool:
        """Without a browser."""
        return bool(self._keys(self._plain))

    def has_enough(self, rendering: Rendering) -> bool:
        return self.gains_video(self._read(rendering.snapshot, rendering.streams.sources()))

    def gains_video(self, result: PageResult) -> bool:
        return bool(self._keys(result) - self._keys(self._plain))

    def result(self, rendering: Rendering) -> PageResult:
        snapshot = rendering.snapshot
        result = self._read(snapshot, rendering.streams.sources())
        if not result.page or result.page.outcome is not Outcome.OK:
            return result
        # A long list may drop what has left the screen.
        if rendering.unscrolled:
            self._restore(result, self._read(rendering.unscrolled, rendering.streams.sources()))
        # A player may have taken its markup apart, and then been unable to build its own.
        if rendering.gap or snapshot.blobs or snapshot.bare_players:
            self._restore(result, self._plain)
        if why := self._doubt(result, result.page, rendering):
            return self.failed(why, result.links)
        facts = result.page.facts
        # Google does not render a page whose HTML says noindex, so no script can lift that.
        facts.noindex |= self._facts.noindex
        if rendering.gap and facts.unresolved_player and not self._keys(result):
            facts.faults.append(Fault(NOT_RENDERED, rendering.why))
        facts.script_built = facts.unresolved_player = False
        if rendering.sequel and not facts.nofollow:
            result.links += self._session.scope.links([rendering.sequel], self._reply.url)
        return result

    def failed(self, why: str, links: list[str]) -> PageResult:
        """Whatever is known about the page stays. With nothing known, its HTML is all there is."""
        plain, fault = self._plain, Fault(NOT_RENDERED, why)
        links = list(dict.fromkeys(plain.links + links))
        if plain.task.has_videos or not self.shows_video:
            return PageResult(plain.task, Page(plain.task.url, doubt=fault), links=links)
        self._facts.faults.append(fault)
        self._facts.script_built = False
        plain.links = links
        return plain

    def _doubt(self, result: PageResult, page: Page, rendering: Rendering) -> str | None:
        """Why the lack of a video proves nothing, if it does not."""
        gap, had_videos = rendering.gap, result.task.has_videos
        if not gap or self.gains_video(result):
            return None
        if self._keys(result):
            # The HTML's own videos are there, but the scripts' may not be.
            unsure = had_videos and self._facts.script_built and gap is Gap.BROKEN
        else:
            stayed_empty = page.facts.script_built and result.links == self._plain.links
            lost = had_videos and (gap is Gap.FAILED or page.facts.unresolved_player)
            unsure = gap is Gap.BROKEN or stayed_empty or lost
        return rendering.why if unsure else None

    def _read(self, snapshot: Snapshot, sources: list[str]) -> PageResult:
        html = snapshot.html
        # In its element, a stream gets the poster, caption and place that belong to it.
        if len(sources) >= len(snapshot.blobs) > 0:
            for blob, source in zip(snapshot.blobs, sources, strict=False):
                html = html.replace(blob, escape(source))
            sources = []
        headers = self._reply.headers | {"content-type": "text/html; charset=utf-8"}
        reply = Reply(self._reply.url, 200, headers, html.encode())
        result = read_page(self._plain.task, Answer(reply), self._session)
        result.validators = None
        known = self._keys(result)
        for source in sources[: len(snapshot.blobs) or (0 if known else snapshot.bare_players)]:
            url = self._session.scope.publicise(source, str)
            result.sightings.append(Sighting(Syntax.NETWORK, "manifest", raw={"contentUrl": url}))
        return result

    def _restore(self, result: PageResult, earlier: PageResult) -> None:
        """Puts back the videos that have gone from the page since."""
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

    def _keys(self, result: PageResult) -> set[str]:
        return {key for video, _ in self._videos(result) if not video.ignored for key in video.keys}

    def _videos(self, result: PageResult) -> list[tuple[PageVideo, list[Sighting]]]:
        """What the pipelines will make of a result, each video with its sightings as they are."""
        if not (result.page and result.sightings):
            return []
        page, copies = result.page, deepcopy(result.sightings)
        originals = dict(zip(map(id, copies), result.sightings, strict=True))
        for sighting in copies:
            normalise(sighting, page.url)
        videos = merge(copies, page.facts, page.url, self._session.providers)
        return [(video, [originals[id(copy)] for copy in video.sightings]) for video in videos]
