"""Turn a page's sightings into its distinct videos."""

from collections.abc import Iterable

from msgspec.structs import replace

from pipelines.grouping.group import DECLARING, Group
from pipelines.grouping.matching import grouped
from pipelines.grouping.members import Member, member_of
from pipelines.model.fault import Reason
from pipelines.model.page import PageFacts
from pipelines.model.sighting import SOCIAL_TAGS, Hidden, PageVideo, Region, Sighting, Syntax
from pipelines.model.video import UrlKind, VideoUrl
from pipelines.urls import path_of
from pipelines.urls.file_types import BROWSER_FILES, UNSUPPORTED_BY_GOOGLE, extension_of
from pipelines.urls.identity import SMOOTH_STREAMING, locate, ordered_keys
from pipelines.urls.providers import Providers

# A URL with the syntax that gave it.
Sourced = tuple[Syntax, VideoUrl]

_BEST_FIRST = {syntax: rank for rank, syntax in enumerate(Syntax)}
# Whole files come first, then formats that only a player can read, and HLS last.
_FORMAT_RANKS = {name: rank for rank, name in enumerate((*BROWSER_FILES, "", "m3u8"))}
# With more videos than this in its data and no player, a page is listing other pages' videos.
_MAX_IN_DATA = 3
_MAX_IN_SHELL = 12
_MAX_KEPT = 12


def merge(
    sightings: list[Sighting], facts: PageFacts, page_url: str, providers: Providers
) -> list[PageVideo]:
    """Every distinct video, in the order of the page. The sightings are already normalised."""
    own = [page_url, *filter(None, [facts.canonical])]
    ranked = sorted(sightings, key=lambda one: one.syntax not in DECLARING)
    groups = grouped([member_of(one, own, providers) for one in ranked])
    videos = {group: _video(group, facts, page_url, providers) for group in groups}
    for group in _teasers([one for one in groups if not videos[one].ignored], facts):
        videos[group].ignored = Reason.TEASER
    return list(videos.values())


def _video(group: Group, facts: PageFacts, page_url: str, providers: Providers) -> PageVideo:
    group.members.sort(key=_rank)
    if any(one.fields.values.broadcasts for one in group.sightings):
        # A channel's player shows one video while the broadcast that the page declares lasts.
        group.members = [
            one._replace(urls=list(map(_as_player, one.urls))) for one in group.members
        ]
    reason = _reason(group)
    sourced = [
        (member.sighting.syntax, url)
        for member in (group.members if reason else _sources(group))
        for url in member.urls
        if url.kind != UrlKind.PLAYLIST
    ]
    sourced = sourced or [(Syntax.JSON_LD, url) for url in _by_poster(group, page_url, providers)]
    files = [pair for pair in sourced if pair[1].kind == UrlKind.FILE]
    players = [pair for pair in sourced if pair[1].kind != UrlKind.FILE]
    # A URL that a `<video>` plays is a file, however much it looks like a player's.
    played = {url.key for _, url in files}
    mistaken = {url.url for _, url in players if url.key in played and not url.provider}
    players = [pair for pair in players if pair[1].url not in mistaken]
    supported = [pair for pair in files if _is_supported(pair[1].url)]
    files = supported if supported or players else files
    # A player that the page really uses beats one that is derived from a watch page or an id.
    players.sort(key=lambda pair: (pair[1].signed, pair[1].kind != UrlKind.PLAYER))
    files.sort(key=lambda pair: (pair[1].signed, _format_rank(pair[1].url)))
    hosted = [url for _, url in (*players, *files) if url.provider]
    faults = {(one.value, one.detail): one for member in group.members for one in member.faults}
    playlists = [url for url in group.urls if url.kind == UrlKind.PLAYLIST]
    video = PageVideo(
        keys=_keys(group, facts, [url for _, url in sourced] or playlists)[:_MAX_KEPT],
        sightings=group.sightings[:_MAX_KEPT],
        files=_stored(files),
        players=_stored(players),
        provider=hosted[0].provider if hosted else None,
        derived_thumbnail=next(filter(None, (url.thumbnail for url in hosted)), None),
        oembed=next(filter(None, (url.oembed for url in hosted)), None),
        ignored=reason,
        faults=[fault for fault in faults.values() if fault.value not in mistaken][:_MAX_KEPT],
    )
    if not reason and not video.files and not video.players:
        video.ignored = Reason.PLAYLIST if playlists else Reason.NO_URL
    return video


def _as_player(url: VideoUrl) -> VideoUrl:
    return replace(url, kind=UrlKind.PLAYER) if url.kind == UrlKind.PLAYLIST else url


