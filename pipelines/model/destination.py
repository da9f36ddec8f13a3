"""Destinations, and the views of a site from which they are published."""

import hashlib
import json
from typing import Any, Literal

from pipelines.model.record import Record

# The id of the record that holds a version 1 state's settings, which named no destination.
VERSION_1 = ""


class View(Record):
    """Everything that decides what a crawl sees of a site. It holds no secret."""

    # The public site itself, a copy of it on another host, or a build folder.
    source: Literal["site", "copy", "folder"] = "site"
    # The options that change what is seen, where they are set.
    settings: dict[str, Any] = {}
    # For each option that gave credentials, their names.
    credentials: dict[str, list[str]] = {}
    # Two passwords cannot be told apart without storing them, so a view with credentials
    # belongs to one destination. So does one that is kept apart because of its patterns.
    owner: str = ""
    # For a copy, its host's name.
    host: str = ""

    @property
    def key(self) -> str:
        parts = self.source, self.settings, self.credentials, self.owner, self.host
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]

    def has_access_beyond(self, other: "View") -> bool:
        """Tell whether this view can see pages that are closed to `other`."""
        return "staging" in self.settings.keys() - other.settings.keys() or any(
            not set(names) <= set(other.credentials.get(option, ()))
            for option, names in self.credentials.items()
        )

    def sees_beyond(self, other: "View") -> bool:
        """Tell whether this view may have found videos that `other` would not."""
        return (
            self.has_access_beyond(other)
            or self.source not in ("site", other.source)
            or not self.settings.keys() <= other.settings.keys()
        )


class Setup(Record):
    """What a run was told to publish."""

    # The options that shape content, where they are set.
    settings: dict[str, Any] = {}
    # For each option that came from a settings file, that file.
    sources: dict[str, str] = {}
    # None for what version 1 saw, which is in the main state file.
    view: View | None = None
    # For an export, those of the settings that did not come from the crawl.
    given: dict[str, Any] = {}


class PublicationCounts(Record):
    """What one publication did to a destination's videos, in counts."""

    at: int
    before: int
    # Lost with no proof of deletion, pushed onto a list, or left with worse values.
    worsened: int = 0
    # Proved deleted.
    deleted: int = 0
    # New to the destination, or mended.
    gained: int = 0


class PublishedAt(Record):
    """Where and how a destination was last published. Paths are absolute."""

    out: str
    site: str
    output_url: str
    formats: list[str]
    # None if only tables were written.
    sitemap_url: str | None
    gzip: bool = False
    merge_into: str | None = None


class Destination(Record):
    """An output folder, a remote prefix or a `--merge-into` file, and its record."""

    id: str
    # The paths or URLs by which it has been named.
    names: list[str] = []
    # The setup of the latest run, and that of the latest run that published.
    attempted: Setup | None = None
    published: Setup | None = None
    # For a destination that only `export` writes, the id of the one whose crawls it exports.
    source: str | None = None
    crawled_at: float = 0
    used_at: float = 0
    # The guard refused the latest run.
    refused: bool = False
    history: list[PublicationCounts] = []

    place: PublishedAt | None = None
    # The hash of each file of the first format, by name.
    files: dict[str, str] = {}

    @property
    def setup(self) -> Setup:
        """The setup of the latest publication or, failing that, of the latest run."""
        return self.published or self.attempted or Setup()

    @property
    def view(self) -> View | None:
        return (self.attempted or Setup()).view
