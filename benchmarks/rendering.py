"""`--render auto` against `always`, on a site where one page in twenty needs a browser."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import benchsite, nginx
from benchmarks.measure import OFFLINE, Row, crawl, fresh

PAGES = 200
_APP = """
const number = location.pathname.split("/")[2];
const root = document.getElementById("root");
if (root) root.innerHTML =
    `<h1>Part ${number}</h1><video controls src="/${number}.mp4" poster="/${number}.png"></video>`;
"""


def _site() -> Path:
    folder = fresh("site-rendered")
    paths = [f"/page/{number}/" for number in range(PAGES)]
    bodies = {"/": "".join(f'<p><a href="{path}">Read this lesson</a>' for path in paths)}
    for number, path in enumerate(paths):
        text = f"<h1>Lesson {number}</h1>" + "<p>Pass the end through the loop and pull." * 50
        bodies[path] = text if number % 20 else '<div id="root"></div>'
    for path, body in bodies.items():
        (folder / f"www{path}").mkdir(parents=True)
        page = f'<!doctype html><title>{path}</title>{body}<script src="/app.js"></script>'
        (folder / f"www{path}index.html").write_text(page)
    (folder / "www/app.js").write_text(_APP)
    (folder / "truth.json").write_text(json.dumps({"origin": benchsite.DEFAULT_ORIGIN}))
    return folder


def rendering() -> Iterator[Row]:
    runs = {mode: fresh(mode) for mode in ("auto", "always")}
    with nginx.serve(_site()) as url:
        auto, always = (crawl(url, run, "--render", mode, *OFFLINE) for mode, run in runs.items())
    [sitemap] = {(run / "crawl/video-sitemap.xml").read_text() for run in runs.values()}
    if sitemap.count("<video:video>") != PAGES // 20:
        raise SystemExit("Rendering missed a video")
    ratio = always.wall / auto.wall
    measured = (
        f"{ratio:.1f}x `always` ({auto.wall:.1f} s against {always.wall:.0f} s), same sitemap"
    )
    yield Row(f"`--render auto`, {PAGES} pages of which 10 need it", measured, "5x", ratio >= 5)
