"""What to publish and where."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from exporters.formats import FORMATS, MAX_BYTES, MAX_URLS, Format
from pipelines.model.file_records import MERGED


class Build(Protocol):
    """What `--inject` needs to know of a build folder."""

    root: Path

    def page_urls(self) -> Iterator[str]: ...

    def file_for(self, url: str) -> Path | None: ...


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
    # Work out the changes and the status, and write nothing.
    dry_run: bool = False
    feed_title: str | None = None
    # The build folder whose pages get markup, with `--inject`.
    build: Build | None = None
    # The folder, inside `out`, to which watch pages are written, and their template's file.
    watch_pages: str | None = None
    watch_template: Path | None = None
    timezone: str | None = None
    # Small files to keep beside the sitemap, by name. They are never deleted.
    extra_files: Mapping[str, bytes] = field(default_factory=dict)
    # The staging site that `site` replaces. Files that still list it are not another site's.
    former_sites: Sequence[str] = ()
    # The pages that --include and --exclude leave out where they are flags, and not in a file.
    excluded_by_flag: Callable[[str], bool] = lambda url: False
    max_urls: int = MAX_URLS
    max_bytes: int = MAX_BYTES

    @property
    def files(self) -> list[str]:
        """The format of each file, a sitemap first."""
        own = [name for name in FORMATS if name in self.formats]
        return [MERGED, *(name for name in own if name != "sitemap")] if self.merge_into else own

    @property
    def own_formats(self) -> list[Format]:
        """The formats that go to the output folder."""
        return [FORMATS[name] for name in self.files if name != MERGED]
