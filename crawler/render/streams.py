"""What a page's players asked for, which is all that tells what a `blob:` plays."""

import re

from crawler.render.blocking import is_media, path_of
from pipelines.model.fetch import FetchResult
from pipelines.model.tasks import GONE
from pipelines.urls import absolute

_MANIFEST_PATH = re.compile(r"\.(?:m3u8|mpd)$|\.isml?/manifest", re.IGNORECASE)
_WHOLE_FILE_PATH = re.compile(r"\.(?:mp4|m4v|webm|mov|ogv)$", re.IGNORECASE)
_MANIFEST_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#EXTM3U|(?:<[?!][^>]*>\s*)*<MPD\b)")
_PLAYLIST_ENTRY = re.compile(r'^([^#\s]\S*)|\bURI="([^"]+)"', re.MULTILINE)


class Streams:
    def __init__(self) -> None:
        # In the order of asking, each with whether it is a manifest.
        self._asked: dict[str, bool] = {}
        # What the playlists name.
        self._variants: set[str] = set()
        self._segments: set[str] = set()

    def note_request(self, url: str) -> None:
        self._asked.setdefault(url, bool(_MANIFEST_PATH.search(path_of(url))))

    def note_reply(self, url: str, reply: FetchResult) -> None:
        """`url` is the one that the player asked for, before any redirect."""
        if reply.status in GONE:
            self._asked[url] = False
        elif _MANIFEST_START.match(reply.body):
            self._asked[url] = True
            self._note_entries(reply.body.decode("utf-8-sig", "replace"), reply.url)

    def is_media(self, url: str) -> bool:
        return is_media(url) or _is_among(url, self._segments)

    def sources(self) -> list[str]:
        """The master manifests or, with none, the files that a script fetched whole."""
        masters = [
            url
            for url, is_manifest in self._asked.items()
            if is_manifest and not _is_among(url, self._variants)
        ]
        return masters or [url for url in self._asked if _WHOLE_FILE_PATH.search(path_of(url))]

    def _note_entries(self, playlist: str, base: str) -> None:
        if "#EXTM3U" not in playlist:
            return
        entries = self._segments if "#EXTINF" in playlist else self._variants
        for line, attribute in _PLAYLIST_ENTRY.findall(playlist):
            if url := absolute(line or attribute, base):
                entries.add(url)


def _is_among(url: str, entries: set[str]) -> bool:
    return url in entries or url.partition("?")[0] in entries
