"""Which sightings of a page are one video."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from pipelines.addresses import Addresses
from pipelines.identity import Kind, Location
from pipelines.observations import CARDS, STRUCTURED_DATA, Hidden, Region, Sighting, Syntax
from pipelines.urls import host_of

DECLARING = STRUCTURED_DATA | CARDS

_QUALITY = (
    r"\d{3,4}p\d{0,2}|\d{3,4}x\d{3,4}|\d{3,5}k(?:bps)?|240|360|480|540|720|1080|1440|2160|4k|[fu]?hd"
    r"|\d+(?:\.\d)?mbps"
    r"|sd|hq|lq|low|high|medium|mobile|desktop|h26[45]|hevc|vp9|av1|mp4|webm|ogv|hls|dash|transcode"
)
_RENDITION = re.compile(rf"[-_./](?:{_QUALITY})(?=[-_./]|$)", re.IGNORECASE)
_SCREEN = re.compile(r"[-_./](?:mobile|desktop|\d{3,4}x\d{3,4}|\d{3,4}p)(?=[-_./])", re.IGNORECASE)
_EXTENSION = re.compile(r"(?:/(?:master|index|playlist|manifest))?\.\w{3,4}$")
_TOKEN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d_[a-z0-9]{8}|[A-Za-z0-9]{6,}")
_YOUTUBE_POSTER = re.compile(r"/vi(?:_webp)?/([\w-]{11})/")
_MAX_CARDS = 3
_VERSION = re.compile(r"(?:v|ver|version|t|ts)=[\d.]+")
_DATE = re.compile(r"(?:19|20)\d\d[01]\d(?:[0-3]\d)?|\d+x\d+|\d+p")


@dataclass(eq=False)
class Group:
    """Sightings that are taken to be one video, each with its URLs."""

    members: list[tuple[Sighting, Addresses]]

    @property
    def sightings(self) -> list[Sighting]:
        return [sighting for sighting, _ in self.members]

    @property
    def places(self) -> list[Location]:
        return [place for _, addresses in self.members for place in addresses.places]

    @property
    def syntaxes(self) -> set[Syntax]:
        return {sighting.syntax for sighting, _ in self.members}

    @property
    def is_declared(self) -> bool:
        return bool(self.syntaxes & DECLARING)

    @property
    def is_shown(self) -> bool:
        """The page has a player for it, or a place for one."""
        return any(_is_shown(sighting) for sighting, _ in self.members)

    @property
    def titles(self) -> set[str]:
        return {one.values.title.casefold() for one in self.sightings if one.values.title}

    @property
    def thumbnails(self) -> set[str]:
        return {url for sighting in self.sightings for url in sighting.thumbnails}

    def has(self, kind: Kind) -> bool:
        return any(place.kind == kind for place in self.places)


def grouped(members: list[tuple[Sighting, Addresses]]) -> list[Group]:
    groups = [Group([member]) for member in members]
    groups = _joined(groups, _keys, lambda one, other: not _contradict(one, other))
    groups = _joined(groups, _renditions, lambda one, other: not _are_distinct(one, other))
    groups = _joined(groups, _clues, _complement, only_pairs=True)
    cards = [_two_cards] * _MAX_CARDS
    for rule in (
        *cards,
        _two_syntaxes,
        _card_of_declared,
        _manifest_of_blob,
        _player_of_declared,
        _card_of_declared,
    ):
        if pair := rule(groups):
            pair[0].members += pair[1].members
            groups.remove(pair[1])
    return groups


def _is_shown(sighting: Sighting) -> bool:
    return sighting.syntax in (Syntax.ELEMENT, Syntax.SCRIPT) and sighting.hidden != Hidden.DATA


def _joined(
    groups: list[Group],
    signs: Callable[[Group], Iterable[str]],
    may_join: Callable[[Group, Group], bool],
    only_pairs: bool = False,
) -> list[Group]:
    """Join groups that share a sign. With `only_pairs`, one that several videos share is void."""
    sharing = defaultdict(list)
    for group in groups:
        for sign in dict.fromkeys(signs(group)):
            sharing[sign].append(group)
    absorbed: dict[Group, Group] = {}

    def survivor(group: Group) -> Group:
        while group in absorbed:
            group = absorbed[group]
        return group

    for holders in sharing.values():
        head, *rest = current = list(dict.fromkeys(map(survivor, holders)))
        if only_pairs and (
            len(current) > 4
            or not all(may_join(a, b) for n, a in enumerate(current) for b in current[:n])
        ):
            continue
        for group in rest:
            if len(head.members) > 50 or may_join(head, group):
                head.members += group.members
                absorbed[group] = head
    return [group for group in groups if group not in absorbed]


def _keys(group: Group) -> Iterator[str]:
    return (place.key for place in group.places)


def _renditions(group: Group) -> Iterator[str]:
    """A file's address without its format and quality."""
    for place in group.places:
        if place.kind == Kind.FILE and not place.provider:
            path, _, query = place.key.partition("?")
            host, _, path = path.partition("/")
            stem = _RENDITION.sub("", _EXTENSION.sub("", f"/{path}"))
            # On a file with a name of its own, a version only defeats caches.
            if len(stem.rpartition("/")[2]) >= 8 and _VERSION.fullmatch(query):
                query = ""
            # A name that is only a number, such as 360.mp4, is no rendition of its neighbours.
            if stem.strip("/") and not re.search(r"(?:^|/)\d+\.\w+$", path):
                yield f"{host}{stem}?{query}"


