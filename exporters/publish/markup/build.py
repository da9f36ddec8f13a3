"""What `--inject` needs to know of a build folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol


class Build(Protocol):
    root: Path

    def page_urls(self) -> Iterator[str]: ...

    def file_for(self, url: str) -> Path | None: ...
