"""Compare short texts by their words, and take titles apart."""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r"(\s+(?:[|\u2013\u2014·•»«\u203a/~>-]|::|//|--)\s+|\s*[|\uff5c]\s*|:\s+)")


# Selection compares each title several times in a row.
@lru_cache(maxsize=256)
def phrase(text: str | None) -> str:
    """The text's words in lower case, so that punctuation and case make no difference."""
    return " ".join(_WORD.findall(text.casefold())) if text else ""


def title_parts(title: str) -> list[str]:
    """The parts of a title such as `Knots | Lessons | Sail Co`."""
    return _SEPARATOR.split(title)[::2]


def join_parts(title: str, start: int, end: int) -> str:
    """Those parts of a title from `start` up to `end`, with the separators between them."""
    return "".join(_SEPARATOR.split(title)[2 * start : 2 * end - 1])
