"""Rewrite the pages of a build folder, and the compressed copies that lie beside them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from exporters.publish.compression import CODECS, DAMAGE
from exporters.publish.folders import LocalFolder
from exporters.publish.markup.html import with_scripts
from exporters.publish.staging import File


def rewrite_page(page: Path, objects: list[str]) -> list[Path]:
    """Make these JSON texts the page's only markup from vidmap. Give the files that changed."""
    old = page.read_bytes()
    new = with_scripts(old, objects)
    if new == old and not objects:
        return []
    # The page goes last, so a run that is killed part-way leaves work that the next one sees.
    files = dict(_stale_twins(page, new)) | ({page.name: new} if new != old else {})
    folder = LocalFolder(page.parent)
    try:
        for name, content in files.items():
            folder.prepare(File(name, partial(list, [content])))
        folder.commit()
    finally:
        folder.discard()
    return [page.with_name(name) for name in files]


def _stale_twins(page: Path, content: bytes) -> Iterator[tuple[str, bytes]]:
    for suffix, codec in CODECS.items():
        twin = page.with_name(page.name + suffix)
        if twin.is_file():
            with suppress(*DAMAGE):
                if codec.unpack(twin.read_bytes()) == content:
                    continue
            yield twin.name, codec.pack(content)
