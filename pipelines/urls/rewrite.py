"""Rewrite a site's URLs from one base URL to another, wherever in a text they stand."""

import re
from typing import TypeVar
from urllib.parse import quote

import msgspec
from ada_url import idna_to_unicode

from pipelines.urls import host_of, origin_of

T = TypeVar("T")

# An escape before a name, JSON's or a URL's, ends in a letter or digit that is no part of it.
_START_OF_NAME = r"(?:(?<![\w.-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=%25[0-9A-F]{2}))"
_END_OF_NAME = r"(?![\w-]|\.\w|:\d)"
_COLON = "(?::|%3A|%253A)"


class Rewriter:
    """Both base URLs end in a slash, and may have a path."""

    def __init__(self, old: str, new: str) -> None:
        self._replacements = {
            "url": new[:-1],
            "quoted": quote(new[:-1], safe=""),
            "host": host_of(new),
        }
        host = _spellings_of(host_of(old))
        path = old.removeprefix(origin_of(old))[:-1]
        forms = [
            rf"(?P<url>(?:https?:)?//{host}{re.escape(path)})",
            rf"(?P<quoted>https?(?::|%3A)(?://|%2F%2F){host}{re.escape(quote(path, safe=''))})",
        ]
        # A name such as "staging" may be an ordinary word.
        if re.search(r"[.:]", host_of(old)):
            forms.append(rf"(?P<host>(?={host}){_START_OF_NAME}{host})")
        self._pattern = re.compile(f"(?:{'|'.join(forms)}){_END_OF_NAME}", re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._replacements[str(found.lastgroup)], text)

    def record(self, record: T, shape: type[T]) -> T:
        return msgspec.json.decode(self.text(msgspec.json.encode(record).decode()), type=shape)


def _spellings_of(host: str) -> str:
    """Build a pattern for the host: quoted or not, in its own letters, or with a default port."""
    name, port = re.findall(r"(.+?)(?::(\d+))?$", host)[0]
    spellings = dict.fromkeys((name, quote(name, safe=""), idna_to_unicode(name)))
    names = "|".join(map(re.escape, spellings))
    return f"(?:{names}){_COLON}{port}" if port else f"(?:{names})(?:{_COLON}(?:80|443))?"
