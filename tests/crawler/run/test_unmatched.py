"""Lists, patterns and selectors that have no effect."""

import json
from pathlib import Path

from tests.support.pages import OFFLINE, add_videos, video_page


def unmatched(done):
    findings = json.loads(done.stdout)["findings"]
    return sorted((x["rule"], x["message"]) for x in findings if x["rule"].endswith("unmatched"))


def test_a_crawl_reports_each_idle_pattern_and_list(crawl, vidmap, site):
    add_videos(site, 3)
    (vidmap.folder / "old.txt").write_text("https://old.knots.example/w/0\n")
    (vidmap.folder / "new.txt").write_text("/w/0\n")
    lists = ("--sitemap", "old.txt", "--sitemap", "new.txt")
    assert list(crawl("--json", *lists, "--exclude", "/w/1; /W/2")) == ["/w/0", "/w/2"]
    [(of_list, about_list), (of_pattern, about_pattern)] = unmatched(crawl.done)
    assert of_list == "list-unmatched" and "old.knots.example" in about_list
    assert of_pattern == "pattern-unmatched" and "--exclude /W/2" in about_pattern


def test_inspect_reports_the_idle_rules_for_its_page(vidmap):
    table = '<table id="facts"><tr><td>1:30</td></tr></table>'
    (vidmap.folder / "a.html").write_text(video_page("a", table))
    (vidmap.folder / "vidmap.toml").write_text(
        '[[selector]]\npage = "/w/*"\nduration = "#facts > tbody > tr > td"\ntitle = ".absent"\n'
        '[[selector]]\npage = "/shows/*"\ntitle = ".elsewhere"\n'
        '[[override]]\npage = "/w/a"\nvideo = "other.mp4"\ntitle = "Other"\n'
        '[[override]]\npage = "/w/b"\ntitle = "Elsewhere"\n'
    )
    done = vidmap("inspect", "a.html", "--url", "https://knots.example/w/a", "--json", *OFFLINE)
    assert json.loads(done.stdout)["videos"][0]["duration"] == 90
    [(_, about_override), (_, about_selector)] = unmatched(done)
    assert "other.mp4" in about_override and ".absent" in about_selector


def test_a_sitemap_file_of_another_kind_is_refused_before_any_request(runs, site):
    Path("pages.csv").write_bytes(b"%PDF-1.7 " + bytes(100))
    assert not runs.crawl(sitemap="pages.csv")
    assert (runs.status, site.hits) == (2, []) and "a PDF" in runs.error
