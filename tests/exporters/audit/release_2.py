"""A faulty build folder, and the state and audit.json that release 2.0 made of it.

`python -m tests.exporters.audit.release_2 PROGRAM` makes them again with that release's command.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conftest import Program
from tests.exporters.audit.random_sites import PROSE
from tests.pipelines.store.make_fixture import save_state
from tests.support.files import saved
from tests.support.pages import MP4, build, json_ld, knots, links, page, png, video_page

SAVED = Path(__file__).with_name("release-2")
PUBLIC_URL = "https://knots.example"


def build_site(folder):
    """Besides plain faults, it has some that release 2.0 did not look for or counted otherwise."""
    noindex = '<meta name="robots" content="noindex">'
    elsewhere = '<link rel="canonical" href="https://elsewhere.example/w/6">'
    unfilled = json_ld(name="{{ title }}", contentUrl="/v/5.mp4", description={"text": "A knot"})
    pages = knots(range(4)) | {
        "/w/4": video_page(4, head=noindex),
        "/w/5": video_page(5, head=unfilled),
        "/w/6": video_page(6, head=elsewhere),
        "/blog/refit": video_page(0).replace("</h1>", f"</h1>{PROSE}"),
        "/de/1": video_page(1).replace('lang="en"', 'lang="de"'),
    }
    build(folder, pages | {"/index": page(links(*pages), "Home")})
    saved(folder / "v", {f"{number}.mp4": MP4 for number in range(7) if number != 2})
    saved(folder / "t", {f"{number}.png": png() for number in range(7) if number not in (2, 3)})
    return folder


def make(program):
    shutil.rmtree(SAVED, ignore_errors=True)
    SAVED.mkdir()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        build_site(folder / "dist")
        flags = "--public-url", PUBLIC_URL, "--state", "state.sqlite", "--no-external"
        Program(folder, program)("audit", "dist", *flags, status=1)
        shutil.copy(folder / "vidmap-audit/audit.json", SAVED)
        save_state(folder / "state.sqlite", SAVED)


if __name__ == "__main__":
    make(sys.argv[1])
