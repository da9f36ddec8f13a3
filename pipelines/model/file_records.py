"""What the state keeps about each published file, and about each run."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pipelines.model.record import Record

# The format of the record of a file that `--merge-into` names.
MERGED = "merged"
# The public site, a copy of it on another host, or a build folder.
PageSource = Literal["site", "copy", "folder"]


class Setup(Record):
    """What a run was told to publish. It holds no secret."""

    # The options that shape the output, where they are set. One that may be secret is only True.
    settings: dict[str, Any] = {}
    # For each of them that came from a settings file, that file.
    sources: dict[str, str] = {}
    # The hash that names the store of its pages.
    store: str = ""
    source: PageSource = "site"
    # Where the state lay, so that files which have moved with it can be found.
    state_folder: str = ""
    # For an export, the settings that it was given itself. It took the others from its crawl.
    own: dict[str, Any] | None = None

    @property
    def access(self) -> set[str]:
        """The settings with which it may have seen what is closed to the public."""
        secrets = {"auth", "cookie", "header", "target_secret", "sitemap_secret"}
        return self.settings.keys() & {*secrets, "staging"}


class Tally(Record):
    """What one publication did to a file's distinct videos."""

    at: int
    before: int
    # Harmed with no proof of deletion.
    worsened: int = 0
    # Proved deleted.
    deleted: int = 0
    # New to the file, or mended.
    gained: int = 0


class FileRecord(Record):
    """One format at one destination."""

    id: str
    format: str
    # The paths or URLs of its folder, or of the merged file itself. The first is shown.
    names: list[str] = []
    # Likewise for the run's `-o`.
    out: list[str] = []
    used_at: float = 0

    # The latest crawl to it, published or not.
    crawl: Setup | None = None
    crawled_at: float = 0
    refused: bool = False
    # It was cut short, and no crawl with its settings had finished before.
    unfinished: bool = False

    # The latest publication.
    setup: Setup | None = None
    published_at: float = 0
    site: str = ""
    output_url: str = ""
    # Where it is served. Only a sitemap and a feed are.
    url: str | None = None
    # The hash of the file and of each of its parts, by name.
    hashes: dict[str, str] = {}
    # The digest of its listings, under which they are stored.
    snapshot: str = ""

    # The publications since the last `--force`, oldest first.
    tallies: list[Tally] = []
    forced_at: float = 0
    # The digests of what `--force` replaced, and the silent pages that it accepted.
    overruled: list[str] = []
    given_up: list[str] = []


class EntryChange(Record):
    loc: str
    title: str | None
    # Why it was removed. Empty for other changes.
    why: str
    # The old and the new value of each field that changed.
    fields: dict[str, tuple[Any, Any]] = {}


@dataclass
class RunRecord:
    """One crawl or export, as `vidmap history` shows it."""

    at: str
    command: str
    out: str
    published: bool
    error: str | None = None
    added: int = 0
    changed: int = 0
    removed: int = 0
    # The first few hundred of each.
    changes: dict[str, list[EntryChange]] = field(
        default_factory=lambda: {"added": [], "changed": [], "removed": []}
    )
