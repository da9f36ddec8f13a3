"""Chapters: read from lines of text, and made fit for Google's key moments."""

import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from pipelines.model.video import MAX_TITLE, Chapter
from pipelines.values.plain_text import tidy

MOST_CHAPTERS = 200
_TIME = r"(?:(\d{1,2}):)?(\d{1,3}):([0-5]\d)"
_TRIMMINGS = " \t-\u2013\u2014:|·•*[]()"
_LINE = re.compile(
    rf"[\W_]*(?:\d+[.)]\s+)?\W*{_TIME}(?:\W{{1,4}}[\d:]{{4,8}})?(?![\d:]|\s?[ap]\.?m\b)(?P<after>.*)",
    re.IGNORECASE,
)
_TIME_LAST = re.compile(rf"(?P<before>.*?)[\s(\[]{_TIME}\W*")
# YouTube's own test for a list of chapters, which keeps out timetables and transcripts.
_FEWEST, _SHORTEST, _LATEST_START = 3, 10, 5
# Google shows no key moments in a shorter video.
_SHORTEST_VIDEO = 30


def chapter_in(line: str) -> Chapter | None:
    """Read a line such as `1:20 Rigging` or `Rigging (1:20)`."""
    if len(line) > 2 * MAX_TITLE:
        return None
    if found := _LINE.fullmatch(line.strip()):
        *parts, label = found.groups()
    elif found := _TIME_LAST.fullmatch(line.strip()):
        label, *parts = found.groups()
    else:
        return None
    hours, minutes, seconds = (int(part or 0) for part in parts)
    label = label.rstrip(" \t-\u2013\u2014:|(").lstrip(_TRIMMINGS)
    title = tidy(label, MAX_TITLE) if any(map(str.isalpha, label)) else None
    return Chapter(3600 * hours + 60 * minutes + seconds, title) if title else None


def chapters_in(lines: Iterable[str]) -> list[Chapter]:
    """Give the chapters among some lines, if their times are those of a video's chapters."""
    found = list(filter(None, map(chapter_in, lines)))
    if not _FEWEST <= len(found) <= MOST_CHAPTERS or found[0].start > _LATEST_START:
        return []
    is_paced = all(b.start - a.start >= _SHORTEST for a, b in pairwise(found))
    is_speech = sum(each.title.endswith((".", ",")) for each in found) > len(found) / 2
    return found if is_paced and not is_speech else []


def settled(chapters: Iterable[Chapter], duration: int | None) -> tuple[Chapter, ...]:
    """Put them in order, one to a start, each ending where the next begins."""
    by_start = {each.start: each for each in reversed(list(chapters))}
    ordered = [by_start[start] for start in sorted(by_start)][:MOST_CHAPTERS]
    # A list that runs past the video's end is about something else.
    if duration and ordered and ordered[-1].start > duration:
        return ()
    ordered = [each for each in ordered if each.start != duration]
    ends = [*(each.start for each in ordered[1:]), duration]
    return tuple(replace(x, end=x.end or end) for x, end in zip(ordered, ends, strict=False))


def with_urls(chapters: Iterable[Chapter], page_url: str, parameter: str) -> tuple[Chapter, ...]:
    """Give each the URL that starts the page's video there."""
    joint = "&" if "?" in page_url else "?"
    return tuple(replace(x, url=f"{page_url}{joint}{parameter}={x.start}") for x in chapters)


def key_moments(chapters: Iterable[Chapter], duration: int | None) -> list[Chapter]:
    """Give those that Google can link to."""
    is_long_enough = duration is None or duration >= _SHORTEST_VIDEO
    return [each for each in chapters if each.url and is_long_enough]


def clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"
