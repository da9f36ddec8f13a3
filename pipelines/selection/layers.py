"""Rank the sources of one video's fields."""

from typing import Any

from pipelines.model.answers import Check, State
from pipelines.model.sighting import SOCIAL_TAGS, Fields, PageVideo, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import Video
from pipelines.selection.check_results import CheckResults

OVERRIDE, SELECTOR, OEMBED, PROVIDER = "override", "selector", "oembed", "provider"
CARD, PAGE = "card", "page"
# What the user gave, or has published already, is taken as it stands.
GIVEN = (OVERRIDE, SELECTOR, Syntax.PUBLISHED.value)

_NOT_ASKED = Check(State.UNKNOWN)


class Layers:
    """The values that each source gives for one video on one page, the best source first."""

    def __init__(
        self, seen: PageVideo, overrides: dict[str, Any], checks: CheckResults, is_subject: bool
    ) -> None:
        self.seen = seen
        self.overrides = overrides
        # The page is about this video, so the page's heading, text, image and date are its own.
        self.is_subject = is_subject
        # The host's answer is about the page's player, not one that the user put in its place.
        asked = None if "player_loc" in overrides else seen.oembed
        self.oembed = checks.check(Kind.OEMBED, asked) if asked else _NOT_ASKED
        self.own: list[tuple[str, Fields]] = []
        # Open Graph and Twitter tags, which describe the page as much as the video.
        self.social: list[tuple[str, Fields]] = []
        if overrides:
            self.own.append((OVERRIDE, _fields(Video(**overrides))))
        self.own += [(SELECTOR, _fields(card.selected)) for card in seen.cards if card.selected]
        for sighting in seen.sightings:
            layer = sighting.syntax.value, sighting.fields
            (self.social if sighting.syntax in SOCIAL_TAGS else self.own).append(layer)
        if self.oembed.values:
            self.own.append((OEMBED, _fields(self.oembed.values)))
        if seen.derived_thumbnail:
            self.own.append((PROVIDER, Fields(thumbnails=[seen.derived_thumbnail])))


def _fields(video: Video) -> Fields:
    return Fields(video, [video.thumbnail_loc] if video.thumbnail_loc else [])
