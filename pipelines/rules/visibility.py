"""Whether Google will see a player, and take the page for one that is about its video."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.sighting import Hidden, PageVideo, Syntax
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.markup import missing_properties, structured_data
from pipelines.rules.standing import Status, may_hide_videos, name_of, status_of

_PLAYERS = (Syntax.ELEMENT, Syntax.SCRIPT, Syntax.NETWORK, Syntax.PUBLISHED)
_GATES = {Hidden.CONSENT: "consent-gate", Hidden.CLICK: "click-to-load"}
_GALLERY_VIDEOS = 3
_ARTICLE_WORDS = 600


def player_faults(verdict: Verdict, page: Page) -> Iterator[Fault]:
    players = _players(verdict.seen)
    # Google scrolls and runs scripts, but neither clicks nor consents.
    if players & {None, Hidden.LAZY}:
        return
    name = name_of(verdict.video)
    if gate := next((rule for hidden, rule in _GATES.items() if hidden in players), None):
        yield Fault(gate, name)
    elif players:
        if Hidden.SCRIPTED not in players:
            yield Fault("script-only", name)
    elif _may_have_a_player(page):
        yield Fault("player-not-seen", name)
    # Google discards incomplete markup, so then it promises no player.
    elif structured_data(verdict) and not missing_properties(verdict):
        yield Fault("markup-without-player", name)


def script_faults(judged: JudgedPage) -> Iterator[Fault]:
    if any(status_of(verdict) is not Status.LEFT_OUT for verdict in judged.verdicts):
        return
    if judged.page.facts.unresolved_player:
        yield Fault("script-built", "the page has a player whose video its HTML does not name")
    elif judged.page.facts.script_built:
        yield Fault("script-built", "the page's HTML is an almost empty shell")


def focus_faults(judged: JudgedPage) -> Iterator[Fault]:
    facts = judged.page.facts
    videos = sum(verdict.reason is None for verdict in judged.verdicts)
    if videos >= _GALLERY_VIDEOS:
        yield Fault("not-a-watch-page", f"it has {videos} videos")
    elif videos and facts.listing:
        yield Fault("not-a-watch-page", "it is a list of other pages")
    elif videos and facts.words >= _ARTICLE_WORDS:
        yield Fault("not-a-watch-page", f"it has at least {facts.words:,} words of text")


def _players(seen: PageVideo) -> set[Hidden | None]:
    """How each of its players is hidden; None for one that is not."""
    return {
        sighting.hidden or (Hidden.SCRIPTED if sighting.syntax is Syntax.SCRIPT else None)
        for sighting in seen.sightings
        if sighting.syntax in _PLAYERS
    }


def _may_have_a_player(page: Page) -> bool:
    """A script may add one, or one that no markup claims may play it under another URL."""
    if may_hide_videos(page.facts) or not page.facts.scriptless:
        return True
    return any(
        not seen.ignored and all(each.syntax in _PLAYERS for each in seen.sightings)
        for seen in page.videos
    )
