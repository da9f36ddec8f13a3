import gzip
import os
import stat

import pytest

from exporters.formats import FORMATS, MAX_BYTES, MAX_URLS
from exporters.publish.thumbnails import thumbnail_name
from pipelines.model.video import Entry
from tests.exporters.samples import (
    SITE,
    entries,
    entry,
    framed,
    plan,
    published_entries,
    read,
    read_set,
    run,
    served_at,
    snapshot,
    tree,
    video,
)
from tests.support.reference import official_schema


def test_one_pass_writes_every_format(tmp_path):
    result = run(entries(3), tmp_path, formats=list(FORMATS))
    names = [
        "video-sitemap.xml",
        "video-feed.xml",
        "videos.jsonl",
        "videos.csv",
        "video-markup.json",
    ]
    assert result.written == [str(tmp_path / name) for name in names]
    assert set(snapshot(tmp_path)) == set(names)
    assert served_at(result) == f"{SITE}video-sitemap.xml"


@pytest.mark.parametrize("name", FORMATS)
def test_what_is_published_can_be_listed(tmp_path, name):
    planned = plan(tmp_path, formats=[name])
    assert published_entries(planned) == []
    run(entries(9), tmp_path, formats=[name], max_urls=4, gzip=True)
    read_back = [(each.loc, each.videos) for each in published_entries(planned)]
    assert read_back == [(each.loc, each.videos) for each in entries(9)]


def test_an_unchanged_set_is_not_rewritten(tmp_path):
    options = {"formats": list(FORMATS), "gzip": True, "max_urls": 4}
    first = run(entries(9), tmp_path, **options)
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    again = run(entries(9), tmp_path, **options)
    assert (again.written, again.unchanged) == ([], first.written)
    assert {path.stat().st_mtime for path in tmp_path.iterdir()} == {1}


def test_gzip_has_no_time_stamp(tmp_path):
    run(entries(2), tmp_path / "plain")
    run(entries(2), tmp_path, gzip=True)
    data = (tmp_path / "video-sitemap.xml.gz").read_bytes()
    assert data[3:8] == bytes(5)
    assert gzip.decompress(data) == (tmp_path / "plain/video-sitemap.xml").read_bytes()


def test_120000_entries_make_a_valid_index_and_parts(tmp_path):
    run(map(entry, range(120_000)), tmp_path)
    official_schema().assertValid(tree(tmp_path / "video-sitemap.xml"))
    locs = []
    for child in read(tmp_path / "video-sitemap.xml"):
        part = tree(tmp_path / child.loc.removeprefix(SITE))
        official_schema().assertValid(part)
        assert len(part) <= MAX_URLS
        locs += (url[0].text for url in part)
    assert locs == [entry(number).loc for number in range(120_000)]


def test_split_by_bytes(tmp_path):
    run(entries(30_000, description="x" * 2000), tmp_path)
    parts = list(tmp_path.glob("video-sitemap-*.xml"))
    assert len(parts) == len(read(tmp_path / "video-sitemap.xml")) >= 2
    assert max(part.stat().st_size for part in parts) <= MAX_BYTES
    assert sum(part.read_bytes().count(b"<loc>") for part in parts) == 30_000


def test_a_file_may_reach_each_limit_exactly(tmp_path):
    run(entries(5), tmp_path)
    size = (tmp_path / "video-sitemap.xml").stat().st_size
    assert not run(entries(5), tmp_path, max_urls=5, max_bytes=size).written
    assert len(run(entries(5), tmp_path, max_bytes=size - 1).written) == 3


def test_a_page_too_large_for_any_file_keeps_its_first_videos(tmp_path):
    run([Entry(SITE, list(map(video, range(40))))], tmp_path, max_bytes=4000)
    assert (tmp_path / "video-sitemap.xml").stat().st_size <= 4000
    assert read(tmp_path / "video-sitemap.xml")[0].videos[0] == video(0)


@pytest.mark.parametrize("edit", ["change", "add", "remove"])
def test_one_video_rewrites_one_part_and_the_index(tmp_path, edit):
    listed = entries(2000)
    run(listed, tmp_path, max_urls=200)
    extra = Entry(f"{listed[7].loc}b", [video("b")])
    listed[7:8] = {"change": [entry(7, title="New")], "add": [listed[7], extra], "remove": []}[edit]
    result = run(listed, tmp_path, max_urls=200)
    assert (len(result.written), len(result.deleted)) == (2, 1)
    assert read_set(tmp_path / "video-sitemap.xml") == listed


def test_only_its_own_files_are_deleted(tmp_path):
    theirs = ["video-sitemap-1.xml", "video-sitemap-old.xml", "video-sitemap-2024010112000000.xml"]
    for name in theirs:
        (tmp_path / name).write_text("<urlset/>")
    index = f"<sitemapindex><sitemap><loc>{SITE}{theirs[0]}</loc></sitemap></sitemapindex>"
    (tmp_path / "video-sitemap.xml").write_text(index)
    (tmp_path / "video-sitemap.xml.gz").write_bytes(gzip.compress(b"<urlset/>"))
    run(entries(9), tmp_path, max_urls=4)
    run(entries(9), tmp_path)
    assert set(snapshot(tmp_path)) == {*theirs, "video-sitemap.xml", "video-sitemap.xml.gz"}


def test_switching_gzip_leaves_no_stale_files(tmp_path):
    run(entries(9), tmp_path, max_urls=4)
    run(entries(9), tmp_path, max_urls=4, gzip=True)
    assert {path.suffix for path in tmp_path.iterdir()} == {".gz"}
    assert read_set(tmp_path / "video-sitemap.xml.gz") == entries(9)


def test_a_damaged_part_is_written_again(tmp_path):
    run(entries(9), tmp_path, max_urls=4)
    good = snapshot(tmp_path)
    next(tmp_path.glob("video-sitemap-*")).write_text("<urlset>")
    run(entries(9), tmp_path, max_urls=4)
    assert snapshot(tmp_path) == good


def test_permissions_and_links_are_kept(tmp_path):
    (tmp_path / "usual").touch()
    run(entries(1), tmp_path)
    real, link = tmp_path / "real.xml", tmp_path / "video-sitemap.xml"
    assert link.stat().st_mode == (tmp_path / "usual").stat().st_mode
    link.rename(real).chmod(0o640)
    link.symlink_to(real)
    run(entries(2), tmp_path)
    assert link.is_symlink()
    assert (stat.S_IMODE(real.stat().st_mode), read(real)) == (0o640, entries(2))


def test_frames_come_and_go(tmp_path):
    theirs = "video-thumbnails/0123456789abcdef.jpg"
    run(framed(entries(2), b"old"), tmp_path, b"old")
    (tmp_path / theirs).write_bytes(b"theirs")
    run(entries(2), tmp_path, formats=["csv"])
    assert (tmp_path / thumbnail_name(b"old")).read_bytes() == b"old"
    run(framed(entries(2), b"new"), tmp_path, b"new")
    expected = {"video-sitemap.xml", "videos.csv", theirs, thumbnail_name(b"new")}
    assert set(snapshot(tmp_path)) == expected
