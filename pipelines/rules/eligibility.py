"""Decide whether Google can show each of a page's videos as a video."""

from pipelines.model.measurements import MeasuredPlayer, Measurements
from pipelines.model.record import Record
from pipelines.model.verdicts import JudgedPage
from pipelines.rules.obstacles import Obstacle
from pipelines.rules.visibility import Visibility
from pipelines.rules.watch_pages import purpose_of

__all__ = ["Eligibility", "Obstacle", "eligibility_of"]


class Eligibility(Record):
    watch_page: bool
    # It is indexable, and there is no obstacle.
    eligible: bool
    # The first thing in the way, whether or not the video is indexable.
    obstacle: Obstacle | None = None
    detail: str = ""
    # The measurement of this page, or of the page that stands for it.
    player: MeasuredPlayer | None = None


def eligibility_of(
    judged: JudgedPage, measurements: Measurements | None = None
) -> list[Eligibility]:
    """Return one for each of the page's verdicts."""
    if not judged.verdicts:
        return []
    purpose, visibility = purpose_of(judged), Visibility(judged.page)
    measured = measurements.players.get(judged.page.url) if measurements else None
    found = []
    for verdict in judged.verdicts:
        player = measured if verdict is purpose.main else None
        misplaced = purpose.hindrance_for(verdict)
        obstacle, detail = misplaced or next(
            iter(visibility.hindrances(verdict, player)), (None, "")
        )
        eligible = verdict.reason is None and obstacle is None
        found.append(Eligibility(misplaced is None, eligible, obstacle, detail, player))
    return found
