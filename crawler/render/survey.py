"""Choose which video pages the audit measures, and which pages each measurement stands for.

This step runs after the crawl and writes nothing to the state, so it changes nothing that is
published.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from crawler.net.messages import FetchRequest
from crawler.net.session import Session
from crawler.render.measuring import VideoOnPage, measure
from crawler.render.rendering import NotMeasured, RenderFailed, is_same_page
from crawler.render.tabs import Tabs
from pipelines.model.measurements import MeasuredPlayer, MeasuredTemplate, Measurements
from pipelines.model.verdicts import JudgedPage, Status, status_of
from pipelines.rules.access import closures_of
from pipelines.selection.visibility import box_faults
from pipelines.urls.sections import section_of

# `auto` measures this many pages of each template, and more where those disagree.
SAMPLES = 3
SAMPLES_IF_MIXED = 25
# `auto` measures this many templates, and the report pictures no more in either mode.
MOST_TEMPLATES = 100
# Each such step in the text above the player moves it down by about a third of a screen.
_WORDS_PER_STEP = 40
_MOST_STEPS = 4
_GATES = ("consent-gate", "click-to-load")


class _TemplateKey(NamedTuple):
    is_watch_page: bool
    section: str
    layout: int
    steps_down: int
    gate: str | None


async def survey(
    pages: Iterable[JudgedPage], tabs: Tabs, session: Session, deadline: float | None
) -> Measurements:
    """Measure the players. `deadline` is by the monotonic clock."""
    work = _Survey(tabs, session, deadline)
    # Watch pages matter most, and then the templates that have the most pages.
    templates = sorted(_templates(pages).items(), key=lambda t: (-t[0].is_watch_page, -len(t[1])))
    measured = await asyncio.gather(
        *(
            work.template(key, videos, is_leading=rank < MOST_TEMPLATES)
            for rank, (key, videos) in enumerate(templates)
        )
    )
    work.result.templates = measured[:MOST_TEMPLATES]
    return work.result


def _templates(pages: Iterable[JudgedPage]) -> dict[_TemplateKey, list[VideoOnPage]]:
    templates = defaultdict(list)
    for judged in pages:
        page, main = judged.page, judged.main
        if not main or status_of(main) is Status.LEFT_OUT or closures_of(main, page):
            continue
        above = [one.placement for one in main.seen.sightings if one.placement]
        steps = min((one.words // _WORDS_PER_STEP + one.pictures for one in above), default=0)
        key = _TemplateKey(
            judged.is_watch_page,
            section_of(page.url),
            page.facts.outline.layout,
            min(steps, _MOST_STEPS),
            next((x.rule for x in main.player_faults if x.rule in _GATES), None),
        )
        keys = frozenset(main.seen.keys)
        others = frozenset(key for seen in page.videos for key in seen.keys) - keys
        templates[key].append(VideoOnPage(page.url, keys, others))
    return templates


class _Survey:
    def __init__(self, tabs: Tabs, session: Session, deadline: float | None) -> None:
        self.result = Measurements()
        self._tabs = tabs
        self._turns = asyncio.Semaphore(tabs.most)
        self._always = session.options.render == "always"
        self._scope = session.scope
        self._deadline = deadline

    async def template(
        self, key: _TemplateKey, videos: list[VideoOnPage], is_leading: bool
    ) -> MeasuredTemplate:
        template = MeasuredTemplate(key.section, 0, [], key.is_watch_page, key.gate)
        players, unmeasured = self.result.players, self.result.unmeasured
        if self._always:
            await self._measure_all(videos, template, is_leading)
        elif is_leading:
            await self._measure_all(_spread(videos, SAMPLES), template, is_leading)
            if len(set(map(_obstacles, template.players))) > 1:
                await self._measure_all(_spread(videos, SAMPLES_IF_MIXED), template, is_leading)
        template.players.sort(key=lambda player: player.page)
        rest = [one.url for one in videos if not self._was_tried(one)]
        outcomes = set(map(_obstacles, template.players))
        if len(outcomes) == 1:
            players.update(dict.fromkeys(rest, template.players[0]))
        else:
            why = "the measured pages of its template differ" if outcomes else None
            why = why or unmeasured.get(videos[0].url, "the site has too many templates")
            unmeasured.update(dict.fromkeys(rest, why))
        template.pages = sum(one.url in players for one in videos) or len(videos)
        template.unmeasured = "" if outcomes else unmeasured[videos[0].url]
        return template

    def _was_tried(self, video: VideoOnPage) -> bool:
        return video.url in self.result.players or video.url in self.result.unmeasured

    async def _measure_all(
        self, videos: list[VideoOnPage], template: MeasuredTemplate, is_pictured: bool
    ) -> None:
        waiting = (one for one in videos if not self._was_tried(one))

        async def take_turns() -> None:
            for video in waiting:
                async with self._turns:
                    try:
                        await self._measure(video, template, is_pictured)
                    except (NotMeasured, RenderFailed) as failure:
                        self.result.unmeasured[video.url] = str(failure)

        await asyncio.gather(*(take_turns() for _ in range(self._tabs.most)))

    async def _measure(
        self, video: VideoOnPage, template: MeasuredTemplate, is_pictured: bool
    ) -> None:
        if self._deadline and time.monotonic() > self._deadline:
            raise NotMeasured("the time limit ran out")
        page = await self._tabs.relay.send(FetchRequest(video.url, html_only=True))
        if page.location and is_same_page(video.url, page.location, self._scope):
            page = await self._tabs.relay.send(FetchRequest(page.location, html_only=True))
        if page.status != 200:
            raise NotMeasured(f"the page met {page.problem}")

        def is_better_example(player: MeasuredPlayer) -> bool:
            """A page with a fault makes a better example than one without."""
            shown = self.result.players.get(template.example)
            return is_pictured and (not shown or bool(_obstacles(player) and not _obstacles(shown)))

        visit = partial(measure, video=video, wants_screenshot=is_better_example)
        player, screenshots = await self._tabs.open(page, visit, phone=True)
        if screenshots and is_better_example(player):
            template.example, template.screenshots = video.url, screenshots
        template.players.append(player)
        self.result.players[video.url] = player


def _obstacles(player: MeasuredPlayer) -> tuple[str, ...]:
    return tuple(fault.rule for fault in box_faults(player))


def _spread(videos: list[VideoOnPage], count: int) -> list[VideoOnPage]:
    """Return up to `count` of them, evenly spaced from the first to the last."""
    positions = {step * (len(videos) - 1) // (count - 1) for step in range(count)}
    return [videos[position] for position in sorted(positions)]
