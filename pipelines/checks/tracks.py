"""Read a player's WebVTT tracks: its chapters, and its captions as a transcript."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.tasks import GONE
from pipelines.model.video import MAX_TITLE, Chapter, Video
from pipelines.values.chapters import MOST_CHAPTERS
from pipelines.values.plain_text import tidy

if TYPE_CHECKING:
    from webvtt import Caption

MAX_TRACK_BYTES = 2**20
# A paragraph of the transcript ends at a pause this long, or at a sentence's end past this length.
_PAUSE = 2
_PARAGRAPH = 400


def read_chapters(url: str, response: FetchResult) -> Check:
    if (cues := _cues(response)) is None:
        return _unread(response)
    chapters: list[Chapter] = []
    for cue in cues:
        start, title = int(cue.start_in_seconds), tidy(cue.text, MAX_TITLE)
        # Of nested cues, only the outermost count.
        is_nested = chapters and start < cue.end_in_seconds <= (chapters[-1].end or 0)
        if title and not is_nested:
            chapters.append(Chapter(start, title, int(cue.end_in_seconds) or None))
    return Check(State.OK, values=Video(chapters=tuple(chapters[:MOST_CHAPTERS])))


def read_captions(url: str, response: FetchResult) -> Check:
    cues = _cues(response)
    return _unread(response) if cues is None else Check(State.OK, text="\n".join(_paragraphs(cues)))


def _cues(response: FetchResult) -> "list[Caption] | None":
    import webvtt

    if response.status not in (200, 206):
        return None
    try:
        return webvtt.from_string(response.body.decode("utf-8-sig", "replace")).captions
    except webvtt.WebVTTError:
        return None


def _unread(response: FetchResult) -> Check:
    """Only a failure that may pass leaves what was read earlier in place."""
    return Check(State.BROKEN if response.status in (200, 206, *GONE) else State.UNKNOWN)


def _paragraphs(cues: "list[Caption]") -> Iterator[str]:
    text, last_line, last_end, voice = "", "", 0.0, None
    for cue in cues:
        is_new_voice = cue.voice not in (None, voice)
        is_pause = cue.start_in_seconds - last_end >= _PAUSE or len(text) > _PARAGRAPH
        is_full = (is_pause and text.endswith((".", "!", "?", "。"))) or len(text) > 3 * _PARAGRAPH
        if text and (is_new_voice or is_full):
            yield text
            text = ""
        if is_new_voice:
            voice, text = cue.voice, f"{cue.voice}:"
        # Captions that roll up repeat their last line.
        for line in filter(None, (tidy(each, _PARAGRAPH) for each in cue.text.splitlines())):
            text, last_line = text if line == last_line else f"{text} {line}".lstrip(), line
        last_end = cue.end_in_seconds
    if text:
        yield text
