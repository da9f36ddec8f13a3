from itertools import count

import pytest

from tests.support.pages import MP4, add_videos, links, page, png, video_page
from tests.support.server import Answer, redirect

NOINDEX = '<meta name="robots" content="noindex">'


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def costs_by_night(night, prepare, nights=4, **options):
    costs = []
    for day in range(nights):
        prepare(day)
        night.found = night(**options)
        costs.append((len(night.requests()), night.rows))
    return costs


@pytest.mark.parametrize("head", [canonical("/w/0"), NOINDEX, ""])
def test_copies_that_nothing_links_to_are_forgotten(night, site, head):
    add_videos(site, 1)
    site["/w/0"] = lambda hit: video_page(0, head=head if "?" in hit.path else "")

    def prepare(day):
        site["/"] = page(links("/w/0", *(f"/w/0?from={place}-{day}" for place in "abc")))

    costs = costs_by_night(night, prepare, no_check=True)
    assert costs[3] == costs[2]
    assert list(night.found) == ["/w/0"]


def test_old_pages_with_only_the_templates_video_are_forgotten(night, site):
    aside = '<aside><video controls src="/v/ad.mp4" poster="/t/ad.png"></video></aside></body>'
    add_videos(site, 1)
    site.fallback = lambda hit: page(title=hit.path).replace("</body>", aside)

    def prepare(day):
        site["/"] = page(links("/w/0", *(f"/news/{day}-{name}" for name in "abcdefghijkl")))

    costs = costs_by_night(night, prepare, no_check=True)
    assert costs[3] <= costs[2]


def test_a_watch_page_that_nothing_links_to_stays(night, site):
    paths = add_videos(site, 3)
    night(no_check=True)
    site["/"] = page(links(*paths[1:]))
    for _ in range(2):
        assert list(night(no_check=True)) == paths


def test_a_sitemap_that_never_answers_does_not_keep_a_feeds_old_pages(night, site):
    add_videos(site, 1)
    site["/"] = page(links("/w/0"), head='<link rel="sitemap" href="/feed">')
    site["/sitemap.xml"], site.fallback = Answer("", 403), page("News")

    def prepare(day):
        site["/feed"] = f"<rss><channel><item><link>{site.url}/{day}x</link></item></channel></rss>"

    costs = costs_by_night(night, prepare, nights=7, no_check=True)
    assert costs[6] == costs[5]


@pytest.mark.parametrize(
    ("target", "head"),
    [
        ("/w/0?visit={}", canonical("/w/0")),
        ("/w/0?visit={}", ""),
        ("/variant/{}/knot", canonical("/w/0")),
    ],
)
def test_a_detour_to_a_new_url_on_each_visit_lists_the_lasting_one(night, site, target, head):
    add_videos(site, 1)
    visits, costs = count(1000), []
    site["/w/0"] = lambda hit: (
        site.fallback if "?" in hit.path else redirect(target.format(next(visits)), 302)
    )
    site["/robots.txt"] = site["/sitemap.xml"] = Answer("", 404)
    for title in ("One", "Two", "Three", "Four"):
        site.fallback = video_page(0, head=head).replace("Knot 0", title)
        found = night(no_check=True)
        assert {path: video["title"] for path, (video,) in found.items()} == {"/w/0": title}
        costs.append((len(night.requests()), night.rows))
    assert costs[3] == costs[2]


def test_a_long_chain_of_redirects_is_no_loop_but_a_ring_is(night, site):
    add_videos(site, 1)
    chain = {f"/r/{n}": redirect(f"/r/{n - 1}" if n else "/w/0") for n in range(30)}
    ring = {f"/ring/{n}": redirect(f"/ring/{(n + 1) % 3}") for n in range(3)}
    site.routes |= chain | ring | {"/": page(links(*chain, *ring))}
    night(no_check=True)
    loops = [each.url for each in night.report.findings if each.rule == "redirect-loop"]
    assert loops == [f"{site.url}/ring/0"]


def test_the_checks_of_replaced_files_are_forgotten_even_with_checks_off(night, site):
    def prepare(day):
        site["/"], site[f"/v/{day}.mp4"], site[f"/t/{day}.png"] = video_page(day), MP4, png()

    costs = costs_by_night(night, prepare, nights=3, force=True)
    assert costs[2] == costs[1]
    night(no_check=True)
    assert night.rows == costs[2][1]
    prepare(3)
    night(no_check=True, force=True)
    assert night.sql("SELECT url FROM tasks WHERE url LIKE '%.png' OR url LIKE '%.mp4'") == []


def test_a_trial_with_other_settings_takes_no_checks_away(night, site, tmp_path):
    add_videos(site, 3)
    night()
    night(include=["/w/0"], out=tmp_path / "trial")
    night()
    assert night.requests("/t/") == []


@pytest.mark.parametrize("query", ["v={}", "t=179000000{}"])
def test_a_url_that_rotates_is_not_checked_again(night, site, query):
    add_videos(site, 1)
    for day in range(3):
        site["/w/0"] = video_page(0).replace(".mp4", f".mp4?{query.format(day)}")
        night()
        assert (f"/v/0.mp4?{query.format(day)}" in night.requests()) == (day == 0)


def test_a_shorter_recheck_after_and_a_corrected_clock_take_effect_at_once(night, site):
    add_videos(site, 2)
    night()
    night.sql("UPDATE checks SET checked_at = checked_at - 7200, good_until = good_until - 7200")
    night(recheck_after="3h")
    assert night.requests("/t/") == []
    night(recheck_after="1h")
    assert len(night.requests("/t/")) == 2
    night.sql("UPDATE checks SET checked_at = checked_at + 9e7, good_until = good_until + 9e7")
    night()
    assert len(night.requests("/t/")) == 2


@pytest.mark.parametrize(
    ("target", "head", "linked"),
    [("/w?id=5", "", []), ("/w?clip=5", "", ["/w?clip=5"]), ("/w/", canonical("/w"), [])],
)
def test_a_temporary_redirect_to_a_page_in_its_own_right_is_no_detour(
    night, site, target, head, linked
):
    site["/"], site["/w"] = page(links("/w", *linked)), redirect(target, 302)
    site[target] = video_page(0, head=head)
    assert list(night(no_check=True)) == [target]


def test_a_run_that_ends_before_the_detours_do_is_no_outage(night, site):
    paths, visits = add_videos(site, 12), count()
    night(no_check=True)
    for path in paths:
        site[path] = lambda hit: redirect(f"{hit.path}?visit={next(visits)}", 307)
    assert sorted(night(no_check=True, max_pages=10)) == sorted(paths)
