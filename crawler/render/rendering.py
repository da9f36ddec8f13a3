"""What came of opening a page in the browser."""

from dataclasses import dataclass, field
from enum import IntEnum

from crawler.config.scope import Scope
from crawler.render.streams import Streams


class Gap(IntEnum):
    """Why a page did not get something that it asked for, the least grave first."""

    # By robots.txt, the options or the private-address guard, as it will be in every run.
    FORBIDDEN = 1
    # Another host's trouble, a denial or a lost script. Many a sound page has one.
    FAILED = 2
    # The site's own scripts or API are down.
    BROKEN = 3


@dataclass(slots=True)
class Snapshot:
    url: str
    html: str
    # The `blob:` addresses that its videos play, in the order in which they were made.
    blobs: list[str]
    # Videos that have no address at all.
    bare_players: int


@dataclass
class Rendering:
    snapshot: Snapshot = field(init=False)
    # What it showed before and while it was scrolled.
    passed: list[Snapshot] = field(default_factory=list)
    streams: Streams = field(default_factory=Streams)
    # Where the page sent the browser as it loaded, and where it moved on to later.
    redirect: str | None = None
    sequel: str | None = None
    # The gravest gap, and what it was.
    gap: Gap | None = None
    why: str = ""

    def note(self, gap: Gap, why: str) -> None:
        if not self.gap or gap > self.gap:
            self.gap, self.why = gap, why


class RenderFailed(Exception):
    """The page hung, or the browser crashed."""


def is_same_page(before: str, after: str, scope: Scope) -> bool:
    """Players and filters add to the address, as in `?t=10`, without leaving the page."""
    path, _, query = (scope.page(before) or before).partition("?")
    new_path, _, new_query = (scope.page(after) or after).partition("?")
    return path == new_path and set(query.split("&")) <= {"", *new_query.split("&")}
