"""Moving URLs from one address of a site to another, wherever in a text they stand."""

import re
from typing import TypeVar
from urllib.parse import quote

import msgspec

from pipelines.urls import host_of

T = TypeVar("T")

_END_OF_NAME = r"(?![\w-]|\.\w|:\d)"


class Rewriter:
    """Both addresses end in a slash, and may have a path."""

    def __init__(self, old: str, new: str) -> None:
        old_site, new_site = old.partition("://")[2][:-1], new[:-1]
        self._replacements = {
            "url": new_site,
            "quoted": quote(new_site, safe=""),
            "host": host_of(new),
        }
        quoted = re.escape(quote(old_site, safe=""))
        forms = [
            rf"(?P<url>(?:https?:)?//{re.escape(old_site)})",
            rf"(?P<quoted>https?(?::|%3A)(?://|%2F%2F){quoted})",
        ]
        # A name such as "staging" may be an ordinary word.
        if re.search(r"[.:]", host_of(old)):
            forms.append(rf"(?P<host>(?<![\w.-]){re.escape(host_of(old))})")
        self._pattern = re.compile(f"(?:{'|'.join(forms)}){_END_OF_NAME}", re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._replacements[str(found.lastgroup)], text)

    def record(self, record: T, shape: type[T]) -> T:
        return msgspec.json.decode(self.text(msgspec.json.encode(record).decode()), type=shape)
