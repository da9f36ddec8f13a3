"""Compressed copies of a merged file, which a web server may send in its place."""

import gzip
import logging
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import brotli

from exporters.publish.folders import Folder
from exporters.publish.merge.document import OWN_PAGE, Document
from exporters.publish.staging import File, PartNames
from exporters.xmlio.reading import SitemapError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

logger = logging.getLogger(__name__)


class _Codec(NamedTuple):
    unpack: Callable[[bytes], bytes]
    # None where `File` writes the content itself.
    pack: Callable[[bytes], bytes] | None = None


_CODECS = {
    "": _Codec(bytes),
    ".gz": _Codec(gzip.decompress),
    # The highest quality would take minutes for a large file.
    ".br": _Codec(brotli.decompress, lambda data: brotli.compress(data, quality=6)),
    ".zst": _Codec(zstd.decompress, zstd.compress),
}
_DAMAGE = (SitemapError, EOFError, gzip.BadGzipFile, zlib.error, brotli.error, zstd.ZstdError)


def twins_of(file: File, folder: Folder, parts: PartNames, taken: set[str]) -> Iterator[File]:
    """Give each copy beside `file`, other than the `taken` names, with the file's new content."""
    for suffix, codec in _CODECS.items():
        name = file.name.removesuffix(".gz") + suffix
        if name in taken or not folder.exists(name):
            continue
        content = b"".join(file.content())
        with folder.open(name) as stream:
            stored = stream.read()
        try:
            is_twin = _their_urls(codec.unpack(stored), parts) == _their_urls(content, parts)
        except _DAMAGE:
            is_twin = False
        if not is_twin:
            logger.warning(
                "%s is not a copy of %s, so it is left without the videos.",
                folder.path_of(name),
                file.name,
            )
        elif codec.pack:
            yield File(name, [codec.pack(content)].copy)
        else:
            yield File(name, file.content, gzip=suffix == ".gz")


def _their_urls(data: bytes, parts: PartNames) -> list[str]:
    """List the pages or files that the other tool put in a sitemap."""
    return [
        item.loc
        for item in Document(data).items
        if item.comment != OWN_PAGE and not parts.pattern.fullmatch(PurePosixPath(item.loc).name)
    ]
