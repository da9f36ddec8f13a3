"""Sightings that are taken to be one video."""

from dataclasses import dataclass

from pipelines.grouping.members import Member
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Hidden, Sighting, Syntax
from pipelines.model.video import UrlKind, VideoUrl
from pipelines.urls.signatures import has_lone_token

# The syntaxes that describe a video, where the others show it.
DECLARING = STRUCTURED_DATA | SOCIAL_TAGS


@dataclass(eq=False)
class Group:
    members: list[Member]

    @property
    def sightings(self) -> list[Sighting]:
        return [member.sighting for member in self.members]

    @property
    def urls(self) -> list[VideoUrl]:
        return [url for member in self.members for url in member.urls]

    @property
    def providers(self) -> set[str]:
        return {url.provider for url in self.urls if url.provider}

    @property
    def syntaxes(self) -> set[Syntax]:
        return {member.sighting.syntax for member in self.members}

    @property
    def is_declared(self) -> bool:
        return bool(self.syntaxes & DECLARING)

    @property
    def is_shown(self) -> bool:
        """Whether the page has a player for it, or a place for one."""
        return any(
            one.syntax in (Syntax.ELEMENT, Syntax.SCRIPT) and one.hidden != Hidden.DATA
            for one in self.sightings
        )

    @property
    def titles(self) -> set[str]:
        titles = (
            one.fields.values.title or (one.card and next(iter(one.card.titles), None))
            for one in self.sightings
        )
        return {title.casefold() for title in titles if title}

    @property
    def thumbnails(self) -> set[str]:
        return {url for sighting in self.sightings for url in sighting.fields.thumbnails}

    @property
    def tokened(self) -> set[str]:
        """The URLs of its files whose token may be a signature or an id."""
        files = (url for url in self.urls if url.kind == UrlKind.FILE and not url.provider)
        return {file.url for file in files if file.signed and has_lone_token(file.url)}

    def has(self, kind: UrlKind) -> bool:
        return any(url.kind == kind for url in self.urls)
