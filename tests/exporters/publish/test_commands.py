"""The outputs, through the installed command."""

import json

import pytest

from exporters.formats import FORMATS
from exporters.publish.publisher import claim
from exporters.xmlio import namespaces
from tests.exporters.samples import plan, read, serve_videos, snapshot


@pytest.fixture
def crawl(site, vidmap):
    serve_videos(site, 8)
    return lambda *more, **options: vidmap(
        "crawl", site.url, "--no-check", "--no-external", "-o", "out", *more, **options
    )


def test_export_gives_the_crawls_bytes_in_every_format(crawl, vidmap, tmp_path):
    options = ["--gzip", *(f"--format={name}" for name in FORMATS)]
    crawl(*options)
    vidmap("export", "-o", "again", *options)
    files = snapshot(tmp_path / "out")
    assert set(files) == {each.entry_name(gzip=True) for each in FORMATS.values()}
    assert snapshot(tmp_path / "again") == files


def test_the_counts_are_of_videos_whatever_the_files(crawl):
    def counts(*options):
        report = json.loads(crawl("--json", "--format=sitemap,csv", *options).stdout)
        return [report[key] for key in ("listed_pages", "listed_videos", "added", "changed")]

    assert counts() == [8, 8, 8, 0]
    assert counts("--gzip") == [8, 8, 0, 0]


def test_the_guard_holds_when_the_state_is_lost(crawl, site, tmp_path):
    crawl()
    before = snapshot(tmp_path / "out")
    serve_videos(site, 2)
    assert "6 of the 8" in crawl("--state", "new.sqlite", status=3).stderr
    assert snapshot(tmp_path / "out") == before
    assert json.loads(crawl("--force", "--json").stdout)["removed"] == 6


def test_merging_follows_the_site(crawl, site, tmp_path):
    target = tmp_path / "sitemap.xml"
    urls = "".join(f"<url><loc>{site.url}/w/{number}</loc></url>" for number in (7, 0))
    target.write_text(f'<urlset xmlns="{namespaces.SITEMAP}">{urls}</urlset>')
    crawl("--merge-into", target)
    assert [len(page.videos) for page in read(target)] == [1] * 8
    serve_videos(site, 6)
    crawl("--merge-into", target)
    assert [len(page.videos) for page in read(target)] == [0] + [1] * 6
    assert snapshot(tmp_path / "out") == {}


def test_a_claimed_output_stops_the_crawl_before_any_request(crawl, site, tmp_path):
    with claim(plan(tmp_path / "out"), "the first run"):
        assert "the first run (pid" in crawl(status=3).stderr
    assert site.hits == []
