"""Sightings that are taken to be one video."""

from dataclasses import dataclass

from pipelines.grouping.video_urls import Addresses
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Hidden, Sighting, Syntax
from pipelines.model.video_url import UrlKind, VideoUrl

DECLARING = STRUCTURED_DATA | SOCIAL_TAGS


@dataclass(eq=False)
class Group:
    members: list[tuple[Sighting, Addresses]]

    @property
    def sightings(self) -> list[Sighting]:
        return [sighting for sighting, _ in self.members]

    @property
    def places(self) -> list[VideoUrl]:
        return [place for _, addresses in self.members for place in addresses.places]

    @property
    def syntaxes(self) -> set[Syntax]:
        return {sighting.syntax for sighting, _ in self.members}

    @property
    def is_declared(self) -> bool:
        return bool(self.syntaxes & DECLARING)

    @property
    def is_shown(self) -> bool:
        """The page has a player for it, or a place for one."""
        return any(_is_shown(sighting) for sighting, _ in self.members)

    @property
    def titles(self) -> set[str]:
        return {
            one.fields.values.title.casefold() for one in self.sightings if one.fields.values.title
        }

    @property
    def thumbnails(self) -> set[str]:
        return {url for sighting in self.sightings for url in sighting.fields.thumbnails}

    def has(self, kind: UrlKind) -> bool:
        return any(place.kind == kind for place in self.places)


def _is_shown(sighting: Sighting) -> bool:
    return sighting.syntax in (Syntax.ELEMENT, Syntax.SCRIPT) and sighting.hidden != Hidden.DATA
