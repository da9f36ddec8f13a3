"""Real builds of Hugo and Pelican blogs and a MkDocs manual, and what each should list."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.software.expected import Expected, write_media
from tests.software.programs import program, run

HERE = Path(__file__).parent
HUGO_URL = "https://spokes.example"
MKDOCS_URL = "https://tallybook.example"
PELICAN_URL = "https://hives.example"
# `make players` installs the libraries that the Pelican blog plays its videos with.
PLAYERS = Path(sys.prefix, "players/node_modules")
PLAYER_FILES = [
    "hls.js/dist/hls.min.js",
    "lite-youtube-embed/src/lite-yt-embed.css",
    "lite-youtube-embed/src/lite-yt-embed.js",
    "plyr/dist/plyr.css",
    "plyr/dist/plyr.min.js",
    "plyr/dist/plyr.svg",
    "video.js/dist/video-js.min.css",
    "video.js/dist/video.min.js",
]

HUGO_VIDEOS = [
    Expected(
        "truing.mp4", "/posts/truing/", "Truing a buckled wheel", "quarter turn", "2024-02-03"
    ),
    Expected(
        "puncture.mp4", "/posts/puncture/", "Mending a puncture", "bowl of water", "2024-03-09"
    ),
    Expected(
        "GearIndex01", "/posts/gears/", "Indexing the rear gears", "barrel adjuster", "2024-04-13"
    ),
    Expected(
        "700000002", "/posts/coast-ride/", "Coast to coast in a day", "before dawn", "2024-05-18"
    ),
    Expected("rim-brakes.mp4", "/posts/brakes/", "Setting rim brakes", "toe in", "2024-06-22"),
    Expected("disc-brakes.mp4", "/posts/brakes/", "Bleeding disc brakes", "syringe", "2024-06-22"),
    Expected(
        "chain.mp4", "/posts/chain/", "Chains: <1% wear & when to change", "gauge", "2024-07-27"
    ),
]
MKDOCS_VIDEOS = [
    Expected("editor.mp4", "/editor/", "The editor", "one line for each payment"),
    Expected("TallySetup1", "/install/", "Installing Tallybook", "takes about a minute"),
    Expected("import.mp4", "/banks/", "Importing a statement", "Drag the file"),
    Expected("matching.mp4", "/banks/", "Matching payments", "same amount"),
    Expected("700000003", "/reports/", "Yearly reports", "twelve months"),
]
PELICAN_VIDEOS = [
    Expected("swarm.mp4", "/swarm.html", "Catching a swarm", "sharp shake", "2024-05-11"),
    Expected("queen.mp4", "/queen.html", "Marking the queen", "dot of paint", "2024-06-08"),
    Expected("honey.mp4", "/honey.html", "Spinning out honey", "warm knife", "2024-08-17"),
    Expected("wax.m3u8", "/wax.html", "Rendering wax", "pan of rainwater", "2024-09-14"),
    Expected("WinterHive1", "/winter.html", "Wintering a hive", "mouse guard", "2024-10-19"),
]


def hugo(folder):
    """Build the blog from `folder/source` into `folder/public`."""
    command = program("hugo", "hugo")
    source = shutil.copytree(HERE / "hugo_site", folder / "source")
    _write_media(source / "static/media", HUGO_VIDEOS, "site.png", "gears.png", "coast-ride.png")
    run(command, "--source", source, "--destination", folder / "public", "--baseURL", HUGO_URL)


def mkdocs(folder):
    """Build the manual from `folder/source` into `folder/public`."""
    if not find_spec("material"):
        pytest.skip("needs mkdocs-material, from the dev extra")
    source = shutil.copytree(HERE / "mkdocs_site", folder / "source")
    _write_media(source / "docs/media", MKDOCS_VIDEOS)
    run(sys.executable, "-m", "mkdocs", "build", "--site-dir", folder / "public", cwd=source)


def pelican(folder):
    """Build the blog, in Pelican's own theme, from `folder/source` into `folder/public`."""
    if not find_spec("pelican"):
        pytest.skip("needs pelican, from the dev extra")
    source = shutil.copytree(HERE / "pelican_site", folder / "source")
    _write_media(source / "content/media", PELICAN_VIDEOS)
    (source / "content/players").mkdir()
    for name in PLAYER_FILES if PLAYERS.exists() else ():
        shutil.copy(PLAYERS / name, source / "content/players")
    run(sys.executable, "-m", "pelican", "--output", folder / "public", cwd=source)


def _write_media(folder, videos, *pictures):
    files = [video.match for video in videos if video.match.endswith((".mp4", ".m3u8"))]
    write_media(folder, [*files, *(f"{Path(name).stem}.png" for name in files), *pictures])
