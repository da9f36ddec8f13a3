"""Choosing a video's thumbnail, file and player among the candidates."""

from collections.abc import Iterable
from typing import NamedTuple

from pipelines.checks.robots import GOOGLEBOT, GOOGLEBOT_IMAGE, GOOGLEBOT_VIDEO
from pipelines.model.checks import State
from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.model.video import Video
from pipelines.selection.evidence import Evidence
from pipelines.urls import absolute
from pipelines.urls.identity import is_signed


class Role(NamedTuple):
    """What a URL is wanted as: who must be let in, and how it is checked."""

    agent: str
    blocked: Flaw
    check: Kind | None


THUMBNAIL = Role(GOOGLEBOT_IMAGE, Flaw.THUMBNAIL_BLOCKED, Kind.THUMBNAIL)
FRAME = Role(GOOGLEBOT_IMAGE, Flaw.THUMBNAIL_BLOCKED, None)
FILE = Role(GOOGLEBOT_VIDEO, Flaw.MEDIA_BLOCKED, Kind.MEDIA)
PLAYER = Role(GOOGLEBOT, Flaw.PLAYER_BLOCKED, None)


class Option(NamedTuple):
    url: str
    source: str
    signed: bool = False
    # What its source says about it.
    stated: Video | None = None


class Choice(NamedTuple):
    option: Option
    # What the check measured.
    values: Video | None = None
    # It answers, but not with what Google takes.
    poor: bool = False

    @property
    def doubtful(self) -> bool:
        return self.poor or self.option.signed


def choose(
    role: Role, options: Iterable[Option], evidence: Evidence, faults: list[Fault]
) -> Choice | None:
    """The first option with nothing against it, else the least bad one that is usable at all."""
    usable = []
    for option in options:
        if choice := _examine(role, option, evidence, faults):
            if not choice.doubtful:
                return choice
            usable.append(choice)
    return min(usable, key=lambda choice: choice.poor, default=None)


def unseen_faults(page: Page, listed: Video, evidence: Evidence) -> list[Fault]:
    """Of the URLs of a sitemap's entry that are not among the page's own candidates."""
    own = {
        url
        for seen in page.videos
        for url in (
            *(each.url for each in (*seen.files, *seen.players)),
            *(url for sighting in seen.sightings for url in sighting.thumbnails),
        )
    }
    faults: list[Fault] = []
    roles = {THUMBNAIL: listed.thumbnail_loc, FILE: listed.content_loc, PLAYER: listed.player_loc}
    for role, written in roles.items():
        if written and (url := absolute(written)) and url not in own:
            _examine(role, Option(url, "sitemap", is_signed(url)), evidence, faults)
    return faults


def _examine(role: Role, option: Option, evidence: Evidence, faults: list[Fault]) -> Choice | None:
    if not evidence.allows(option.url, role.agent):
        faults.append(role.blocked.of(option.url, f"closed to {role.agent}"))
        return None
    # A signature may have lapsed since the page was read, so the answer would prove nothing.
    if role.check is None or option.signed:
        return Choice(option)
    check = evidence.check(role.check, option.url)
    if check.fault:
        faults.append(check.fault)
    if check.state is State.BROKEN:
        return None
    return Choice(option, check.values, poor=check.state is State.OK and check.fault is not None)
