"""Tell by its words whether a line of text could be a title or a description."""

import re
from itertools import islice

from crawler.extract.document.surroundings import nearby
from crawler.extract.document.tree import Element
from crawler.extract.hints import text as hints
from pipelines.model.sighting import Sighting
from pipelines.model.video import MAX_TITLE
from pipelines.values.clutter import is_list_of_times_or_names

_VIDEO_BY = re.compile(r"\W*(?i:v[ií]d[eé]o|film|видео)\s*:(.*)")
# The line that Vimeo's embed code puts under the player.
_HOST_SIGNATURE = re.compile(r"(.{1,200}) from .{1,100} on Vimeo\.?")
_LOCATION = re.compile(r"https?://\S+|\S+\.(?i:mp4|webm|mov|m4v|jpe?g|png|webp|gif)")
_SENTENCE_END = re.compile(r"[.!?…।][\"'”»\u2019)\]]*(?:\s|$)|[。\uff01\uff1f]")
_DAY_AND_YEAR = re.compile(r"\b\d\d?\D.{0,20}\b(?:19|20)\d\d\b|\b(?:19|20)\d\d\D\d")
_DATE_LINE = re.compile(
    r"(?:\w+:\s*)?(?:\w+,? )?(?:\d\d?\w{0,2}\.? (?:de )?\w+\.?,?(?: de)?|\w+\.? \d\d?\w{0,2},?)"
    r" \d{4}\W*"
)
# In bytes, since scripts with wider characters say more with each.
_SHORTEST_SENTENCE = 16
_LONG_LINE = 90
_DATELINE_WORDS = 14
_LONGEST_NOTICE = 300

_LABELS = (
    *("data-video-title", "videotitle", "video-title", "media-title", "metadata-video-title"),
    *("data-title", "title", "playlabel", "data-alt", "aria-label", "data-caption"),
)


def as_title(text: str) -> str | None:
    """The text without an instruction before it or a colon after it, if it names something."""
    text = text.strip()[: 10 * MAX_TITLE]
    if ":" in text and (instruction := hints.INSTRUCTION.search(text[:40].lower())):
        text = text[instruction.end() :]
    if signature := _HOST_SIGNATURE.fullmatch(text):
        text = signature[1]
    is_generic = len(text) <= MAX_TITLE and hints.GENERIC.search(text.lower())
    return None if is_generic or _LOCATION.fullmatch(text) else text.rstrip(": ")


def is_host_signature(text: str) -> bool:
    return _HOST_SIGNATURE.fullmatch(text) is not None


def is_label(text: str) -> bool:
    """Whether a line that is no heading reads like a name, and not like a sentence or a date."""
    if len(text) > MAX_TITLE or text.endswith((".", "。", ",", "…")):
        return False
    return not is_date(text)


def is_date(text: str) -> bool:
    return len(text) <= MAX_TITLE and _DATE_LINE.fullmatch(text) is not None


def is_long_label(text: str) -> bool:
    """Whether a line that is set off in bold or by a colon is short enough to be cut to a title."""
    return len(text) <= (MAX_TITLE // 2 if text.endswith(".") else 2 * MAX_TITLE)


def is_aside(text: str) -> bool:
    """Whether a line is a credit, a notice or code, and so says nothing about the video."""
    if len(text) > MAX_TITLE and is_list_of_times_or_names(text):
        return True
    if len(text) > _LONGEST_NOTICE:
        return False
    is_notice = hints.NOTICE.search(text.lower())
    return bool(is_credit(text) or is_notice or _LOCATION.fullmatch(text) or "{" in text)


def is_credit(text: str) -> bool:
    return len(text) <= MAX_TITLE and bool(
        hints.CREDIT.search(text.lower()) or _names_a_maker(text)
    )


def is_prose(text: str) -> bool:
    """Whether a line is running text."""
    if len(text) >= _LONG_LINE:
        return True
    is_long_enough = len(text.encode(errors="replace")) >= _SHORTEST_SENTENCE
    return is_long_enough and _SENTENCE_END.search(text) is not None


def is_dateline(text: str) -> bool:
    """Whether a line is a few words around a date, as a byline is."""
    is_fragment = text.count(" ") < _DATELINE_WORDS and not text.endswith((".", "!", "?"))
    return is_fragment and _DAY_AND_YEAR.search(text) is not None


def _names_a_maker(text: str) -> bool:
    """`Video: Ann Lee` gives credit, whereas `Video: Fitting a drawer` gives a title."""
    found = _VIDEO_BY.fullmatch(text)
    words = [word for word in found[1].split() if word not in ("and", "of", "for")] if found else []
    return bool(words) and not any(word[0].islower() for word in words)


def describe(element: Element, sighting: Sighting) -> None:
    labels = (as_title(label) for name in _LABELS if (label := element.get(name)))
    if label := next(filter(None, labels), None):
        sighting.raw.setdefault("name", label)
    figure = next((one for one in nearby(element, 2) if one.tag == "figure"), None)
    for time in () if figure is None else islice(figure.iter("time"), 3):
        if (length := time.get("datetime", "")).startswith("PT"):
            sighting.raw.setdefault("duration", length[:40])