def _clues(group: Group) -> Iterator[str]:
    for sighting in group.sightings:
        yield from sighting.clues
        yield from (url.partition("://")[2] for url in sighting.thumbnails[:3])
        for url in sighting.thumbnails[:3]:
            yield from _ids_in(url.partition("?")[0].rpartition("/")[2])
            yield from _YOUTUBE_POSTER.findall(url)
    yield from (f"title:{title}" for title in sorted(group.titles))
    for place in group.places:
        yield from [place.id] if place.id else _ids_in(place.key.partition("/")[2])
        # The same file is often declared on one host and played from another.
        name = _RENDITION.sub("", _EXTENSION.sub("", place.key.partition("?")[0])).rpartition("/")[
            2
        ]
        if place.kind == Kind.FILE and len(name) >= 8:
            yield f"file:{name}"


def _ids_in(text: str) -> Iterator[str]:
    for token in _TOKEN.findall(unquote(text)):
        digits = sum(map(str.isdigit, token))
        is_random = len(token) >= 8 and (digits >= 2 or len(re.findall("[a-z][A-Z]", token)) >= 2)
        if (digits >= 6 or is_random or len(token) >= 18) and not _DATE.fullmatch(token):
            yield token


def _contradict(one: Group, other: Group) -> bool:
    """Two declarations of different files under different names, whatever player they share."""
    if one.has(Kind.FILE) and other.has(Kind.FILE) and one.titles and other.titles:
        files = [{x.key for x in group.places if x.kind == Kind.FILE} for group in (one, other)]
        return not files[0] & files[1] and not one.titles & other.titles
    return False


def _are_distinct(one: Group, other: Group) -> bool:
    """Visible players with different titles or posters are two videos, however alike the files."""
    if not (one.is_shown and other.is_shown):
        return False
    posters = [{_SCREEN.sub("", url) for url in group.thumbnails} for group in (one, other)]
    return _differ(one.titles, other.titles) or _differ(*posters)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and not one & other


def _hosts(group: Group) -> set[str]:
    return {place.provider.name for place in group.places if place.provider}


def _complement(one: Group, other: Group) -> bool:
    """They could be two views of one video: no host and no syntax tells them apart."""
    if not one.places or not other.places:
        return True
    if _hosts(one) & _hosts(other) or one.has(Kind.PLAYLIST) or other.has(Kind.PLAYLIST):
        return False
    if one.is_shown and other.is_shown:
        return False
    if one.syntaxes & other.syntaxes:
        lengths = [{x.values.duration for x in group.sightings} - {None} for group in (one, other)]
        # A page may give all its videos one picture, but hardly in two formats.
        are_formats = one.thumbnails & other.thumbnails and _streams(one) != _streams(other)
        look_different = _differ(one.thumbnails, other.thumbnails)
        are_alike = bool((lengths[0] & lengths[1] and not look_different) or are_formats)
        are_halves = one.has(Kind.FILE) != other.has(Kind.FILE)
        share_id = bool(_last_ids(one) & _last_ids(other))
        return (are_alike or are_halves or share_id) and bool(one.titles & other.titles)
    return True


