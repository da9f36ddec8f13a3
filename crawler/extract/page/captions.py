"""Read the title and duration that a player's own markup gives its video."""

from itertools import islice

from crawler.extract.document.surroundings import nearby
from crawler.extract.document.tree import Element
from crawler.extract.page.wording import as_title
from pipelines.model.sighting import Sighting

_LABELS = (
    *("data-video-title", "videotitle", "video-title", "media-title", "metadata-video-title"),
    *("data-title", "title", "playlabel", "data-alt", "aria-label", "data-caption"),
)


def describe(element: Element, sighting: Sighting) -> None:
    labels = (as_title(label) for name in _LABELS if (label := element.get(name)))
    if label := next(filter(None, labels), None):
        sighting.raw.setdefault("name", label)
    figure = next((one for one in nearby(element, 2) if one.tag == "figure"), None)
    for time in () if figure is None else islice(figure.iter("time"), 3):
        if (length := time.get("datetime", "")).startswith("PT"):
            sighting.raw.setdefault("duration", length[:40])
