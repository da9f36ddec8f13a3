"""The result of opening a page in the browser."""

from dataclasses import dataclass, field
from enum import IntEnum

from crawler.config.scope import Scope
from crawler.render.manifests import Streams
from pipelines.urls import parameters, without_query


class Gap(IntEnum):
    """Why a page did not get something that it asked for, the least grave first."""

    # robots.txt, the options or the private-address guard forbid the request, in every run.
    FORBIDDEN = 1
    # Another host failed, access was denied, or a script is missing. Sound pages have these too.
    FAILED = 2
    # The site's own scripts or API are down.
    BROKEN = 3


@dataclass(slots=True)
class Capture:
    url: str
    html: str
    # The `blob:` URLs that its videos play, in the order in which they were made.
    blobs: list[str]
    # How many videos have no URL at all.
    bare_players: int


@dataclass
class Rendering:
    snapshot: Capture = field(init=False)
    # What it showed before and while it was scrolled.
    earlier: list[Capture] = field(default_factory=list)
    streams: Streams = field(default_factory=Streams)
    # Where the page sent the browser as it loaded, and where it moved on to later.
    redirect: str | None = None
    next_page: str | None = None
    # The gravest gap, and what it was.
    gap: Gap | None = None
    why: str = ""
    # A style sheet that vidmap could not get, although visitors may.
    missing_style: str = ""

    def note(self, gap: Gap, why: str) -> None:
        if not self.gap or gap > self.gap:
            self.gap, self.why = gap, why


class RenderFailed(Exception):
    """The page hung, or the browser crashed."""


class NotMeasured(Exception):
    """The page's layout in the browser says nothing about what visitors see."""


def is_same_page(before: str, after: str, scope: Scope) -> bool:
    """Compare two URLs, allowing for added parameters such as a player's `?t=10`."""
    before, after = scope.page(before) or before, scope.page(after) or after
    kept = parameters(before).items() <= parameters(after).items()
    return kept and without_query(before) == without_query(after)
