"""Check that a site serves the sitemap that was published for it, and read what that lists."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import IO
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from exporters.publish.folders import Folder
from exporters.publish.staging import hash_of
from exporters.read.any_sitemap import SitemapError, read_sitemap
from exporters.xmlio.xml_reading import chunks_of, open_unzipped
from pipelines.errors import RefusedError, RunError
from pipelines.model.video import Entry
from pipelines.urls import absolute
from pipelines.urls.signatures import is_signed, stable_url


class NotDeployed(RefusedError):
    def __init__(self, url: str, difference: str) -> None:
        super().__init__(
            f"The live sitemap is not the published one: {url} {difference}. Nothing was sent.\n"
            "Deploy the output folder, wait for any cache to expire, and run again."
        )


def deployed_pages(
    sitemap_url: str,
    hashes: Mapping[str, str],
    folder: Folder,
    open_url: Callable[[str], IO[bytes]],
) -> dict[str, str]:
    """Give the digest of each listed page's entry. Raises `NotDeployed` unless all are live.

    `hashes` has the sitemap and its parts by their names in `folder`. `open_url` raises
    `FileNotFoundError` or `ConnectionError`, with the cause as its message.
    """
    folder_url = absolute(".", sitemap_url)
    urls = {f"{folder_url}{quote(name)}": name for name in hashes}
    pages: dict[str, str] = {}
    for url in sorted(urls, key=lambda url: url != sitemap_url):
        name, live = urls[url], _download(url, open_url)
        try:
            is_same = hash_of(chunks_of(open_unzipped(io.BytesIO(live)))) == hashes[name]
            if not (is_same or (folder.has(name, hashes[name]) and _says_same(live, folder, name))):
                raise NotDeployed(url, "has other content")
            pages.update(_page_digests(live))
        except SitemapError as error:
            raise NotDeployed(url, f"cannot be read ({error})") from error
    return pages


def _download(url: str, open_url: Callable[[str], IO[bytes]]) -> bytes:
    try:
        return open_url(url).read()
    except FileNotFoundError as error:
        raise NotDeployed(url, f"is not there ({error})") from error
    except ConnectionError as error:
        raise RunError(
            f"Cannot fetch the live sitemap {url}: met {error}. Nothing was sent.\n"
            "Check that it is deployed, and open to anyone: a search engine has no credentials."
        ) from error


def _says_same(live: bytes, folder: Folder, name: str) -> bool:
    """Compare the entries, since a deploy may minify a file or change its line ends."""
    with folder.open(name) as published:
        pairs = zip_longest(read_sitemap(io.BytesIO(live)), read_sitemap(published))
        return all(theirs == ours for theirs, ours in pairs)


def _page_digests(file: bytes) -> Iterator[tuple[str, str]]:
    for record in read_sitemap(io.BytesIO(file)):
        if isinstance(record, Entry) and record.videos and (url := absolute(record.loc)):
            yield url, _digest(record)


def _digest(entry: Entry) -> str:
    """Leave out what changes while the page stays the same: signatures and view counts."""
    videos = [
        replace(
            video,
            thumbnail_loc=_unsigned(video.thumbnail_loc),
            content_loc=_unsigned(video.content_loc),
            player_loc=_unsigned(video.player_loc),
            view_count=None,
        )
        for video in entry.videos
    ]
    return hashlib.sha256(msgspec.json.encode([entry.lastmod, videos])).hexdigest()[:16]


def _unsigned(url: str | None) -> str | None:
    return stable_url(url) if url and is_signed(url) else url
