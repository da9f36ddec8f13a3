"""What to publish and where, and what came of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from exporters.formats import FORMATS, Format
from exporters.formats.limits import MAX_BYTES, MAX_URLS
from exporters.publish.markup.build import Build
from pipelines.model.destination import PublicationCounts

MAX_SAMPLES = 300


@dataclass(frozen=True)
class Plan:
    # A folder or an fsspec URL.
    out: str
    # Where that folder is served. It ends in a slash.
    output_url: str
    site: str
    formats: Sequence[str] = ("sitemap",)
    gzip: bool = False
    merge_into: Path | None = None
    force: bool = False
    feed_title: str | None = None
    # The build folder whose pages get markup, with `--inject`.
    build: Build | None = None
    # Small files to keep beside the sitemap, by name. They are never deleted.
    extra_files: Mapping[str, bytes] = field(default_factory=dict)
    # The frames that the entries name, each by `assets.thumbnail_name`. One that comes without
    # content is kept if it is there.
    assets: Iterable[tuple[str, bytes | None]] = ()
    # The staging site that `site` replaces. Files that still list it are not another site's.
    former_sites: Sequence[str] = ()
    max_urls: int = MAX_URLS
    max_bytes: int = MAX_BYTES

    @property
    def own_formats(self) -> list[Format]:
        """The formats that go to the output folder."""
        names = set(self.formats) - ({"sitemap"} if self.merge_into else set())
        return [format for name, format in FORMATS.items() if name in names]


@dataclass(frozen=True)
class Change:
    loc: str
    title: str | None
    # Only for a video that was removed.
    why: str = ""


@dataclass
class Changes:
    """How many videos, and the first few hundred of them."""

    count: int = 0
    samples: list[Change] = field(default_factory=list)

    def note(self, loc: str, title: str | None, why: str = "") -> None:
        self.count += 1
        if self.count <= MAX_SAMPLES:
            self.samples.append(Change(loc, title, why))


@dataclass
class Publication:
    pages: int
    videos: int
    added: Changes
    changed: Changes
    removed: Changes
    # See `Comparison`.
    vanished: list[Change]
    tally: PublicationCounts
    # For the robots.txt line. None if only tables were asked for.
    sitemap_url: str | None
    # Paths or URLs, without the assets.
    written: list[str]
    unchanged: list[str]
    deleted: list[str]
    # The hash of each file of the first format, by name.
    hashes: dict[str, str]