def _last_ids(group: Group) -> set[str]:
    """The ids with which its addresses end."""
    names = (_EXTENSION.sub("", place.key).rpartition("/")[2] for place in group.places)
    return {name for name in names if name in _ids_in(name)}


def _only(groups: Iterable[Group]) -> Group | None:
    found = list(groups)
    return found[0] if len(found) == 1 else None


def _wanted(groups: list[Group]) -> list[Group]:
    return [
        group
        for group in groups
        if not group.has(Kind.PLAYLIST)
        and any(not one.ignored and not seen.is_backdrop for one, seen in group.members)
    ]


def _two_syntaxes(groups: list[Group]) -> tuple[Group, Group] | None:
    """Two syntaxes that each declare one video declare the same."""
    declared = [group for group in _wanted(groups) if group.syntaxes & STRUCTURED_DATA]
    if len(declared) != 2 or declared[0].syntaxes & declared[1].syntaxes:
        return None
    one, other = declared
    return (one, other) if _complement(one, other) and _could_play(one, other) else None


def _two_cards(groups: list[Group]) -> tuple[Group, Group] | None:
    """Cards offer one video in several forms, unless two are of the same form."""
    cards = [group for group in groups if group.syntaxes <= CARDS]
    if not 1 < len(cards) <= _MAX_CARDS + 1 or sum(bool(_hosts(card)) for card in cards) > 1:
        return None
    forms = [form for card in cards for form in _forms(card)]
    is_one = len(forms) == len(set(forms)) and not any(one.has(Kind.PLAYLIST) for one in cards)
    return (cards[0], cards[1]) if is_one else None


def _forms(card: Group) -> set[tuple[Syntax, str]]:
    return {
        (sighting.syntax, x.url.partition("?")[0][-4:] if x.kind == Kind.FILE else "player")
        for sighting, seen in card.members
        for x in seen.places
    }


def _card_of_declared(groups: list[Group]) -> tuple[Group, Group] | None:
    """A page's cards describe its one declared video."""
    declared = [group for group in _wanted(groups) if group.is_declared]
    card = next((group for group in reversed(declared) if group.syntaxes <= CARDS), None)
    others = [group for group in declared if group is not card]
    main = _only(group for group in others if not group.syntaxes <= CARDS) or _only(others)
    if card and main and not (_hosts(card) and _hosts(main)) and _complement(main, card):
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
    if player and _complement(declared, player) and _could_play(player, declared):
        return declared, player
    return None


def _could_play(player: Group, declared: Group) -> bool:
    """Only a publisher's own player hides its file. A host that anyone embeds is another video."""
    if not player.places or _have_one_title(player, declared):
        return True
    hosts = [x.provider for group in (player, declared) for x in group.places if x.provider]
    if not all(host.white_label for host in hosts) or _have_unrelated_titles(player, declared):
        return False
    if player.has(Kind.FILE) and declared.has(Kind.FILE):
        # A script often plays from another server than the one that is declared.
        is_set_up = all(one.hidden == Hidden.SCRIPTED for one in player.sightings)
        is_elsewhere = not _servers(player) & _servers(declared)
        return _streams(player) != _streams(declared) or (is_set_up and is_elsewhere)
    if _adds_parameters(player, declared):
        return True
    # Two addresses of one player are two videos.
    return len({host.name for host in hosts}) < 2 and not _routes(player) & _routes(declared)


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
    return {tuple(re.split(r"[/?]", x.key)[:2]) for x in group.places if x.kind == Kind.PLAYER}


def _streams(group: Group) -> bool:
    return all(re.search(r"\.m3u8|\.mpd", x.url) for x in group.places if x.kind == Kind.FILE)
