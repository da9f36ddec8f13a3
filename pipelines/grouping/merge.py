"""From a page's sightings to its distinct videos."""

import re

from pipelines.grouping.group import DECLARING, Group
from pipelines.grouping.matching import grouped
from pipelines.grouping.video_urls import addresses_of
from pipelines.model.page import PageFacts
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, PageVideo, Region, Sighting, Syntax
from pipelines.model.video_url import UrlKind, VideoUrl
from pipelines.urls.identity import locate, ordered_keys
from pipelines.urls.providers import Providers

_BEST_FIRST = {syntax: rank for rank, syntax in enumerate(Syntax)}
# Google's list of formats has neither.
_UNSUPPORTED = re.compile(r"\.(?:mpd|flv|f4v)$|\.isml?/manifest$")
_FORMATS = (".mp4", ".m4v", ".webm", ".mov", ".ogv")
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
    groups = grouped([(one, addresses_of(one, own, providers)) for one in ranked])
    videos = {group: _video(group, page_url, providers) for group in groups}
    for group in _teasers([one for one in groups if not videos[one].ignored], facts):
        videos[group].ignored = Reason.TEASER
    return list(videos.values())


def _video(group: Group, page_url: str, providers: Providers) -> PageVideo:
    group.members.sort(key=lambda member: _rank(member[0]))
    places = [place for place in group.places if place.kind != UrlKind.PLAYLIST]
    located = [(one.syntax, place) for one, seen in group.members for place in seen.places]
    players = [pair for pair in located if pair[1].kind not in (UrlKind.FILE, UrlKind.PLAYLIST)]
    files = [pair for pair in located if pair[1].kind == UrlKind.FILE]
    # A URL that a `<video>` plays is a file, however much it looks like a player's.
    played = {place.key for _, place in files}
    mistaken = {place.url for _, place in players if place.key in played and not place.provider}
    players = [pair for pair in players if pair[1].url not in mistaken]
    if not places:
        players = [(Syntax.JSON_LD, place) for place in _by_poster(group, page_url, providers)]
        places = [place for _, place in players]
    supported = [pair for pair in files if not _UNSUPPORTED.search(_path(pair[1]))]
    files = supported if supported or players else files
    # A player that the page really uses beats one that is derived from a watch page or an id.
    players.sort(key=lambda pair: (pair[1].signed, pair[1].kind != UrlKind.PLAYER))
    files.sort(key=lambda pair: (pair[1].signed, _format_rank(pair[1])))
    hosted = [place for _, place in (*players, *files) if place.provider]
    video = PageVideo(
        keys=ordered_keys(places or group.places)[:_MAX_KEPT],
        sightings=group.sightings[:_MAX_KEPT],
        files=_candidates(files),
        players=_candidates(players),
        provider=next((place.provider for place in hosted if place.provider), None),
        derived_thumbnail=next(filter(None, (place.thumbnail for place in hosted)), None),
        oembed=next(filter(None, (place.oembed for place in hosted)), None),
    )
    faults = {(x.value, x.detail): x for _, seen in group.members for x in seen.faults}
    video.faults = [x for x in faults.values() if x.value not in mistaken][:_MAX_KEPT]
    video.ignored = _reason(group)
    if not video.ignored and not video.files and not video.players:
        video.ignored = Reason.PLAYLIST if group.has(UrlKind.PLAYLIST) else Reason.NO_URL
    return video


def _rank(sighting: Sighting) -> tuple[int, bool, bool]:
    is_furniture = sighting.region == Region.FURNITURE
    return _BEST_FIRST[sighting.syntax], is_furniture, sighting.hidden is not None


def _by_poster(group: Group, page_url: str, providers: Providers) -> list[VideoUrl]:
    """A declaration with no URL still names its video if its thumbnail is the host's."""
    declared = (one for one in group.sightings if one.syntax in DECLARING)
    places = (
        locate(url, providers, page_url) for one in declared for url in one.fields.thumbnails[:1]
    )
    return [place for place in places if place.kind == UrlKind.POSTER and place.url][:1]


def _path(place: VideoUrl) -> str:
    return place.url.partition("?")[0].lower()


def _format_rank(place: VideoUrl) -> int:
    ranks = (rank for rank, ending in enumerate(_FORMATS) if _path(place).endswith(ending))
    return next(ranks, len(_FORMATS) + _path(place).endswith(".m3u8"))


def _candidates(located: list[tuple[Syntax, VideoUrl]]) -> list[VideoUrl]:
    found: dict[str, VideoUrl] = {}
    for syntax, place in located:
        if place.url:
            found.setdefault(place.url, VideoUrl(place.url, syntax.value, place.signed))
    return list(found.values())[:_MAX_KEPT]


def _reason(group: Group) -> Reason | None:
    """A declaration or a real player settles it. Mentions in data have the last word only alone."""
    verdicts = [
        (one, one.ignored or (Reason.DECORATION if seen.is_backdrop else None))
        for one, seen in group.members
    ]
    if any(not reason and one.syntax in DECLARING for one, reason in verdicts):
        return None
    players = [reason for one, reason in verdicts if one.hidden in (None, Hidden.LAZY)]
    stand_ins = [reason for one, reason in verdicts if one.hidden != Hidden.DATA]
    reasons = players or stand_ins or [reason for _, reason in verdicts]
    if not players and Reason.DECORATION in reasons:
        return Reason.DECORATION
    if players == [Reason.TEASER] and None in stand_ins:
        return None
    return reasons[0] if all(reasons) else None


def _teasers(groups: list[Group], facts: PageFacts) -> list[Group]:
    """The videos that only a script's data names, unless they can be taken for the page's own."""
    in_data = [one for one in groups if all(x.hidden == Hidden.DATA for x in one.sightings)]
    others = (x for one in set(groups) - set(in_data) for x in one.sightings)
    if any(sighting.region != Region.FURNITURE for sighting in others):
        return in_data
    titles = {title.casefold() for title in (facts.title, facts.heading) if title}
    if any(one.titles & titles for one in in_data):
        return [one for one in in_data if not one.titles & titles]
    return in_data if len(in_data) > (_MAX_IN_SHELL if facts.script_built else _MAX_IN_DATA) else []
