import secrets

import pytest

from crawler.run.wording import summary_lines
from tests.support.pages import add_videos, page, urlset, video_page


@pytest.fixture
def dates(site):
    """Forty video pages with no validators and a nonce in each, and a sitemap that dates them."""
    site.etags = False
    dates = dict.fromkeys(add_videos(site, 40), "2026-01-01")
    for number, path in enumerate(dates):
        site[path] = lambda _, n=number: video_page(n, f"<!-- {secrets.token_hex()} -->")
    site["/sitemap.xml"] = lambda _: urlset(*((site.url + p, d) for p, d in dates.items()))
    return dates


def summary(night):
    return "\n".join(summary_lines(night.report))


def retitle(site, numbers, title):
    for number in numbers:
        site[f"/w/{number}"] = video_page(number).replace("Knot", title)


def test_true_dates_are_suggested_and_then_save_all_but_a_sample(night, site, dates):
    night(no_check=True)
    assert "--trust-lastmod" not in summary(night)
    night(no_check=True)
    assert "--trust-lastmod" in summary(night)
    samples = []
    for day in (2, 3):
        retitle(site, [0], f"Hitch {day}")
        dates["/w/0"] = f"2026-01-0{day}"
        assert night(no_check=True, trust_lastmod=True)["/w/0"][0]["title"] == f"Hitch {day} 0"
        samples.append(set(night.requests("/w/")) - {"/w/0"})
        assert "32 skipped" in summary(night)
    assert len(samples[0] | samples[1]) == 14


def test_false_dates_are_caught_in_the_same_run_and_remembered(night, site, dates):
    night(no_check=True)
    retitle(site, range(0, 40, 2), "Hitch")
    found = night(no_check=True, trust_lastmod=True)
    assert sum(video["title"].startswith("Hitch") for (video,) in found.values()) == 20
    assert "not trusted" in summary(night)
    night(no_check=True, trust_lastmod=True)
    assert len(night.requests("/w/")) == 40
    assert "proved false" in summary(night)
    night(no_check=True)
    assert "lastmod" not in summary(night)


def test_a_page_is_visited_after_30_days_whatever_its_date(night, dates):
    night(no_check=True)
    night.sql("UPDATE runs SET started_at = started_at - 31 * 86400")
    night(no_check=True, trust_lastmod=True)
    assert len(night.requests("/w/")) == 40


def test_a_video_in_the_sites_own_iframe_is_no_change(night, site, dates):
    for number, path in enumerate(dates):
        iframe = f'<iframe src="/embed/{number}" width="640" height="360"></iframe>'
        site[path] = lambda _, body=iframe, title=path: page(body + secrets.token_hex(), title)
        site[f"/embed/{number}"] = video_page(number)
    night(no_check=True)
    assert sorted(night(no_check=True, trust_lastmod=True)) == sorted(dates)
    assert night.report.pages.skipped == 32
