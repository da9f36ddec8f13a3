"""Choose a video's thumbnail, file and player among the candidates."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from pipelines.checks.robots import GOOGLEBOT, GOOGLEBOT_VIDEO, THUMBNAIL_AGENTS
from pipelines.model.answers import Check, State
from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.rule_ids import RuleId
from pipelines.model.sighting import PageVideo, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import Video, VideoUrl
from pipelines.selection.check_results import CheckResults, Policy
from pipelines.urls import absolute
from pipelines.urls.private import has_private_host
from pipelines.urls.signatures import expires_at, is_signed
from pipelines.values.shapes import scalars


class Role(NamedTuple):
    """What a URL would be listed as."""

    # The robots that must be allowed to fetch it.
    agents: tuple[str, ...]
    blocked: RuleId
    dead: RuleId
    check: Kind | None


THUMBNAIL = Role(THUMBNAIL_AGENTS, "thumbnail-blocked", "thumbnail-dead", Kind.THUMBNAIL)
FRAME = THUMBNAIL._replace(check=None)
FILE = Role((GOOGLEBOT_VIDEO,), "media-blocked", "media-dead", Kind.MEDIA)
PLAYER = Role((GOOGLEBOT,), "player-blocked", "media-dead", None)


class Choice(NamedTuple):
    candidate: VideoUrl
    # What the check measured.
    values: Video | None = None
    # It answers, but not with what Google takes.
    is_poor: bool = False

    @property
    def is_doubtful(self) -> bool:
        return self.is_poor or self.candidate.signed


def choose(
    role: Role, candidates: Iterable[VideoUrl], checks: CheckResults, faults: list[Fault]
) -> Choice | None:
    """The first candidate with nothing against it, else the least bad one that is usable at all."""
    usable = []
    for candidate in candidates:
        if choice := _examine(role, candidate, checks, faults):
            if not choice.is_doubtful:
                return choice
            usable.append(choice)
    return min(usable, key=lambda choice: choice.is_poor, default=None)


def dead_player(seen: PageVideo, listed: str, checks: CheckResults) -> Fault | None:
    """Examine what the page's own player loads, where that is not the file that is listed."""
    players = [one for one in seen.sightings if one.syntax in (Syntax.ELEMENT, Syntax.SCRIPT)]
    if any("embedUrl" in x.raw or listed in scalars(x.raw.get("contentUrl")) for x in players):
        return None
    played = [one for one in seen.files if one.source in (Syntax.ELEMENT, Syntax.SCRIPT)]
    faults: list[Fault] = []
    if (
        not played
        or any(one.url == listed for one in played)
        or choose(FILE, played, checks, faults)
    ):
        return None
    is_dead = all(fault.rule == FILE.dead for fault in faults)
    return Fault("player-file-dead", played[0].url) if is_dead else None


def sitemap_only_faults(page: Page, listed: list[Video], checks: CheckResults) -> list[list[Fault]]:
    """Examine the URLs that a sitemap gives for each video and that its page does not have."""
    own = {
        url
        for seen in page.videos
        for url in (
            *(each.url for each in (*seen.files, *seen.players)),
            *(url for sighting in seen.sightings for url in sighting.fields.thumbnails),
        )
    }
    faults: list[list[Fault]] = [[] for _ in listed]
    for video, found in zip(listed, faults, strict=True):
        roles = {THUMBNAIL: video.thumbnail_loc, FILE: video.content_loc, PLAYER: video.player_loc}
        for role, written in roles.items():
            if written and (url := absolute(written)) and url not in own:
                _examine(role, VideoUrl(url, "sitemap", is_signed(url)), checks, found)
    return faults


def _examine(
    role: Role, candidate: VideoUrl, checks: CheckResults, faults: list[Fault]
) -> Choice | None:
    url = candidate.url
    if fault := _evident_fault(role, candidate, checks.policy):
        check = Check(State.BROKEN, fault)
    # A signature may have lapsed since the page was read, so the answer would prove nothing.
    elif role.check is None or candidate.signed:
        check = Check(State.OK)
    else:
        check = checks.check(role.check, url)
    agents = () if fault and fault.rule == "private-url" else role.agents
    if agent := next((agent for agent in agents if not checks.allows(url, agent)), None):
        # Opening it to Google would not be enough if it is dead as well.
        is_faulty = check.state is State.BROKEN or check.is_poor
        if check.fault and is_faulty and check.fault.rule != role.blocked:
            faults.append(check.fault)
        faults.append(Fault(role.blocked, url, f"closed to {agent}"))
        return None
    if check.fault:
        faults.append(check.fault)
    return None if check.state is State.BROKEN else Choice(candidate, check.values, check.is_poor)


def _evident_fault(role: Role, candidate: VideoUrl, policy: Policy) -> Fault | None:
    """What rules a URL out without any request."""
    url = candidate.url
    if has_private_host(url) and not has_private_host(policy.site):
        return Fault("private-url", url, "is on a private host")
    deadline = expires_at(url) if candidate.signed or "=" in url else None
    if deadline is not None and deadline >= 0 and policy.has_come(deadline):
        expiry = datetime.fromtimestamp(deadline, UTC)
        return Fault(role.dead, url, f"has a signature that expired on {expiry:%Y-%m-%d}")
    return None
