"""The crawl's visit to a tab: let the page load and run, scroll it, and read its DOM."""

from collections.abc import Callable

from msgspec import ValidationError, convert

from crawler.render.rendering import Capture, RenderFailed, Rendering, is_same_page
from crawler.render.tab import LATE_CONTENT, LOADING, MOST_SCREENS, Tab

# Seconds on the page's clock.
_AFTER_SCROLLING = 3.5
_MOST_EARLIER = 12


async def take_snapshots(tab: Tab, enough: Callable[[Rendering], bool]) -> Rendering:
    """`enough` tells whether what has been seen makes it needless to wait for a slow call."""
    await _watch(tab)
    traffic, rendering = tab.traffic, tab.rendering
    if traffic.busy and not rendering.redirect:
        if traffic.stalled and enough(rendering):
            await traffic.finish(0)
        else:
            await traffic.finish(tab.session.options.timeout)
            await _watch(tab)
    return rendering


async def _watch(tab: Tab) -> None:
    rendering = tab.rendering
    await tab.elapse(LOADING)
    tab.traffic.may_reload = False
    rendering.snapshot = await _snapshot(tab)
    rendering.redirect = tab.traffic.destination
    if rendering.redirect:
        return
    for seconds in LATE_CONTENT:
        await tab.elapse(seconds)
        if not await _update(tab):
            return
    await tab.await_selector()
    if await _update(tab) and (earlier := await _scroll(tab)) and await _update(tab):
        rendering.earlier = earlier


async def _update(tab: Tab) -> bool:
    """Keep what the page shows now. Returns False if it has turned into another page."""
    snapshot, rendering = await _snapshot(tab), tab.rendering
    moved = not is_same_page(rendering.snapshot.url, snapshot.url, tab.session.scope)
    rendering.next_page = snapshot.url if moved else tab.traffic.destination
    if not moved:
        rendering.snapshot = snapshot
    return not moved


async def _scroll(tab: Tab) -> list[Capture]:
    """Return what the page showed at first and as each player came, or [] if it cannot scroll."""
    shown, screens = [tab.rendering.snapshot], 0
    while screens < MOST_SCREENS and await tab.scroll():
        screens += 1
        if len(shown) < _MOST_EARLIER and await tab.call("hasNewPlayer"):
            shown.append(await _snapshot(tab))
    if not screens:
        return []
    await tab.elapse(_AFTER_SCROLLING)
    return [one for one in shown if is_same_page(shown[0].url, one.url, tab.session.scope)]


async def _snapshot(tab: Tab) -> Capture:
    try:
        return convert(await tab.call("snapshot"), Capture)
    except ValidationError as error:
        raise RenderFailed("its scripts keep it from being read") from error
