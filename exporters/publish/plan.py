"""What to publish and where, and what came of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from exporters.formats.limits import MAX_BYTES, MAX_URLS

MAX_LOST_SHARE = 0.25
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
    max_lost_share: float = MAX_LOST_SHARE
    # Files that the entries name. Name them with `exporters.assets.thumbnail_name`.
    # One without content is only kept.
    assets: Iterable[tuple[str, bytes | None]] = ()
    # Where the site was before it moved, so that files which list it there are still its own.
    former_sites: Sequence[str] = ()
    max_urls: int = MAX_URLS
    max_bytes: int = MAX_BYTES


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
    # How many of the removed did not go deliberately.
    lost: int
    # For the robots.txt line. None if only tables were asked for.
    sitemap_url: str | None
    # Paths or URLs, without the assets.
    written: list[str]
    unchanged: list[str]
    deleted: list[str]
