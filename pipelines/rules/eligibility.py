"""Decide whether Google can show each of a page's videos as a video."""

from pipelines.model.measurements import MeasuredPlayer, Measurements
from pipelines.model.record import Record
from pipelines.model.verdicts import JudgedPage
from pipelines.rules.obstacles import Hindrance, Obstacle
from pipelines.rules.visibility import player_faults
from pipelines.rules.watch_pages import purpose_hindrances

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
    """One for each of the page's verdicts."""
    player = measurements.players.get(judged.page.url) if measurements else None
    found = []
    for verdict, purpose in zip(judged.verdicts, purpose_hindrances(judged), strict=True):
        unseen = (
            Hindrance(Obstacle(fault.rule), fault.detail)
            for fault in player_faults(verdict, judged.page)
            if fault.rule in list(Obstacle)
        )
        obstacle, detail = purpose or next(unseen, (None, ""))
        eligible = verdict.reason is None and obstacle is None
        found.append(Eligibility(purpose is None, eligible, obstacle, detail, player))
    return found
