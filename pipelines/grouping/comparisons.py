"""Whether two groups could be one video."""

import re

from pipelines.grouping.clues import last_ids
from pipelines.grouping.group import Group
from pipelines.model.sighting import SOCIAL_TAGS, Hidden
from pipelines.model.video import UrlKind
from pipelines.urls import host_of, without_query
from pipelines.urls.file_types import MANIFESTS, extension_of

_SCREEN = re.compile(r"[-_./](?:mobile|desktop|\d{3,4}x\d{3,4}|\d{3,4}p)(?=[-_./])", re.IGNORECASE)


def contradict(one: Group, other: Group) -> bool:
    """Whether they are different files under different titles, whatever player they share.

    Files that only a token tells apart are different if their titles or posters are.
    """
    if one.tokened and other.tokened and one.tokened.isdisjoint(other.tokened):
        return are_distinct(one, other)
    if one.has(UrlKind.FILE) and other.has(UrlKind.FILE) and one.titles and other.titles:
        files = [{x.key for x in group.urls if x.kind == UrlKind.FILE} for group in (one, other)]
        return not files[0] & files[1] and not one.titles & other.titles
    return False


def are_distinct(one: Group, other: Group) -> bool:
    """Whether both are shown, with different titles or posters."""
    if not (one.is_shown and other.is_shown):
        return False
    posters = [{_SCREEN.sub("", url) for url in group.thumbnails} for group in (one, other)]
    return _differ(one.titles, other.titles) or _differ(*posters)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and not one & other


def complement(one: Group, other: Group) -> bool:
    """Whether they could be one video, seen in two ways. Two ids of one provider cannot."""
    if not one.urls or not other.urls:
        return True
    if one.providers & other.providers or one.has(UrlKind.PLAYLIST) or other.has(UrlKind.PLAYLIST):
        return False
    if one.is_shown and other.is_shown:
        return False
    if one.syntaxes & other.syntaxes:
        lengths = [
            {x.fields.values.duration for x in group.sightings} - {None} for group in (one, other)
        ]
        # A page may give all its videos one picture, but hardly in two formats.
        are_formats = one.thumbnails & other.thumbnails and _is_streamed(one) != _is_streamed(other)
        look_different = _differ(one.thumbnails, other.thumbnails)
        are_alike = bool((lengths[0] & lengths[1] and not look_different) or are_formats)
        are_halves = one.has(UrlKind.FILE) != other.has(UrlKind.FILE)
        share_id = bool(last_ids(one) & last_ids(other))
        return (are_alike or are_halves or share_id) and bool(one.titles & other.titles)
    return True


def could_play(player: Group, declared: Group) -> bool:
    """Whether a player could be showing a video that is declared under another URL.

    A publisher's own player hides its file. A player from a host that anyone embeds shows another
    video, unless a social tag gives the file: such a tag is about the page's one video.
    """
    if not player.urls or _have_one_title(player, declared):
        return True
    is_social_file = declared.syntaxes <= SOCIAL_TAGS and declared.has(UrlKind.FILE)
    if is_social_file and player.providers and not declared.providers:
        return True
    hosts = [x for group in (player, declared) for x in group.urls if x.provider]
    if not all(host.white_label for host in hosts) or _have_unrelated_titles(player, declared):
        return False
    if player.has(UrlKind.FILE) and declared.has(UrlKind.FILE):
        # A script often plays from another server than the one that is declared.
        is_set_up = all(one.hidden == Hidden.SCRIPTED for one in player.sightings)
        is_elsewhere = not _servers(player) & _servers(declared)
        return _is_streamed(player) != _is_streamed(declared) or (is_set_up and is_elsewhere)
    if _adds_parameters(player, declared):
        return True
    # Two URLs of one player are two videos.
    return len({host.provider for host in hosts}) < 2 and not _routes(player) & _routes(declared)


def _adds_parameters(player: Group, declared: Group) -> bool:
    """Whether the player is the declared URL, which ends in an id, with settings added."""
    paths = {without_query(url.key) for url in player.urls}
    return any(url.key in paths and re.search(r"\d{3}[^/]*/?$", url.key) for url in declared.urls)


def _have_one_title(one: Group, other: Group) -> bool:
    """Whether they have the same title, apart from a site's or a channel's name."""
    return any(
        len(short) >= 12 and re.fullmatch(rf"{re.escape(short)}(?: [|\u2013-] \D+)?", long)
        for first, second in ((one, other), (other, one))
        for short in first.titles
        for long in second.titles
    )


def _have_unrelated_titles(one: Group, other: Group) -> bool:
    """Whether their stated titles share no word. A card's heading is only a guess."""
    titles = ((x.fields.values.title or "" for x in group.sightings) for group in (one, other))
    words = [set(re.findall(r"\w{4,}", " ".join(stated).casefold())) for stated in titles]
    return all(words) and not words[0] & words[1]


def _servers(group: Group) -> set[str]:
    return {host_of(url.url) for url in group.urls if url.url}


def _routes(group: Group) -> set[tuple[str, ...]]:
    return {tuple(re.split(r"[/?]", x.key)[:2]) for x in group.urls if x.kind == UrlKind.PLAYER}


def _is_streamed(group: Group) -> bool:
    return all(extension_of(x.url) in MANIFESTS for x in group.urls if x.kind == UrlKind.FILE)