def _keys(group: Group, facts: PageFacts, urls: list[VideoUrl]) -> list[str]:
    """The keys of its URLs. Where a token may be the file's id, one with the poster comes first.

    A signature changes with each request, but the poster stays. So does the name of a video that
    has no poster.
    """
    keys = ordered_keys(urls)
    if not keys or not group.tokened or any(url.provider for url in urls):
        return keys
    shown = (one for one in group.sightings if one.syntax not in DECLARING)
    posters = (url for one in (*shown, *group.sightings) for url in one.fields.thumbnails)
    mark = next(map(path_of, posters), None)
    if not mark and any(one.region != Region.FURNITURE for one in group.sightings):
        mark = min(group.titles, default=facts.heading or facts.title)
    return [f"{keys[0]}#{mark}", *keys] if mark else keys


def _rank(member: Member) -> tuple[int, bool, bool]:
    sighting = member.sighting
    is_furniture = sighting.region == Region.FURNITURE
    return _BEST_FIRST[sighting.syntax], is_furniture, sighting.hidden is not None


def _sources(group: Group) -> list[Member]:
    """The members whose URLs are the video's own, and not those of a clip that stands for it."""
    members = [one for one in group.members if one.sighting.ignored != Reason.TEASER]
    wanted = [one for one in members if one.urls and not one.sighting.ignored]
    # Nothing says that a social tag's file is the film that a public host plays, so trust the host.
    is_public = any(url.provider and not url.white_label for url in group.urls)
    confirmed = [one for one in wanted if not (is_public and _is_social_file(one))]
    return confirmed or wanted or members


def _is_social_file(member: Member) -> bool:
    return member.sighting.syntax in SOCIAL_TAGS and all(
        url.kind == UrlKind.FILE and not url.provider for url in member.urls
    )


def _by_poster(group: Group, page_url: str, providers: Providers) -> list[VideoUrl]:
    """A declaration with no URL still names its video if its thumbnail is the host's."""
    declared = (one.fields.thumbnails for one in group.sightings if one.syntax in DECLARING)
    posters = (locate(thumbnails[0], providers, page_url) for thumbnails in declared if thumbnails)
    return [poster for poster in posters if poster.kind == UrlKind.POSTER and poster.url][:1]


def _is_supported(url: str) -> bool:
    return extension_of(url) not in UNSUPPORTED_BY_GOOGLE and not SMOOTH_STREAMING.search(url)


def _format_rank(url: str) -> int:
    return _FORMAT_RANKS.get(extension_of(url), _FORMAT_RANKS[""])


def _stored(sourced: Iterable[Sourced]) -> list[VideoUrl]:
    """The distinct URLs, with only what the state file keeps of each."""
    found: dict[str, VideoUrl] = {}
    for syntax, url in sourced:
        if url.url:
            found.setdefault(url.url, VideoUrl(url.url, syntax.value, url.signed))
    return list(found.values())[:_MAX_KEPT]


def _reason(group: Group) -> Reason | None:
    """Why the video is ignored. Declarations outrank players, then placeholders, then data."""
    members = group.members
    if any(_own_reason(one) in (Reason.LOCKED, Reason.DECORATION) for one in members):
        # JSON-LD that keeps its URL back speaks neither for a locked file nor for a loop.
        members = [x for x in members if x.urls or x.sighting.syntax != Syntax.JSON_LD] or members
    verdicts = [(one.sighting, _own_reason(one)) for one in members]
    if any(not reason and one.syntax in DECLARING for one, reason in verdicts):
        return None
    players = [reason for one, reason in verdicts if one.hidden in (None, Hidden.LAZY)]
    stand_ins = [(one, reason) for one, reason in verdicts if one.hidden != Hidden.DATA]
    if players:
        is_only_previewed = players == [Reason.TEASER] and not all(why for _, why in stand_ins)
        return players[0] if all(players) and not is_only_previewed else None
    # One button with a lock is enough: the page's script may ask the same of the others.
    if any(reason is Reason.LOCKED for _, reason in verdicts):
        return Reason.LOCKED
    # A script that sets up a background gives no sign of it, but a second element is a player.
    syntaxes = {one.syntax for one, _ in stand_ins}
    reasons = [reason for _, reason in stand_ins or verdicts]
    if Reason.DECORATION in reasons and syntaxes != {Syntax.ELEMENT}:
        return Reason.DECORATION
    return reasons[0] if all(reasons) else None


def _own_reason(member: Member) -> Reason | None:
    return member.sighting.ignored or (Reason.DECORATION if member.is_background else None)


def _teasers(groups: list[Group], facts: PageFacts) -> list[Group]:
    """The videos that only a script's data names, unless they can be taken for the page's own."""
    in_data = [one for one in groups if all(x.hidden == Hidden.DATA for x in one.sightings)]
    if not in_data:
        return []
    others = (x for one in set(groups) - set(in_data) for x in one.sightings)
    if any(sighting.region != Region.FURNITURE for sighting in others):
        return in_data
    titles = {title.casefold() for title in (facts.title, facts.heading) if title}
    if any(one.titles & titles for one in in_data):
        return [one for one in in_data if not one.titles & titles]
    return in_data if len(in_data) > (_MAX_IN_SHELL if facts.script_built else _MAX_IN_DATA) else []
