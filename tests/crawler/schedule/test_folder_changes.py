import os
import shutil
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from crawler.fetch import page_responses
from crawler.net.build_folder import files_at
from tests.support.pages import contents, links, page, video_page

PUBLIC = "https://example.com"
FRAGMENT = '<div><h1>Part {0}</h1><video controls src="/{0}.mp4" poster="/{0}.png"></video></div>'


@pytest.fixture
def build(night, tmp_path):
    """Rebuild a folder from nothing, and crawl it."""

    def run(files, **options):
        dist = tmp_path / "dist"
        shutil.rmtree(dist, ignore_errors=True)
        for name, html in files.items():
            (dist / name).parent.mkdir(parents=True, exist_ok=True)
            (dist / name).write_text(html)
            os.utime(dist / name, (1e9, 1e9))
        return list(night(dist, public_url=PUBLIC, no_check=True, force=True, **options))

    return run


def test_only_files_whose_content_changed_are_extracted(build, monkeypatch):
    files, extracted, extract = (
        {f"{n}.html": video_page(n) for n in "abc"},
        [],
        page_responses.extract,
    )
    build(files)
    monkeypatch.setattr(
        page_responses, "extract", lambda *given: extracted.append(given[1]) or extract(*given)
    )
    assert build(files | {"b.html": video_page("x")}) == ["/a.html", "/b.html", "/c.html"]
    assert extracted == [f"{PUBLIC}/b.html"]


def test_each_build_gives_what_a_first_run_would(build, night, tmp_path):
    clean = video_page("b", head='<link rel="canonical" href="/b">')
    home = {"index.html": page(links("/b", "/c.html", "/part")), "a.html": video_page("a")}
    builds = [
        {"b.html": clean},
        {"b.html": clean, "c.html": video_page("c"), "part.html": FRAGMENT.format("p")},
        {"b.html": video_page("b"), "part.html": FRAGMENT.format("p"), "index.html": page()},
        {"b.html": clean, "part.html": FRAGMENT.format("p")},
        {},
    ]
    for number, files in enumerate(builds):
        build(home | files)
        fresh = tmp_path / f"fresh-{number}"
        build(home | files, out=fresh, state=fresh.with_suffix(".sqlite"))
        assert contents(night.out) == contents(fresh), number


def test_a_limited_run_notices_a_deleted_file(build):
    files = {f"{n}.html": video_page(n) for n in range(6)}
    build(files)
    del files["5.html"]
    assert build(files, max_pages=1) == [f"/{n}.html" for n in range(5)]


def test_a_fragment_is_a_page_only_if_something_links_to_it(build, night):
    files = {f"parts/{name}.html": FRAGMENT.format(name) for name in ("linked", "lone")}
    assert build(files) == ["/parts/linked.html", "/parts/lone.html"]
    assert build(files | {"index.html": page(links("parts/linked.html"))}) == ["/parts/linked.html"]
    reported = [each.url for each in night.report.findings if each.rule == "page-fragment"]
    assert reported == [f"{PUBLIC}/parts/lone.html"]


@pytest.mark.parametrize(
    "path",
    ["C:/secret.png", "a/D:secret.png", "c%3A%5Csecret", "a.png::$DATA", "..%20/b", "a/NUL.png"],
)
def test_no_url_leaves_the_folder_on_windows(path):
    assert list(files_at(PureWindowsPath("E:/site/dist"), path)) == []


@pytest.mark.parametrize("path", ["..%2Fa", "a/..%5C..%5Cb", "%2F.", "a%00"])
def test_no_url_leaves_the_folder_anywhere(path):
    assert list(files_at(PurePosixPath("/site/dist"), path)) == []


def test_names_that_stay_inside_are_found():
    windows, posix = PureWindowsPath("E:/dist"), PurePosixPath("/dist")
    assert next(files_at(windows, "%5C%5Chost/console.png")) == windows / "host/console.png"
    assert next(files_at(posix, "wiki/File:a.html")) == posix / "wiki/File:a.html"
