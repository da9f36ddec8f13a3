"""Thumbnails that vidmap took from videos, which are published beside the sitemap."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from exporters.publish.folders import Folder
from exporters.publish.plan import Plan
from exporters.publish.remote import open_folder
from exporters.publish.staging import HASH_PATTERN, File, hash_of
from exporters.xmlio.xml_reading import SitemapError, open_unzipped
from pipelines.errors import RunError
from pipelines.model.answers import Check, State
from pipelines.model.tasks import Kind
from pipelines.model.video import Entry, Video
from pipelines.store import Store

THUMBNAILS = "video-thumbnails"
_THUMBNAIL = re.compile(rf"{THUMBNAILS}/{HASH_PATTERN}\.jpg")
_MAY_LIST_FRAMES = re.compile(r".*\.(?:xml|rss|jsonl?|csv)(?:\.gz)?")


def thumbnail_name(jpeg: bytes) -> str:
    """Name a frame by its hash, which proves that vidmap wrote it and may delete it."""
    return f"{THUMBNAILS}/{hash_of([jpeg])}.jpg"


def frame_name(url: str | None) -> str | None:
    """Give the file's name in the output folder, if the URL is that of a frame."""
    found = url and url.endswith(".jpg") and _THUMBNAIL.search(url)
    return found[0] if found else None


def missing_frames(
    names: set[str], jpeg_of: Callable[[str], bytes | None], folder: Folder
) -> Iterator[File]:
    for name in sorted(names.difference(folder.names(THUMBNAILS))):
        # There is no JPEG for a frame that the site itself now uses as a poster.
        if (jpeg := jpeg_of(name)) and not folder.exists(name):
            yield File(name, [jpeg].copy, named_by_hash=True)


def remove_unlisted_frames(folder: Folder, listed: set[str], others: Iterable[Folder]) -> None:
    """Delete the frames that no file lists, in this folder or in those of merged files."""
    unlisted = set(folder.own_files(_THUMBNAIL, listed, THUMBNAILS))
    for place in (folder, *others) if unlisted else ():
        for name in filter(place.exists, filter(_MAY_LIST_FRAMES.fullmatch, place.names())):
            with suppress(SitemapError, RunError), place.open(name) as stream:
                for line in open_unzipped(stream, limit=None):
                    unlisted -= {found[0] for found in _THUMBNAIL.finditer(line.decode("latin-1"))}
    for name in sorted(unlisted):
        folder.remove(name)


def recover_frames(entries: Iterable[Entry], plan: Plan, store: Store) -> Iterator[Entry]:
    """Put published frames back in the state, and take them out of the entries."""
    folder = open_folder(plan.out)
    for entry in entries:
        yield replace(entry, videos=[_recover(video, folder, store) for video in entry.videos])


def _recover(video: Video, folder: Folder, store: Store) -> Video:
    name = frame_name(video.thumbnail_loc)
    if not (name and video.content_loc and folder.exists(name)):
        return video
    with folder.open(name) as stream:
        jpeg = stream.read()
    if thumbnail_name(jpeg) != name:
        return video
    known = store.checks.get(Kind.FRAME, video.content_loc)
    if not known or known.state is State.UNKNOWN:
        check = Check(State.OK, values=Video(duration=video.duration), frame=name)
        store.frames.put(video.content_loc, check, jpeg)
    return replace(video, thumbnail_loc=None)
