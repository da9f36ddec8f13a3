"""Thumbnails that vidmap made, published beside the sitemap."""

import re
from collections.abc import Iterable

from exporters.publish.folders import Folder
from exporters.publish.staging import ADDRESS, File, address_of

THUMBNAILS = "video-thumbnails"
_THUMBNAIL = re.compile(rf"{THUMBNAILS}/{ADDRESS}\.jpg")


def thumbnail_name(jpeg: bytes) -> str:
    """The name by which vidmap can tell this file from a user's, and so delete it one day."""
    return f"{THUMBNAILS}/{address_of([jpeg])}.jpg"


def frame_name(url: str | None) -> str | None:
    """The name in the output folder, if the URL is that of a thumbnail that vidmap made."""
    found = url and url.endswith(".jpg") and _THUMBNAIL.search(url)
    return found[0] if found else None


def prepare_assets(assets: Iterable[tuple[str, bytes | None]], folder: Folder) -> set[str]:
    """Prepare those that the folder lacks, and return the names of all."""
    present = set(folder.names(THUMBNAILS))
    named: set[str] = set()
    for name, content in assets:
        if content and name not in named and name not in present and not folder.exists(name):
            folder.prepare(File(name, [content].copy, addressed=True))
        named.add(name)
    return named


def obsolete_assets(named: set[str], folder: Folder) -> list[str]:
    return folder.own_files(_THUMBNAIL, named, THUMBNAILS)
