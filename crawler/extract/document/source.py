"""The page that is being read, and what its readers share."""

import re
from functools import cached_property

from crawler.extract.document.markers import markers_for
from crawler.extract.document.tree import MAX_DATA, MAX_EXAMINED, Element, LimitError, Tags
from pipelines.model.fault import Fault
from pipelines.model.sighting import Sighting
from pipelines.model.video import PLAYABLE, VideoUrl
from pipelines.urls import absolute, bare_host
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers

_AMPERSAND = re.compile(r"&(?:amp;|#0?38;)+")
_MAX_URL = 4096


class Source:
    def __init__(self, html: str, root: Element, url: str, providers: Providers) -> None:
        self.html = html
        self.root = root
        self.url = url
        self.tags = Tags(root)
        bases = (href for one in self.tags["base"] if (href := one.get("href")) is not None)
        self.base = absolute(next(bases, ""), url) or url
        self.providers = providers
        self.markers = markers_for(providers)
        self.faults: list[Fault] = []
        # The players that the page's structured data and social tags name, by key.
        self.declared_players: set[str] = set()
        self._located: dict[str, VideoUrl] = {}
        # Each sighting so far, with the element that it was read from.
        self.placed: list[tuple[Element, Sighting]] = []
        # The other pages of the site that it shows in iframes.
        self.framed_pages: list[str] = []
        self.has_read_flight = False
        self._searched: dict[str, dict[str, str]] = {}
        self._data_read = 0
        self._examined = 0

    def resolve(self, written: str) -> str:
        """An absolute URL, or else what was written. Templates often escape `&` twice."""
        written = written.strip()[:_MAX_URL].replace("\\/", "/")
        if "&" in written:
            written = _AMPERSAND.sub("&", written)
        host, slash, _ = written.partition("/")
        if host.startswith("www.") or (slash and self.providers.knows(host)):
            written = f"https://{written}"
        return (written and absolute(written, self.base)) or written

    def locate(self, written: str) -> VideoUrl:
        """Say what a URL in the page is."""
        if written not in self._located:
            url = self.resolve(written)
            self._located[written] = locate(url, self.providers, url and self.url)
        return self._located[written]

    def first_url(self, written: str) -> str:
        """Cut off the words that a plug-in took along when it copied a URL out of a post."""
        url, *more = written.split(maxsplit=1) or [""]
        if not more or self.locate(url).kind not in PLAYABLE:
            return written
        is_whole = "\n" not in written.strip() and self.locate(written).kind in PLAYABLE
        return written if is_whole else url

    def is_on_site(self, url: str) -> bool:
        return bare_host(url) == bare_host(self.url)

    def search(self, pattern: str) -> dict[str, str]:
        """The named groups of a pattern's first match anywhere in the page."""
        if pattern not in self._searched:
            found = re.search(pattern, self.html)
            self._searched[pattern] = found.groupdict("") if found else {}
        return self._searched[pattern]

    def count_element(self, number: int = 1) -> None:
        self._examined += number
        if self._examined > MAX_EXAMINED:
            raise LimitError("possible players", MAX_EXAMINED)

    def count_data(self, text: str) -> None:
        self._data_read += len(text)
        if self._data_read > MAX_DATA:
            raise LimitError("characters of script data", MAX_DATA)

    @cached_property
    def meta_tags(self) -> list[tuple[str, str]]:
        """Each name or property in lower case, with its content."""
        return [
            (name, content)
            for tag in self.tags["meta"]
            if (content := (tag.get("content") or tag.get("value") or "").strip())
            for name in {(tag.get(key) or "").strip().lower() for key in ("property", "name")}
            if name
        ]

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content for each name."""
        return dict(reversed(self.meta_tags))
