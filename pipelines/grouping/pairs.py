"""Pair groups that share no sign, but are the only two on the page that fit together."""

from collections.abc import Iterable

from pipelines.grouping.comparisons import complement, could_play
from pipelines.grouping.group import Group
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Region, Syntax
from pipelines.model.video import UrlKind
from pipelines.urls.file_types import extension_of

_MAX_SOCIAL_TAGS = 3


def _only(groups: Iterable[Group]) -> Group | None:
    found = list(groups)
    return found[0] if len(found) == 1 else None


def _wanted(groups: list[Group]) -> list[Group]:
    return [
        group
        for group in groups
        if not group.has(UrlKind.PLAYLIST)
        and any(not one.sighting.ignored and not one.is_background for one in group.members)
    ]


def _two_syntaxes(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair the declarations in two syntaxes, if each syntax declares one video."""
    declared = [group for group in _wanted(groups) if group.syntaxes & STRUCTURED_DATA]
    if len(declared) != 2 or declared[0].syntaxes & declared[1].syntaxes:
        return None
    one, other = declared
    return (one, other) if complement(one, other) and could_play(one, other) else None


def _two_social_tags(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair two social tags that offer a video in different forms."""
    tags = [group for group in groups if group.syntaxes <= SOCIAL_TAGS]
    if not 1 < len(tags) <= _MAX_SOCIAL_TAGS + 1 or sum(bool(tag.providers) for tag in tags) > 1:
        return None
    forms = [form for tag in tags for form in _forms(tag)]
    is_one = len(forms) == len(set(forms)) and not any(one.has(UrlKind.PLAYLIST) for one in tags)
    return (tags[0], tags[1]) if is_one else None


def _forms(tag: Group) -> set[tuple[Syntax, str]]:
    return {
        (member.sighting.syntax, extension_of(x.url) if x.kind == UrlKind.FILE else "player")
        for member in tag.members
        for x in member.urls
    }


def _social_tag_of_declared(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair a social tag with the page's one declared video."""
    declared = [group for group in _wanted(groups) if group.is_declared]
    tag = next((group for group in reversed(declared) if group.syntaxes <= SOCIAL_TAGS), None)
    others = [group for group in declared if group is not tag]
    main = _only(group for group in others if not group.syntaxes <= SOCIAL_TAGS) or _only(others)
    if tag and main and not (tag.providers and main.providers) and complement(main, tag):
        return main, tag
    return None


def _manifest_of_blob(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair the page's one `blob:` video with the manifest that the browser requested."""
    blob = _only(one for one in groups if any(x.via.endswith("blob:") for x in one.sightings))
    requested = [group for group in groups if Syntax.NETWORK in group.syntaxes]
    if blob and requested and blob not in requested:
        return blob, requested[0]
    return None


def _script_of_empty_player(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair the page's one `<video>` that has no source with the one video that a script names."""
    wanted = _wanted(groups)
    empty = _only(
        x
        for x in wanted
        if not x.urls and any(one.via in ("video", "video-js") for one in x.sightings)
    )
    fed = _only(
        x
        for x in wanted
        if x.urls and Syntax.ELEMENT not in x.syntaxes and Syntax.SCRIPT in x.syntaxes
    )
    return (fed, empty) if empty and fed and fed.has(UrlKind.FILE) else None


def _player_of_declared(groups: list[Group]) -> tuple[Group, Group] | None:
    """Pair the one declaration that has no player with the one undeclared player."""
    wanted = _wanted(groups)
    declared = _only(one for one in wanted if one.is_declared and not one.is_shown)
    if not declared:
        return None
    loose = [one for one in wanted if not one.is_declared]
    in_content = [x for x in loose if any(one.region != Region.FURNITURE for one in x.sightings)]
    shown = [one for one in in_content if one.is_shown]
    player = _only(one for one in shown if one.urls) or _only(shown)
    if not declared.urls:
        player = player if player and player.urls else _only(x for x in in_content if x.urls)
        return (declared, player) if player else None
    if player and complement(declared, player) and could_play(player, declared):
        return declared, player
    return None


# In the order in which they are tried. Each joins at most one pair.
PAIRINGS = (
    *[_two_social_tags] * _MAX_SOCIAL_TAGS,
    _two_syntaxes,
    _social_tag_of_declared,
    _manifest_of_blob,
    _script_of_empty_player,
    _player_of_declared,
    _social_tag_of_declared,
)
