"""A request to check a URL, and what the check showed."""

from enum import StrEnum
from typing import NamedTuple

from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.model.tasks import Kind
from pipelines.model.video import Video


class CheckRequest(NamedTuple):
    """A check that would tell more about a video."""

    kind: Kind
    url: str
    # The embedding page: some hosts respond only if it is named.
    referer: str | None = None


class State(StrEnum):
    OK = "ok"
    BROKEN = "broken"
    UNKNOWN = "unknown"


class Check(Record):
    state: State
    # What is wrong, or why nothing could be learned.
    fault: Fault | None = None
    # What the response says about the video: oEmbed's fields, a file's type, an image's size.
    values: Video | None = None
    # A robots.txt's rules.
    text: str = ""
    # The name, in the output folder, of the frame that was taken from a file.
    frame: str | None = None
    # A video file may state its duration beyond the bytes that were read.
    duration_follows: bool = False

    @property
    def is_poor(self) -> bool:
        """Whether the URL should be listed only if there is no better one."""
        if self.state is not State.OK or not self.fault:
            return False
        # Google does not say that it refuses such a thumbnail, so it keeps its place.
        return self.fault.rule != "thumbnail-noindex"
