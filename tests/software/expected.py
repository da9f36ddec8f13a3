"""What a site's owner would want listed, and the media files that stand in for real ones."""

from dataclasses import dataclass

import pytest

from tests.support.pages import png

SECONDS = 2


@dataclass(frozen=True)
class Expected:
    match: str  # part of the video's file or player URL
    page: str  # the path of the page to list it on
    title: str
    about: str  # words that its description must have
    date: str | None = None  # the day of publication
    date_is_shown: bool = True


def write_media(folder, names):
    """Write a short, real video for each name, but a picture for each .png name."""
    pytest.importorskip("av", reason="needs the media extra to make videos")
    from tests.crawler.media import videos

    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        if name.endswith(".png"):
            (folder / name).write_bytes(png(640, 360 + number))
        else:
            frames = [videos.halves(bytes([255, number, 0])) for _ in range(SECONDS * videos.RATE)]
            options = videos.FASTSTART if name.endswith(".mp4") else None
            videos.write(folder / name, frames, options=options)


def vimeo_thumbnail(root, folder):
    """Give a file of overrides with the thumbnail that Vimeo would give, if it could be asked."""
    (root / "vimeo.png").write_bytes(png())
    path = folder / "vimeo.csv"
    path.write_text("video,thumbnail\n700000001,/vimeo.png\n700000003,/vimeo.png\n")
    return path
