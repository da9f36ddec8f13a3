"""Thumbnails that vidmap made, published beside the sitemap."""

import re
from collections.abc import Iterable

from exporters.publish.folders import Folder
from exporters.publish.staging import HASH_PATTERN, File, hash_of

THUMBNAILS = "video-thumbnails"
_THUMBNAIL = re.compile(rf"{THUMBNAILS}/{HASH_PATTERN}\.jpg")


def thumbnail_name(jpeg: bytes) -> str:
    """Name a frame by its hash, which proves that vidmap wrote it and may delete it."""
    return f"{THUMBNAILS}/{hash_of([jpeg])}.jpg"


def frame_name(url: str | None) -> str | None:
    """Give the file's name in the output folder, if the URL is that of a frame."""
    found = url and url.endswith(".jpg") and _THUMBNAIL.search(url)
    return found[0] if found else None


def prepare_assets(assets: Iterable[tuple[str, bytes | None]], folder: Folder) -> set[str]:
    """Prepare the frames that the folder lacks, and return the names of all."""
    present = set(folder.names(THUMBNAILS))
    named: set[str] = set()
    for name, content in assets:
        if content and name not in named and name not in present and not folder.exists(name):
            folder.prepare(File(name, [content].copy, named_by_hash=True))
        named.add(name)
    return named


def obsolete_assets(named: set[str], folder: Folder) -> list[str]:
    return folder.own_files(_THUMBNAIL, named, THUMBNAILS)
