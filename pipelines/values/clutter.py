"""Tell text that says nothing about a video: credits, chapter lists and a player's own words."""

import re

# An excerpt often opens with what embedded the video: a URL, a shortcode or the player's fallback.
_OPENING = re.compile(
    r"^(?:(?:https?://[^\s\[]+|\[/?(?:[a-z_]+|[A-Z]+_\w+)(?: [^\]]*)?\]"
    r"|(?i:[^.!]{0,30}\b(?:browser|navigateur|navegador)\b[^.!]{0,15}"
    r"\b(?:does ?n[o'\u2019]t|cannot|unterstützt|ne (?:prend|supporte)|no (?:soporta|admite))\b"
    r"[^.!]{0,60}(?:vid[eé]o|html5)[^.!]{0,120}[.!]"
    r"|to view this video please enable javascript.{0,80}html5 video\W*"
    r"|\d+ min(?:ute)?s? read\W*"
    r"|(?:reading time|lesezeit|temps de lecture|tiempo de lectura)\W{1,6}\d+ min\w*\W*)"
    r"|By (?:[A-Z][\w.'-]* ){1,3}[|·•] (?:\w+ \d\d?,|\d\d? \w+) \d{4}\W*)\s*)+"
)
# A generator that only strips tags leaves the code of a player's script.
_CODE = re.compile(r"(?:(?:var|let|const) \w+ ?=|new [A-Z][\w.]+\(|[a-z$][\w.]*\((?:[\"'{]|$))")
_LAST_URL = re.compile(r"\s+https?://\S+$")
_TIME = re.compile(r"(?<![\d:])\d{1,2}(?::\d\d){1,2}(?![\w:])")
_FIRST_CHAPTER = re.compile(r"(?i:chapters|timestamps)?\W*00?:\d\d|[^.:]{1,40}[(\[]0?0:00[)\]]")
_FEWEST_NAMES = 4
_LONGEST_NAME = 4


def without_clutter(text: str) -> str:
    """Give what is left of a description, which is nothing if it is a list or code."""
    text = _LAST_URL.sub("", _OPENING.sub("", text))
    return "" if _CODE.match(text) or is_list_of_times_or_names(text) else text


def is_list_of_times_or_names(text: str) -> bool:
    # Chapters start in the first minutes, whereas a timetable starts at some hour of the day.
    if _FIRST_CHAPTER.match(text) and len(_TIME.findall(text)) > 1:
        return True
    if text.count(",") < _FEWEST_NAMES - 1:
        return False
    # A few words may label a list, but more make a sentence of it.
    if len(text.partition(",")[0].split()) > _LONGEST_NAME + 2:
        return False
    parts = [words for part in text.split(",") if (words := part.split())]
    names = sum(
        1 < len(x) <= _LONGEST_NAME and x[0][0].isupper() and x[-1][0].isupper() for x in parts
    )
    return names >= max(_FEWEST_NAMES, 0.8 * len(parts))
