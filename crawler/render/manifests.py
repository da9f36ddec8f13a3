"""Work out what a `blob:` player plays, from the manifests and files that it requested."""

import re

from crawler.media.playlists import is_playlist, parse_playlist
from crawler.render.blocking import is_media
from pipelines.model.answers import FetchResult
from pipelines.model.tasks import GONE
from pipelines.urls import path_of, without_query
from pipelines.urls.file_types import BROWSER_FILES, MANIFESTS, extension_of

_SMOOTH_STREAMING = re.compile(r"\.isml?/manifest", re.IGNORECASE)
_DASH_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<MPD\b")


class Streams:
    def __init__(self) -> None:
        # The requested URLs in order, each with whether it is a manifest.
        self._asked: dict[str, bool] = {}
        # The URLs that the playlists name.
        self._playlists: set[str] = set()
        self._media: set[str] = set()

    def note_request(self, url: str) -> None:
        is_manifest = extension_of(url) in MANIFESTS or _SMOOTH_STREAMING.search(path_of(url))
        self._asked.setdefault(url, bool(is_manifest))

    def note_reply(self, url: str, reply: FetchResult) -> None:
        """`url` is the one that the player asked for, before any redirect."""
        if reply.status in GONE:
            self._asked[url] = False
        elif is_playlist(reply.body):
            self._asked[url] = True
            playlist = parse_playlist(reply.body, reply.url)
            self._playlists |= playlist.playlist_urls
            self._media |= playlist.media_urls
        elif _DASH_START.match(reply.body):
            self._asked[url] = True

    def is_media(self, url: str) -> bool:
        return is_media(url) or _is_among(url, self._media)

    def sources(self) -> list[str]:
        """Return the master manifests or, with none, the files that a script fetched whole."""
        masters = [
            url
            for url, is_manifest in self._asked.items()
            if is_manifest and not _is_among(url, self._playlists)
        ]
        return masters or [url for url in self._asked if extension_of(url) in BROWSER_FILES]


def _is_among(url: str, entries: set[str]) -> bool:
    return url in entries or without_query(url) in entries
