"""The items that a spider makes: one for each task, however its request ended."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pipelines.model.answers import Check
from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.sighting import Sighting
from pipelines.model.tasks import SitemapFile, Task, Validators


@dataclass(slots=True)
class PageItem:
    task: Task
    # None if it is unchanged. With a `last_error`, it replaces nothing that is known.
    page: Page | None
    validators: Validators | None = None
    sightings: list[Sighting] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    canonical_as_written: str | None = None
    # Equal for copies of a page that differ only in ids; 0 if that was not worked out.
    likeness: int = 0
    # Set on saving: the links that were not known before.
    discovered: list[str] = field(default_factory=list)


@dataclass(slots=True)
class SitemapItem:
    task: Task
    file: SitemapFile
    # Read lazily: `children` and `file.fault` are complete only once this is exhausted.
    pages: Iterable[tuple[str, str | None]] = ()
    children: list[str] = field(default_factory=list)
    # vidmap wrote it, so it leads to pages but is not the site's word on them.
    is_echo: bool = False
    # The pages that it gives a video for. Only a limited run reads these, to visit them first.
    video_pages: list[str] = field(default_factory=list)
    # The user named it, and it led to no page.
    doubt: Fault | None = None


@dataclass(slots=True)
class CheckItem:
    task: Task
    check: Check
    good_for: float = 0


@dataclass(slots=True)
class FrameItem:
    task: Task
    # None if the file is unchanged.
    check: Check | None
    good_for: float = 0
    validators: Validators | None = None
    jpeg: bytes = b""


@dataclass(slots=True)
class SkippedItem:
    """No request was sent."""

    task: Task
    # For a page that the site, not the user, kept us from.
    last_error: Fault | None = None


CrawlItem = PageItem | SitemapItem | CheckItem | FrameItem | SkippedItem
