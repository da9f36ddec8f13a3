"""Publish made-up videos: `write_videos.py FOLDER COUNT`. `peers/sitemap_js.js` writes the same."""

import sys
from collections.abc import Iterator

from exporters.publish.plan import Plan
from exporters.publish.publisher import drafted
from pipelines.model.video import Entry, Video

SITE = "https://example.com/"
VIDEOS = 200_000


def entries(count: int) -> Iterator[Entry]:
    for number in range(1_000_000, 1_000_000 + count):
        video = Video(
            thumbnail_loc=f"{SITE}thumbs/{number}.jpg",
            title=f"Ropes & knots, lesson {number}",
            description=f"How to tie knot {number}, when to use it, and how to undo it under load.",
            content_loc=f"{SITE}media/{number}.mp4",
            duration=60 + number % 600,
            publication_date="2026-03-05T09:30:00+01:00",
            tag=("rope", "sailing"),
        )
        yield Entry(f"{SITE}watch/{number}", [video])


if __name__ == "__main__":
    with drafted(entries(int(sys.argv[2])), Plan(sys.argv[1], SITE, SITE)) as files:
        files.swap_in()
