"""Decide whether a page's main purpose is to show one video."""

from pipelines.model.verdicts import JudgedPage
from pipelines.rules.obstacles import Hindrance, Obstacle

_GALLERY_VIDEOS = 3
_ARTICLE_WORDS = 600


def purpose_hindrances(judged: JudgedPage) -> list[Hindrance | None]:
    """For each video, why this is not its watch page, or None if it is."""
    facts = judged.page.facts
    videos = sum(not verdict.seen.ignored for verdict in judged.verdicts)
    found = None
    if videos >= _GALLERY_VIDEOS:
        found = Hindrance(Obstacle.SEVERAL_VIDEOS, f"it has {videos} videos")
    elif facts.listing:
        found = Hindrance(Obstacle.LIST, "it is a list of other pages")
    elif facts.words >= _ARTICLE_WORDS:
        found = Hindrance(Obstacle.ARTICLE, f"it has at least {facts.words:,} words of text")
    return [found] * len(judged.verdicts)
