"""Groups that share no sign, but are the only two on the page that fit together."""

from collections.abc import Iterable

from pipelines.grouping.comparisons import complement, could_play, hosts_of
from pipelines.grouping.group import Group
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Region, Syntax
from pipelines.model.video_url import UrlKind

_MAX_CARDS = 3


def _only(groups: Iterable[Group]) -> Group | None:
    found = list(groups)
    return found[0] if len(found) == 1 else None


def _wanted(groups: list[Group]) -> list[Group]:
    return [
        group
        for group in groups
        if not group.has(UrlKind.PLAYLIST)
        and any(not one.ignored and not seen.is_backdrop for one, seen in group.members)
    ]


def _two_syntaxes(groups: list[Group]) -> tuple[Group, Group] | None:
    """Two syntaxes that each declare one video declare the same."""
    declared = [group for group in _wanted(groups) if group.syntaxes & STRUCTURED_DATA]
    if len(declared) != 2 or declared[0].syntaxes & declared[1].syntaxes:
        return None
    one, other = declared
    return (one, other) if complement(one, other) and could_play(one, other) else None


def _two_cards(groups: list[Group]) -> tuple[Group, Group] | None:
    """Cards offer one video in several forms, unless two are of the same form."""
    cards = [group for group in groups if group.syntaxes <= SOCIAL_TAGS]
    if not 1 < len(cards) <= _MAX_CARDS + 1 or sum(bool(hosts_of(card)) for card in cards) > 1:
        return None
    forms = [form for card in cards for form in _forms(card)]
    is_one = len(forms) == len(set(forms)) and not any(one.has(UrlKind.PLAYLIST) for one in cards)
    return (cards[0], cards[1]) if is_one else None


def _forms(card: Group) -> set[tuple[Syntax, str]]:
    return {
        (sighting.syntax, x.url.partition("?")[0][-4:] if x.kind == UrlKind.FILE else "player")
        for sighting, seen in card.members
        for x in seen.places
    }


def _card_of_declared(groups: list[Group]) -> tuple[Group, Group] | None:
    """A page's cards describe its one declared video."""
    declared = [group for group in _wanted(groups) if group.is_declared]
    card = next((group for group in reversed(declared) if group.syntaxes <= SOCIAL_TAGS), None)
    others = [group for group in declared if group is not card]
    main = _only(group for group in others if not group.syntaxes <= SOCIAL_TAGS) or _only(others)
    if card and main and not (hosts_of(card) and hosts_of(main)) and complement(main, card):
        return main, card
    return None


def _manifest_of_blob(groups: list[Group]) -> tuple[Group, Group] | None:
    """What the browser requested is what the page's one `blob:` video plays."""
    blob = _only(one for one in groups if any(x.via.endswith("blob:") for x in one.sightings))
    requested = [group for group in groups if Syntax.NETWORK in group.syntaxes]
    if blob and requested and blob not in requested:
        return blob, requested[0]
    return None


def _player_of_declared(groups: list[Group]) -> tuple[Group, Group] | None:
    """The one declared video without a player is the one in the player that nothing declares."""
    wanted = _wanted(groups)
    declared = _only(one for one in wanted if one.is_declared and not one.is_shown)
    if not declared:
        return None
    loose = [one for one in wanted if not one.is_declared]
    in_content = [x for x in loose if any(one.region != Region.FURNITURE for one in x.sightings)]
    shown = [one for one in in_content if one.is_shown]
    player = _only(one for one in shown if one.places) or _only(shown)
    if not declared.places:
        player = player if player and player.places else _only(x for x in in_content if x.places)
        return (declared, player) if player else None
    if player and complement(declared, player) and could_play(player, declared):
        return declared, player
    return None


# In the order in which they are tried. Each joins at most one pair.
PAIRINGS = (
    *[_two_cards] * _MAX_CARDS,
    _two_syntaxes,
    _card_of_declared,
    _manifest_of_blob,
    _player_of_declared,
    _card_of_declared,
)
