"""Whether two groups could be one video."""

import re

from pipelines.grouping.group import Group
from pipelines.grouping.signs import last_ids
from pipelines.model.sighting import Hidden
from pipelines.model.video_url import UrlKind
from pipelines.urls import host_of

_SCREEN = re.compile(r"[-_./](?:mobile|desktop|\d{3,4}x\d{3,4}|\d{3,4}p)(?=[-_./])", re.IGNORECASE)


def contradict(one: Group, other: Group) -> bool:
    """Two declarations of different files under different names, whatever player they share."""
    if one.has(UrlKind.FILE) and other.has(UrlKind.FILE) and one.titles and other.titles:
        files = [{x.key for x in group.places if x.kind == UrlKind.FILE} for group in (one, other)]
        return not files[0] & files[1] and not one.titles & other.titles
    return False


def are_distinct(one: Group, other: Group) -> bool:
    """Visible players with different titles or posters are two videos, however alike the files."""
    if not (one.is_shown and other.is_shown):
        return False
    posters = [{_SCREEN.sub("", url) for url in group.thumbnails} for group in (one, other)]
    return _differ(one.titles, other.titles) or _differ(*posters)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and not one & other


def hosts_of(group: Group) -> set[str]:
    return {place.provider for place in group.places if place.provider}


def complement(one: Group, other: Group) -> bool:
    """They could be two views of one video: no host and no syntax tells them apart."""
    if not one.places or not other.places:
        return True
    if hosts_of(one) & hosts_of(other) or one.has(UrlKind.PLAYLIST) or other.has(UrlKind.PLAYLIST):
        return False
    if one.is_shown and other.is_shown:
        return False
    if one.syntaxes & other.syntaxes:
        lengths = [
            {x.fields.values.duration for x in group.sightings} - {None} for group in (one, other)
        ]
        # A page may give all its videos one picture, but hardly in two formats.
        are_formats = one.thumbnails & other.thumbnails and _streams(one) != _streams(other)
        look_different = _differ(one.thumbnails, other.thumbnails)
        are_alike = bool((lengths[0] & lengths[1] and not look_different) or are_formats)
        are_halves = one.has(UrlKind.FILE) != other.has(UrlKind.FILE)
        share_id = bool(last_ids(one) & last_ids(other))
        return (are_alike or are_halves or share_id) and bool(one.titles & other.titles)
    return True


def could_play(player: Group, declared: Group) -> bool:
    """Only a publisher's own player hides its file. A host that anyone embeds is another video."""
    if not player.places or _have_one_title(player, declared):
        return True
    hosts = [x for group in (player, declared) for x in group.places if x.provider]
    if not all(host.white_label for host in hosts) or _have_unrelated_titles(player, declared):
        return False
    if player.has(UrlKind.FILE) and declared.has(UrlKind.FILE):
        # A script often plays from another server than the one that is declared.
        is_set_up = all(one.hidden == Hidden.SCRIPTED for one in player.sightings)
        is_elsewhere = not _servers(player) & _servers(declared)
        return _streams(player) != _streams(declared) or (is_set_up and is_elsewhere)
    if _adds_parameters(player, declared):
        return True
    # Two addresses of one player are two videos.
    return len({host.provider for host in hosts}) < 2 and not _routes(player) & _routes(declared)


def _adds_parameters(player: Group, declared: Group) -> bool:
    """The frame has the declared address, which ends in an id, and settings after it."""
    paths = {place.key.partition("?")[0] for place in player.places}
    return any(
        place.key in paths and re.search(r"\d{3}[^/]*/?$", place.key) for place in declared.places
    )


def _have_one_title(one: Group, other: Group) -> bool:
    """One may add a site's or a channel's name."""
    return any(
        len(short) >= 12 and re.fullmatch(rf"{re.escape(short)}(?: [|\u2013-] \D+)?", long)
        for first, second in ((one, other), (other, one))
        for short in first.titles
        for long in second.titles
    )


def _have_unrelated_titles(one: Group, other: Group) -> bool:
    words = [set(re.findall(r"\w{4,}", " ".join(group.titles))) for group in (one, other)]
    return all(words) and not words[0] & words[1]


def _servers(group: Group) -> set[str]:
    return {host_of(place.url) for place in group.places if place.url}


def _routes(group: Group) -> set[tuple[str, ...]]:
    return {tuple(re.split(r"[/?]", x.key)[:2]) for x in group.places if x.kind == UrlKind.PLAYER}


def _streams(group: Group) -> bool:
    return all(re.search(r"\.m3u8|\.mpd", x.url) for x in group.places if x.kind == UrlKind.FILE)
