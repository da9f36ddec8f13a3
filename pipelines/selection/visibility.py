"""Decide whether Google gets to see a video's player unaided, and in a proper place."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.measurements import Box, MeasuredPlayer
from pipelines.model.page import Page
from pipelines.model.rule_ids import RuleId
from pipelines.model.sighting import Hidden, PageVideo, Sighting, Syntax
from pipelines.model.verdicts import Verdict, may_hide_videos, name_of

# In pixels, from Google's guidance of June 2023.
_SMALLEST_SIDE = 140
_TALLEST = 1_080
# A default margin or a border may push this share of a full-width player off the screen.
_OVERHANG = 0.05
_PLAYERS = (Syntax.ELEMENT, Syntax.SCRIPT, Syntax.NETWORK, Syntax.PUBLISHED)
_GATES: dict[Hidden, RuleId] = {Hidden.CONSENT: "consent-gate", Hidden.CLICK: "click-to-load"}


class Visibility:
    """Judges the players of one page. `measured` is that of the video in question, if any."""

    def __init__(self, page: Page) -> None:
        # A script may add a player, or one that no markup claims may play under another URL.
        self._may_have_more = (
            may_hide_videos(page.facts)
            or not page.facts.scriptless
            or any(
                not seen.ignored and all(one.syntax in _PLAYERS for one in seen.sightings)
                for seen in page.videos
            )
        )

    def faults(self, verdict: Verdict, measured: MeasuredPlayer | None) -> list[Fault]:
        """What is known to keep Google from seeing the player."""
        if refused := _refusal(verdict):
            return [refused]
        # A player that a browser showed unaided is behind no gate, whatever the HTML suggests.
        is_shown = measured is not None and measured.box is not None and not measured.hidden
        if not is_shown and (absence := self._absence(verdict)):
            return [Fault(absence, name_of(verdict.video))]
        return list(box_faults(measured)) if measured else []

    def doubts(self, verdict: Verdict, measured: MeasuredPlayer | None) -> Iterator[Fault]:
        """What only a browser could settle."""
        states = _states(verdict)
        if measured or states & {None, Hidden.LAZY, *_GATES}:
            return
        if states & {Hidden.SCRIPTED, Hidden.TEMPLATE, Hidden.NOSCRIPT}:
            yield Fault("player-placeholder", name_of(verdict.video))
        elif states:
            yield Fault("script-only", name_of(verdict.video))
        elif self._may_have_more:
            yield Fault("player-not-seen", name_of(verdict.video))

    def _absence(self, verdict: Verdict) -> RuleId | None:
        # With no script to fill it, an empty `<video>` is no player.
        is_empty = not self._may_have_more and all(map(_is_empty, _players(verdict)))
        states = set() if is_empty else _states(verdict)
        # Google scrolls and runs scripts, but neither clicks nor consents.
        if states & {None, Hidden.LAZY}:
            return None
        if states or self._may_have_more:
            return next((gate for hidden, gate in _GATES.items() if hidden in states), None)
        return "markup-without-player"


def _players(verdict: Verdict) -> list[Sighting]:
    return [one for one in verdict.seen.sightings if one.syntax in _PLAYERS]


def _is_empty(player: Sighting) -> bool:
    return player.via == "video" and player.raw.keys().isdisjoint(("contentUrl", "embedUrl"))


def has_player(verdict: Verdict) -> bool:
    """Whether the page's HTML has a player for the video, or a placeholder for one."""
    return bool(_states(verdict) - {Hidden.DATA})


def is_gated(seen: PageVideo) -> bool:
    """Whether it has no player that loads without a click or consent."""
    return all(one.hidden in _GATES for one in seen.sightings if one.syntax in _PLAYERS)


def _states(verdict: Verdict) -> set[Hidden | None]:
    """How each of its players is hidden, with None for one that is not."""
    return {
        one.hidden or (Hidden.SCRIPTED if one.syntax is Syntax.SCRIPT else None)
        for one in _players(verdict)
    }


def _refusal(verdict: Verdict) -> Fault | None:
    """Why the page's players do not load for Googlebot, if none of them does."""
    players = _players(verdict)
    if (mentions := players or verdict.seen.sightings) and all(one.past_limit for one in mentions):
        return Fault("past-fetch-limit", f"the player of {name_of(verdict.video)}")
    # A wrapper that is itself a player is checked as one, and may have been passed over for a file.
    rules = ("wrapper-blocked",) if verdict.reason else ("wrapper-blocked", "player-blocked")
    closed = {fault.value for fault in verdict.faults if fault.rule in rules}
    refusals = [
        _iframe_refusal(one, closed) for one in players if one.hidden in (None, Hidden.LAZY)
    ]
    return refusals[0] if refusals and all(refusals) else None


def _iframe_refusal(player: Sighting, closed: set[str]) -> Fault | None:
    placement = player.placement
    if placement and placement.watch_url:
        return Fault("watch-url-in-iframe", placement.watch_url)
    if placement and placement.wrapper and placement.wrapper in closed:
        return Fault("wrapper-blocked", placement.wrapper)
    return None


def box_faults(measured: MeasuredPlayer) -> Iterator[Fault]:
    """Hold a measured player against Google's rules for its size and place."""
    box, viewport = measured.box, measured.viewport
    if box is None:
        yield Fault("player-hidden", "not in the rendered page")
        return
    if measured.hidden:
        place = f" ({box})" if box.width or box.height else ""
        yield Fault("player-hidden", measured.hidden + place)
        return
    size = f"{box}, in a viewport of {viewport.width:,} by {viewport.height:,} px"
    if _is_outside(box, viewport):
        yield Fault("player-outside-viewport", size)
    if min(box.width, box.height) <= _SMALLEST_SIDE or 3 * box.width < viewport.width:
        yield Fault("player-too-small", size)
    elif box.height >= _TALLEST:
        yield Fault("player-too-tall", size)


def _is_outside(box: Box, viewport: Box) -> bool:
    beside = max(-box.x, box.x + box.width - viewport.width)
    # Google allows players that are taller than the screen, so one that starts high up may run on.
    starts_low = 3 * box.y > viewport.height
    beyond = max(-box.y, box.y + box.height - viewport.height if starts_low else 0)
    return beside > _OVERHANG * box.width or beyond > _OVERHANG * box.height
