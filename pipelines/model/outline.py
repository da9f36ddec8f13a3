"""What a page is for, and where each of its players stands. The audit's rules read both."""

from pipelines.model.record import Record


class Outline(Record):
    # The page's `og:type` and the schema.org types of its own subjects, in lower case.
    og_type: str = ""
    types: list[str] = []
    # Its classes call it a video post, as in `single-format-video`.
    video_post: bool = False
    # The main content, without transcript, comments and teasers for other pages. It is counted
    # only as far as `Declarations.words_to_count`.
    words: int = 0
    pictures: int = 0
    sections: int = 0
    # A hash of the markup around and above the first player. Pages of one template share it.
    layout: int = 0


class Placement(Record):
    # Its rank among the players of the main content, from 1. It is 0 outside the main content.
    position: int = 0
    # How much of the main content comes before it.
    words: int = 0
    pictures: int = 0
    # It stands among comments or related videos.
    aside: bool = False
    # The URL of its iframe, where that is a page of the same site.
    wrapper: str | None = None
    # The URL of its iframe, where that is the host's watch page instead of its player.
    watch_url: str | None = None
