"""Find the videos that a page plays only after a password or a payment."""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import nearby
from crawler.extract.document.tree import Element, attributes_of, names_of, text_of
from crawler.extract.hints import text as hints
from pipelines.model.fault import Reason
from pipelines.model.sighting import STRUCTURED_DATA, Hidden, Sighting
from pipelines.values.shapes import first

_LOCK_IN_CODE = re.compile(
    r"""(?:password|passcode)["']?\s*(?::\s*["'][^"']|[=!]==?)|[=!]==?\s*\w*password"""
    r"""|prompt\(\s*["'][^"']{0,80}pass""",
    re.IGNORECASE,
)
_OPEN_CALL_TO_LOCK = re.compile(r"(?:password|passcode|paywall|unlock)\w*\([^()]*$", re.IGNORECASE)
_OFF = frozenset({"", "false", "0", "no", "none", "null"})
_INVISIBLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_LEVELS = 4
_CODE_REACH = 400
_MAX_CODE = 100_000
_MAX_BUTTONS = 3
_MAX_INPUTS = 20


def mark_locked(source: Source) -> None:
    """Mark their sightings. What structured data declares is meant to be published."""
    # Few pages have a password field, and looking for one near each player is slow.
    has_field = cache(lambda: any(x.get("type") == "password" for x in source.root.iter("input")))
    for element, sighting in source.placed:
        if not sighting.ignored and sighting.syntax not in STRUCTURED_DATA:
            code = (
                element.text or ""
                if element.tag == "script"
                else " ".join(attributes_of(element).values())
            )
            if _is_locked_in_code(code, sighting) or _is_locked(element, sighting, has_field):
                sighting.ignored = Reason.LOCKED


def _is_locked(element: Element, sighting: Sighting, has_field: Callable[[], bool]) -> bool:
    if element.tag == "script":
        return False
    boxes = nearby(element, _LEVELS)
    hidden = next((at for at, box in enumerate(boxes) if _is_invisible(box)), None)
    if hidden is None and sighting.hidden in (None, Hidden.LAZY, Hidden.CONSENT):
        # Every visitor can play it. It may be the trailer of a locked film.
        return False
    if hidden is None and "trailer" in sighting.via:
        return False
    is_file = "contentUrl" in sighting.raw
    if hidden is not None:
        own, around = boxes[: hidden + 1], boxes[hidden].getparent()
    else:
        # A hosted video beside a lock is more likely the trailer than the film.
        own = boxes[: 2 if is_file else 1]
        around = own[-1]
    if any(map(_says_locked, own)) or (is_file and _offers_to_unlock(element)):
        return True
    return around is not None and has_field() and _asks_for_password(around)


def _offers_to_unlock(element: Element) -> bool:
    buttons = islice(element.iter("button", "a"), _MAX_BUTTONS)
    return any(hints.UNLOCK.search(text_of(button)[:100].lower()) for button in buttons)


def _says_locked(box: Element) -> bool:
    attributes = attributes_of(box)
    if hints.LOCK_CLASS.search(names_of(box)):
        return True
    return any(
        hints.LOCK_ATTRIBUTE.search(name) and value.lower() not in _OFF
        for name, value in attributes.items()
    )


def _is_invisible(box: Element) -> bool:
    if box.tag == "template" or box.get("hidden") is not None:
        return True
    return bool(_INVISIBLE.search(box.get("style", "")) or hints.INVISIBLE.search(names_of(box)))


def _asks_for_password(box: Element) -> bool:
    """A site's login form, which may be anywhere, asks for a name as well."""
    types = {one.get("type", "text").lower() for one in islice(box.iter("input"), _MAX_INPUTS)}
    return "password" in types and not types & {"text", "email"}


def _is_locked_in_code(code: str, sighting: Sighting) -> bool:
    """Whether code checks a password before the video, keeps one with it, or hands it to a lock."""
    url = first([sighting.raw.get("contentUrl"), sighting.raw.get("embedUrl")])
    if len(code) > _MAX_CODE:
        return False
    at = code.find(str(url).rpartition("/")[2]) if url else -1
    if at < 0:
        return False
    # The text from the end of the object or block before this one, to the end of this one.
    start = max(code.rfind("}", 0, at), at - _CODE_REACH, 0)
    end = code.find("}", at, at + _CODE_REACH)
    is_argument = _OPEN_CALL_TO_LOCK.search(code, start, at)
    return bool(is_argument or _LOCK_IN_CODE.search(code, start, at if end < 0 else end))
