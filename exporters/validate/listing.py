"""Check the list of URLs in one file: its length, its scope and any repeats."""

from exporters.formats import MAX_URLS
from exporters.validate.where import Where
from exporters.xmlio.xml_reading import Element
from pipelines.model.fault import Fault
from pipelines.urls import absolute, origin_of


class UrlListCheck:
    def __init__(self, where: Where, site: str | None) -> None:
        # The root element's name, and whether the file could be read to its end.
        self.root = ""
        self.whole = False
        # The files that an index names, each with its line.
        self.children: list[tuple[str, int]] = []
        self.urls = 0
        self.videos = 0
        self._where = where
        self._seen: set[int] = set()
        # A file on disk has no URL of its own, so the first that it lists stands for its site.
        own_url = site or absolute(where.file)
        self._origin = own_url and origin_of(own_url)
        self._folder = own_url and absolute("./", own_url)

    @property
    def is_index(self) -> bool:
        return self.root == "sitemapindex"

    def add(self, url: str, at: Element | int, videos: int = 0, *, unique: bool = True) -> bool:
        """Count an entry, and say whether its URL is a new one."""
        self.urls += 1
        self.videos += videos
        if self.urls == MAX_URLS + 1:
            self._where.report(Fault("too-many-urls", f"{MAX_URLS:,}"), at)
        if not url:
            return False
        if hash(url) in self._seen:
            if unique:
                self._where.report(Fault("duplicate-url", url), at)
            return False
        if self.urls <= MAX_URLS:
            self._seen.add(hash(url))
        beside_index = self.is_index and url.startswith(self._where.file.rpartition("/")[0] + "/")
        if not (beside_index or (self._folder and url.startswith(self._folder))):
            self._check_scope(absolute(url), at)
        return True

    def _check_scope(self, url: str | None, at: Element | int) -> None:
        if url is None:
            return
        origin = origin_of(url)
        if self._origin is None or self._folder is None:
            self._origin, self._folder = origin, f"{origin}/"
        if origin != self._origin:
            self._where.report_once(Fault("other-site", origin, f"expected {self._origin}"), at)
        elif not url.startswith(self._folder):
            self._where.report_once(Fault("outside-folder", self._folder, f"one is {url}"), at)
