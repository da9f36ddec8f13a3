"""Where a browser found each page's player, in a phone's viewport."""

import msgspec

from pipelines.model.record import Record


class Box(msgspec.Struct, frozen=True):
    """A rectangle in CSS pixels, from the top left corner of the page."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width:,} by {self.height:,} px at x={self.x}, y={self.y}"


# The screen of Google's smartphone crawler.
VIEWPORT = Box(0, 0, 412, 732)


class MeasuredPlayer(Record):
    page: str
    # None if the rendered page has no player.
    box: Box | None
    # Larger than `VIEWPORT` on a page that a phone shows zoomed out.
    viewport: Box = VIEWPORT
    # Why the player cannot be seen, such as "covered by div#cookies".
    hidden: str = ""


class MeasuredTemplate(Record):
    """Pages with the same layout, and those of them that were measured."""

    # A glob of their URLs.
    pattern: str
    pages: int
    players: list[MeasuredPlayer]
    is_watch_page: bool = False
    # The rule for the click or consent that its HTML waits for, if it does.
    gate: str | None = None
    # Why none of its pages was measured, if none was.
    unmeasured: str = ""
    # JPEGs of one page with the player outlined: its first screen, and the player if further down.
    example: str = ""
    screenshots: list[bytes] = []


class Measurements(Record):
    templates: list[MeasuredTemplate] = []
    # For each page's URL, its own measurement or the one that stands for it.
    players: dict[str, MeasuredPlayer] = {}
    # For each of the other video pages, why it has none.
    unmeasured: dict[str, str] = {}
