"""Compressed copies of a merged file, which a web server may send in its place."""

import logging
from collections.abc import Iterator
from pathlib import PurePosixPath

from exporters.publish.compression import CODECS, DAMAGE, Codec
from exporters.publish.folders import Folder
from exporters.publish.merge.document import OWN_PAGE, EditableSitemap
from exporters.publish.staging import File, PartNames
from exporters.xmlio.reading import SitemapError

logger = logging.getLogger(__name__)

# The merged file may itself be the gzipped one.
_CODECS = {"": Codec(bytes, bytes), **CODECS}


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
        except (SitemapError, *DAMAGE):
            is_twin = False
        if not is_twin:
            logger.warning(
                "%s is not a copy of %s, so it is left without the videos.",
                folder.path_of(name),
                file.name,
            )
        elif suffix == ".gz":
            yield File(name, file.content, gzip=True)
        else:
            yield File(name, [codec.pack(content)].copy)


def _their_urls(data: bytes, parts: PartNames) -> list[str]:
    """List the pages or files that the other tool put in a sitemap."""
    return [
        item.loc
        for item in EditableSitemap(data).items
        if item.comment != OWN_PAGE and not parts.pattern.fullmatch(PurePosixPath(item.loc).name)
    ]
