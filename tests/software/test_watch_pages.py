"""Six videos in the long articles of a real Hugo site, and their watch pages in Chromium."""

import json
import shutil

import pytest

from tests.exporters.audit.report.conftest import browser  # noqa: F401
from tests.exporters.publish.watch_pages.articles import PROSE, findings_on_pages, pages_in
from tests.software.builds import HERE
from tests.software.programs import program, run
from tests.support.pages import contents, png
from tests.support.server import Answer

videos = pytest.importorskip("tests.crawler.media.videos", exc_type=ImportError)

POSTS = {
    "truing": "Truing a buckled wheel",
    "puncture": "Mending a puncture",
    "gears": "Indexing the rear gears",
    "brakes": "Setting rim brakes",
    "chain": "Changing a chain",
    "saddle": "Setting the saddle's height",
}
POST = """---
title: "{title}"
description: "{title} at home, with hand tools and half an hour to spare."
date: 2024-02-03T08:00:00+01:00
---

{name}. {before}

{{{{< video {name} >}}}}

- 0:00 What you need
- 0:12 Finding the fault
- 0:25 Putting it right

{name}. {after}
"""


@pytest.fixture
def blog(site, tmp_path):
    """Build the blog, and serve its folder as a web root."""
    source, public = tmp_path / "source", tmp_path / "public"
    shutil.copytree(HERE / "hugo_site", source, ignore=shutil.ignore_patterns("*.md"))
    (media := source / "static/media").mkdir(parents=True)
    film = videos.write(tmp_path / "film.mp4", [videos.halves()] * 40 * videos.RATE)
    for name, title in POSTS.items():
        text = POST.format(name=name, title=title, before=PROSE * 20, after=PROSE * 60)
        (source / f"content/posts/{name}.md").write_text(text)
        (media / f"{name}.mp4").write_bytes(film)
        (media / f"{name}.png").write_bytes(png(640, 360))
    run(program("hugo", "hugo"), "--source", source, "--destination", public, "--baseURL", site.url)

    def answer(hit):
        path = hit.path.partition("?")[0]
        file = public / (path + "index.html" * path.endswith("/"))[1:]
        if file.suffix == ".mp4":
            return videos.Ranged(file)(hit)
        return file.read_bytes() if file.is_file() else Answer("Not found", 404)

    site.fallback = answer
    return public


def test_one_command_makes_all_six_eligible(blog, runs):
    def share(**options):
        audit = runs.audit(no_check=False, **options)
        assert findings_on_pages(audit) == []
        return audit.eligible, audit.funnel.found

    assert share() == (0, 6)
    runs.crawl(blog, watch_pages="videos", no_check=False)
    first = contents(blog)
    assert share() == (6, 6)
    assert runs.crawl(blog, watch_pages="videos", no_check=False) and contents(blog) == first


def test_a_browser_finds_all_six_eligible(blog, site, runs, vidmap, browser):  # noqa: F811
    runs.crawl(blog, watch_pages="videos")
    options = "--render", "always", "--include", "/videos/*.html", "--no-external", "--json"
    audit = json.loads(vidmap("audit", site.url, *options).stdout)
    assert (audit["eligible"], audit["funnel"]["found"]) == (6, 6)


def test_on_a_phone_the_video_starts_at_the_chapter(blog, site, runs, browser):  # noqa: F811
    runs.crawl(blog, watch_pages="videos")
    url = f"{site.url}/videos/{pages_in(blog / 'videos')['truing'].name}"
    tab = browser.new_page(viewport={"width": 390, "height": 664}, is_mobile=True)
    requests = set()
    tab.on("request", lambda request: requests.add(request.url))
    # Playing on would move the time that is read below.
    tab.add_init_script("HTMLMediaElement.prototype.play = async () => {}")

    def second():
        tab.wait_for_function("player.readyState > 1 && !player.seeking")
        return tab.evaluate("player.currentTime")

    tab.goto(f"{url}?t=25")
    assert second() == 25
    box = tab.locator("video").bounding_box()
    assert (box["x"], box["y"], box["width"]) == (0, 0, 390) and box["height"] < 664
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    tab.get_by_text("Finding the fault").click()
    assert second() == 12 and tab.url == f"{url}?t=12"
    files = {f"{site.url}/media/truing.{kind}" for kind in ("mp4", "png")}
    assert {each for each in requests if each[:5] != "data:"} == {f"{url}?t=25", *files}
    tab.close()
