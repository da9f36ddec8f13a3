"""Decide whether Google gets to see a video's player without clicking or consenting."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.page import Page
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.geometry import box_hindrances
from pipelines.rules.obstacles import Hindrance, Obstacle
from pipelines.rules.standing import Status, may_hide_videos, name_of, status_of

_PLAYERS = (Syntax.ELEMENT, Syntax.SCRIPT, Syntax.NETWORK, Syntax.PUBLISHED)
_GATES = {Hidden.CONSENT: Obstacle.CONSENT_GATE, Hidden.CLICK: Obstacle.CLICK_TO_LOAD}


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

    def hindrances(self, verdict: Verdict, measured: MeasuredPlayer | None) -> list[Hindrance]:
        """What is known to keep Google from seeing the player."""
        if refused := _refusal(verdict):
            return [refused]
        # A player that a browser showed unaided is behind no gate, whatever the HTML suggests.
        is_shown = measured is not None and measured.box is not None and not measured.hidden
        if not is_shown and (absence := self._absence(verdict)):
            return [Hindrance(absence, name_of(verdict.video))]
        return list(box_hindrances(measured)) if measured else []

    def doubts(self, verdict: Verdict, measured: MeasuredPlayer | None) -> Iterator[Fault]:
        """What only a browser could settle."""
        states = _states(verdict)
        if measured or states & {None, Hidden.LAZY, Hidden.SCRIPTED, *_GATES}:
            return
        if states:
            yield Fault("script-only", name_of(verdict.video))
        elif self._may_have_more:
            yield Fault("player-not-seen", name_of(verdict.video))

    def _absence(self, verdict: Verdict) -> Obstacle | None:
        states = _states(verdict)
        # Google scrolls and runs scripts, but neither clicks nor consents.
        if states & {None, Hidden.LAZY}:
            return None
        if states or self._may_have_more:
            return next((gate for hidden, gate in _GATES.items() if hidden in states), None)
        return Obstacle.NO_PLAYER


def script_faults(judged: JudgedPage) -> Iterator[Fault]:
    if any(status_of(verdict) is not Status.LEFT_OUT for verdict in judged.verdicts):
        return
    if judged.page.facts.unresolved_player:
        yield Fault("script-built", "the page has a player whose video its HTML does not name")
    elif judged.page.facts.script_built:
        yield Fault("script-built", "the page's HTML is an almost empty shell")


def _players(verdict: Verdict) -> list[Sighting]:
    return [one for one in verdict.seen.sightings if one.syntax in _PLAYERS]


def _states(verdict: Verdict) -> set[Hidden | None]:
    """How each of its players is hidden, with None for one that is not."""
    return {
        one.hidden or (Hidden.SCRIPTED if one.syntax is Syntax.SCRIPT else None)
        for one in _players(verdict)
    }


def _refusal(verdict: Verdict) -> Hindrance | None:
    """Why the page's players do not load for Googlebot, if none of them does."""
    players = _players(verdict)
    if (mentions := players or verdict.seen.sightings) and all(one.past_limit for one in mentions):
        return Hindrance(Obstacle.PAST_FETCH_LIMIT, f"the player of {name_of(verdict.video)}")
    # A wrapper that is itself a player is checked as one, and may have been passed over for a file.
    rules = ("wrapper-blocked",) if verdict.reason else ("wrapper-blocked", "player-blocked")
    closed = {fault.value for fault in verdict.faults if fault.rule in rules}
    refusals = [
        _iframe_refusal(one, closed) for one in players if one.hidden in (None, Hidden.LAZY)
    ]
    return refusals[0] if refusals and all(refusals) else None


def _iframe_refusal(player: Sighting, closed: set[str]) -> Hindrance | None:
    placement = player.placement
    if placement and placement.watch_url:
        return Hindrance(Obstacle.WATCH_URL_IN_IFRAME, placement.watch_url)
    if placement and placement.wrapper and placement.wrapper in closed:
        return Hindrance(Obstacle.WRAPPER_BLOCKED, placement.wrapper)
    return None
