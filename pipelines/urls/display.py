"""Spell URLs for people to read."""

import re
from urllib.parse import unquote

from ada_url import idna_to_unicode

_ENCODED_LABEL = re.compile(r"(?<=[/.])xn--[a-z0-9-]+(?=\.|[:/]|$)")
_ENCODED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)


def readable(text: str) -> str:
    """Write the non-ASCII letters of a URL or URL pattern as letters."""
    return _ENCODED_LETTERS.sub(_letters, _ENCODED_LABEL.sub(lambda m: idna_to_unicode(m[0]), text))


def _letters(encoded: re.Match[str]) -> str:
    letters = unquote(encoded[0])
    # Invisible characters could make one URL pass for another.
    return letters if letters.isprintable() and "\ufffd" not in letters else encoded[0]
