"""A feed or a table beside the sitemap neither weakens its guard nor raises an alarm again."""

from pathlib import Path

import pytest

from tests.support.pages import add_videos, build, contents, knots, video_page

NOINDEX = '<meta name="robots" content="noindex">'


def close(site, numbers):
    for number in numbers:
        site[f"/w/{number}"] = video_page(number, head=NOINDEX)


@pytest.mark.parametrize("command", ["crawl", "export"])
def test_what_force_accepted_for_the_sitemap_does_not_stop_the_feed(runs, site, command):
    add_videos(site, 12)
    feed = getattr(runs, command)
    assert runs.crawl() and feed(format="mrss")
    close(site, range(5))
    assert runs.crawl(force=True) and feed(format="mrss").listed_videos == 7


def test_force_for_the_sitemap_does_not_excuse_a_later_loss_in_the_feed(runs, site):
    add_videos(site, 12)
    assert runs.crawl() and runs.crawl(format="mrss") and runs.crawl(force=True)
    close(site, range(5))
    assert not runs.crawl(format="mrss") and "5 of the 12" in runs.error


def test_a_crawl_to_a_table_does_not_clear_a_refusal(runs, site):
    add_videos(site, 8)
    runs.crawl()
    close(site, range(5))
    assert not runs.crawl()
    runs.crawl("tables", format="csv")
    assert not runs.export("new") and "was refused" in runs.error


def test_a_feed_of_one_section_leaves_the_markup_of_the_others(runs):
    dated = '<meta property="article:published_time" content="2024-02-11">'
    folder = build(Path("dist"), knots(range(4), head=dated))
    assert runs.crawl_folder(folder, inject=True)
    before = contents(folder / "w")
    assert runs.crawl_folder(folder, inject=True, format="mrss", include="/w/0")
    assert contents(folder / "w") == before and b"VideoObject" in before["3.html"]
