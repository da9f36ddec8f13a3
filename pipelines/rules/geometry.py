"""Hold a measured player against Google's rules for its size and place."""

from collections.abc import Iterator

from pipelines.model.measurements import Box, MeasuredPlayer
from pipelines.rules.obstacles import Hindrance, Obstacle

_SMALLEST_SIDE = 140
_TALLEST = 1_080
# A default margin or a border may push this share of a full-width player off the screen.
_OVERHANG = 0.05


def box_hindrances(measured: MeasuredPlayer) -> Iterator[Hindrance]:
    box, viewport = measured.box, measured.viewport
    if box is None:
        yield Hindrance(Obstacle.HIDDEN, "not in the rendered page")
        return
    if measured.hidden:
        place = f" ({box})" if box.width or box.height else ""
        yield Hindrance(Obstacle.HIDDEN, measured.hidden + place)
        return
    size = f"{box}, in a viewport of {viewport.width:,} by {viewport.height:,} px"
    if _is_outside(box, viewport):
        yield Hindrance(Obstacle.OUTSIDE_VIEWPORT, size)
    if min(box.width, box.height) <= _SMALLEST_SIDE or 3 * box.width < viewport.width:
        yield Hindrance(Obstacle.TOO_SMALL, size)
    elif box.height >= _TALLEST:
        yield Hindrance(Obstacle.TOO_TALL, size)


def _is_outside(box: Box, viewport: Box) -> bool:
    beside = max(-box.x, box.x + box.width - viewport.width)
    # Google allows players that are taller than the screen, so one that starts high up may run on.
    starts_low = 3 * box.y > viewport.height
    beyond = max(-box.y, box.y + box.height - viewport.height if starts_low else 0)
    return beside > _OVERHANG * box.width or beyond > _OVERHANG * box.height
