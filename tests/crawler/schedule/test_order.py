from itertools import pairwise
from random import Random

import pytest

from crawler.run.wording import summary_lines
from pipelines.store import Store
from tests.crawler.schedule.model_sites import ModelSite, limited_run
from tests.crawler.schedule.shapes import SHAPES, names, no_order_at_all, one_section
from tests.support.pages import add_videos, contents, links, page, urlset, video_page
from tests.support.server import Answer


@pytest.mark.parametrize("shape", SHAPES)
def test_15_percent_of_the_pages_give_85_percent_of_the_videos(shape):
    found = videos = 0
    for seed in range(2):
        site = SHAPES[shape](Random(seed))
        visited, _ = limited_run(site, len(site.paths()) * 15 // 100)
        found, videos = found + len(site.videos.intersection(visited)), videos + len(site.videos)
    assert found >= 0.85 * videos


@pytest.mark.parametrize("shape", ["opaque_hubs", "redirecting_sitemap", "related_videos"])
def test_a_limit_that_is_not_reached_leaves_no_page_out(shape):
    site = SHAPES[shape](Random(0))
    visited, estimate = limited_run(site, 10**6)
    assert sorted(visited) == sorted(site.paths())
    assert estimate is None


@pytest.mark.parametrize(("build", "pages"), [(one_section, 120), (no_order_at_all, 450)])
def test_the_videos_left_are_estimated(build, pages):
    site = build(Random(0))
    visited, estimate = limited_run(site, pages)
    assert estimate == pytest.approx(len(site.videos.difference(visited)), rel=0.3)


@pytest.mark.parametrize("pages", [30, 50, 70, 90])
def test_pages_with_video_tags_promise_nothing_of_the_others_in_any_order_of_arrival(pages):
    paths = names(Random(0), "/{id}", 600)
    site = ModelSite(set(paths[::20]), sitemaps=[paths], tagged=set(paths[::20]))
    for seed in range(10):
        visited, estimate = limited_run(site, pages, arrivals=Random(seed))
        assert estimate == len(site.videos.difference(visited))


def test_the_next_run_starts_from_what_the_last_one_learned():
    site, store = SHAPES["few_of_many_sections"](Random(0)), Store.open(None)
    first, _ = limited_run(site, 150, store)
    second, _ = limited_run(site, 60, store)
    assert len(site.videos.intersection(second).difference(first)) >= 20


def test_a_page_that_promises_nothing_is_visited_in_the_end():
    random, store = Random(0), Store.open(None)
    dull, visited = names(random, "/legal/{slug}", 12), set()
    site = ModelSite(sitemaps=[list(dull)])
    for _ in range(5):
        site.videos.update(videos := names(random, "/learn/{slug}", 200))
        site.sitemaps[0] += videos
        visited.update(limited_run(site, 80, store)[0])
    assert visited >= set(dull)


def test_video_tags_in_a_sitemap_lead_the_way_and_the_rest_is_estimated(night, site):
    paths = names(Random(0), "/{id}", 600)
    videos = paths[::20]
    site["/"], site.fallback = page(), page("News")
    site.routes |= {path: video_page(path[1:]) for path in videos}
    sitemap = urlset(*(site.url + path for path in paths))
    tag = '<video xmlns="http://www.google.com/schemas/sitemap-video/1.1"><title>A</title></video>'
    for path in videos:
        sitemap = sitemap.replace(f"{path}</loc>", f"{path}</loc>{tag}")
    site["/sitemap.xml"] = sitemap
    assert len(night(max_pages=90, no_check=True)) == 30
    assert night.report.pages.estimated_videos_left <= 10
    assert "estimated" in next(summary_lines(night.report))
    night(no_check=True)
    assert "estimated" not in next(summary_lines(night.report))


def test_a_limit_that_is_not_reached_changes_no_output(night, site, tmp_path):
    add_videos(site, 20)
    night(no_check=True)
    night(no_check=True, max_time="1h", out=tmp_path / "other", state=tmp_path / "other.sqlite")
    assert contents(tmp_path / "other") == contents(night.out)


@pytest.mark.parametrize("lastmod", [False, True])
def test_known_video_pages_keep_their_share_of_a_flooded_run(night, site, lastmod):
    paths = add_videos(site, 12)
    night(no_check=True)
    site["/w/11"], site.fallback, revisited = Answer("", 410), page("News"), []
    for day in range(1, 4):
        stories = [f"/story/{day}-{number}x" for number in range(60)]
        site["/"] = page(links(*paths, *stories))
        if lastmod:
            site["/sitemap.xml"] = urlset(*((site.url + p, f"2026-01-0{day}") for p in paths))
        found = night(no_check=True, max_pages=25)
        revisited.append(len(night.requests("/w/")))
        assert len(night.requests("/story/")) >= 8
    assert min(revisited) >= 6
    assert set(found) == set(paths[:11])


def test_a_video_at_the_end_of_a_very_long_chain_is_found():
    paths = ["/", *names(Random(0), "/{id}", 3000)]
    site = ModelSite({paths[-1]}, {here: [after] for here, after in pairwise(paths)})
    assert limited_run(site, 10**6)[0] == paths
