"""The audit's visit to a tab: find a video's player on a phone's screen, and measure it."""

import asyncio
from base64 import b64decode
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import msgspec

from crawler.render.rendering import NotMeasured, is_same_page
from crawler.render.tab import LATE_CONTENT, LOADING, MOST_SCREENS, Tab
from pipelines.model.measurements import Box, MeasuredPlayer
from pipelines.model.video import PLAYABLE
from pipelines.selection.visibility import box_faults
from pipelines.urls import absolute
from pipelines.urls.identity import locate

_SCRIPT = files("crawler.render").joinpath("measure.js").read_text(encoding="utf-8")
_JPEG_QUALITY = 55
# In seconds.
_FRAME = 0.1


class VideoOnPage(NamedTuple):
    url: str
    # The identities of the page's main video, and those of its other videos.
    keys: frozenset[str]
    other_keys: frozenset[str]


class _Player(msgspec.Struct):
    """An element that could be a player, as measure.js describes it."""

    tag: str
    url: str
    fullscreen: bool
    box: Box
    hidden: str


class _Screen(msgspec.Struct):
    viewport: Box
    players: list[_Player]
    # The whole page is hidden, or is behind a loading screen.
    loading: bool


async def measure(
    tab: Tab, video: VideoOnPage, wants_screenshot: Callable[[MeasuredPlayer], bool]
) -> tuple[MeasuredPlayer, list[bytes]]:
    """Raises `NotMeasured` if what the page failed to load could be what is wrong with it."""
    await _load(tab, video)
    measured = await _find(tab, video)
    if measured.box is None:
        # A lazy player is built only as it comes into view.
        for _ in range(MOST_SCREENS):
            if not await tab.scroll():
                break
        await tab.elapse(LOADING)
        measured = await _find(tab, video)
    rendering = tab.rendering
    if rendering.gap and not measured.box:
        raise NotMeasured(rendering.why)
    if rendering.missing_style and any(box_faults(measured)):
        raise NotMeasured(rendering.missing_style)
    return measured, await _screenshots(tab, measured) if wants_screenshot(measured) else []


async def _load(tab: Tab, video: VideoOnPage) -> None:
    await tab.elapse(LOADING)
    tab.traffic.may_reload = False
    for seconds in LATE_CONTENT:
        await tab.elapse(seconds)
    await tab.await_selector()
    shown = absolute(str(await tab.evaluate("location.href")))
    if shown and not is_same_page(video.url, shown, tab.session.scope):
        raise NotMeasured("it turns into another page")
    await tab.evaluate(_SCRIPT)


async def _find(tab: Tab, video: VideoOnPage) -> MeasuredPlayer:
    await tab.evaluate("__vidmapPlayers.prepare()")
    await tab.elapse(LOADING)
    try:
        screen = msgspec.convert(await tab.evaluate("__vidmapPlayers.measure()"), _Screen)
    except msgspec.ValidationError as error:
        raise NotMeasured("its scripts keep it from being read") from error
    if screen.loading and tab.rendering.gap:
        raise NotMeasured(tab.rendering.why)
    ranked = [(rank, one) for one in screen.players if (rank := _rank(tab, one, video))]
    if not ranked:
        return MeasuredPlayer(video.url, None, screen.viewport)

    def measured(player: _Player) -> MeasuredPlayer:
        return MeasuredPlayer(video.url, player.box, screen.viewport, player.hidden)

    def merit(pair: tuple[int, _Player]) -> tuple[int, ...]:
        """A carousel has copies of its slides beside the screen."""
        rank, player = pair
        is_sound = rank == 2 and not any(box_faults(measured(player)))
        return rank, is_sound, not player.hidden, _area(player.box)

    return measured(max(ranked, key=merit)[1])


def _rank(tab: Tab, player: _Player, video: VideoOnPage) -> int:
    """Return 2 if the element plays the video, 1 if it may, and 0 if it does not."""
    if not (url := absolute(player.url)):
        # A stream plays from a `blob:` URL, and some players set their source only when played.
        return int(player.tag == "video")
    place = locate(tab.session.scope.publicise(url, str), tab.session.providers)
    if place.key in video.keys:
        return 2
    is_player = player.tag == "video" or player.fullscreen or place.kind in PLAYABLE
    return int(is_player and place.key not in video.other_keys)


def _area(box: Box) -> int:
    return box.width * box.height


async def _screenshots(tab: Tab, measured: MeasuredPlayer) -> list[bytes]:
    """Picture what a phone shows at first and, for a player further down, once it has scrolled."""
    box, viewport = measured.box, measured.viewport
    if not (box and _area(box)):
        return [await _capture(tab)]
    await tab.evaluate(f"__vidmapPlayers.outline({msgspec.json.encode(box).decode()})")
    screens = [await _capture(tab)]
    if box.y + box.height // 2 > viewport.height:
        top = box.y - viewport.height // 3
        # Without `void`, this would wait for a promise that the page's stopped clock never keeps.
        await tab.evaluate(f"void scrollTo({{top: {top}, behavior: 'instant'}})")
        screens.append(await _capture(tab))
    return screens


async def _capture(tab: Tab) -> bytes:
    # A clip or a capture beyond the viewport would lay out a page without a viewport tag anew.
    settings = {"format": "jpeg", "quality": _JPEG_QUALITY}
    reply = asyncio.ensure_future(tab.devtools.send("Page.captureScreenshot", settings))
    try:
        # The browser draws a new frame only while the page's clock runs.
        while not (await asyncio.wait([reply], timeout=_FRAME))[0]:
            await tab.elapse(_FRAME)
    finally:
        reply.cancel()
    return b64decode(reply.result()["data"])
