"""The audit counts videos, claims only what it checked, and judges pages as a visitor would."""

import json
from pathlib import Path

import pytest
from msgspec.structs import astuple

from tests.exporters.audit.random_sites import BUSY, PROSE
from tests.support.pages import MP4, json_ld, knots, links, page, png, show, themed, video_page
from tests.support.server import Answer

NOINDEX = '<meta name="robots" content="noindex">'
WHEN = "2024-03-05T09:30:00+01:00"


@pytest.fixture
def audit(runs, site):
    """Audit a site of just these pages. Its files are sound, unless `others` says otherwise."""
    site.fallback = lambda hit: {"/t/": png(), "/v/": MP4}.get(hit.path[:3], Answer("", 404))

    def run(pages, others=(), **options):
        show(site, pages)
        site.routes |= dict(others)
        report = runs.audit(out="report", **{"no_check": False} | options)
        assert report, runs.error
        return report

    return run


def player(name):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'


def article(name, head=""):
    return page(f"<article>{PROSE.replace('refit', name)}{player(name)}</article>", name, head)


def words(count, topic="rope"):
    return f"<p>{f'We talk about {topic} and how it is laid up. ' * (count // 10)}</p>"


def markup(name, /, **changes):
    sound = {
        "name": f"Knot {name}",
        "description": f"How to tie {name}.",
        "thumbnailUrl": f"/t/{name}.png",
        "contentUrl": f"/v/{name}.mp4",
        "uploadDate": WHEN,
    }
    return json_ld(**{key: value for key, value in (sound | changes).items() if value})


def rules(findings):
    return sorted(each.rule for each in findings)


def summary_text():
    return Path("report/audit.md").read_text(encoding="utf-8")


def test_building_the_advised_watch_pages_completes_the_funnel(audit):
    articles = {f"/blog/{name}": article(name) for name in ("oak", "ash", "elm")}
    first = audit(articles)
    assert astuple(first.funnel) == (3, 3, 0, 0)
    assert (first.fixes[0].rule, first.fixes[0].gained) == ("not-a-watch-page", 3)
    second = audit(articles | knots(["oak", "ash", "elm"]))
    assert astuple(second.funnel) == (3, 3, 3, 3)
    assert "not-a-watch-page" not in rules(second.findings) and second.obstacles == []
    assert [(each.was, each.now) for each in second.added] == [("listed", "eligible")] * 3
    assert [each.best for each in second.videos] == [each.watch_page for each in second.videos]


def test_a_video_counts_once_in_each_language(audit):
    german = video_page("a", "<p>Der Palstek.</p>").replace('lang="en"', 'lang="de-AT"')
    british = video_page("a", "<p>The bowline.</p>").replace('lang="en"', 'lang="en-GB"')
    report = audit({"/w/a": video_page("a"), "/uk/a": british, "/de/a": german})
    assert sorted(each.language for each in report.videos if each.best) == ["de", "en"]
    assert astuple(report.funnel) == (2, 2, 2, 2)


def test_a_fix_names_what_else_its_videos_need(audit):
    report = audit({"/blog/oak": article("oak", NOINDEX)}, {"/t/oak.png": Answer("", 404)})
    needed = ["noindex", "not-a-watch-page", "thumbnail-dead"]
    assert sorted(report.videos[0].obstacles) == rules(report.fixes) == needed
    for fix in report.fixes:
        assert (fix.gained, fix.needing_more) == (0, 1)
        assert sorted([fix.rule, *fix.also_needed]) == needed
        assert fix.severity == ("warning" if fix.rule == "noindex" else "note")


def test_a_closed_watch_page_may_have_a_second_video(audit):
    head = NOINDEX + markup("a")
    report = audit(knots("a", body=player("b"), head=head))
    assert (report.funnel.found, report.eligible) == (2, 0)


def test_a_video_that_stops_being_eligible_is_lost(audit):
    audit({"/a": video_page("oak")})
    report = audit({"/a": article("oak")})
    assert [(x.was, x.now, x.rule) for x in report.lost] == [
        ("eligible", "listed", "not-a-watch-page")
    ]


def test_a_sound_site_has_no_caveat(audit):
    assert audit(knots("ab")).caveats == []
    assert "Google can show all of the 2 videos" in summary_text()


@pytest.mark.parametrize("is_known", [False, True], ids=["closed from the start", "closed later"])
def test_pages_that_robots_txt_closes_are_a_caveat_in_every_audit(audit, is_known):
    pages = knots("a") | {f"/shut/{name}": video_page(name) for name in "bcd"}
    if is_known:
        audit(pages)
    for _ in range(2):
        report = audit(pages, {"/robots.txt": "User-agent: *\nDisallow: /shut/"})
        assert (report.coverage.closed, report.eligible) == (3, 1)
        assert any("from reading 3 pages" in each for each in report.caveats)
        assert "Google can show" not in summary_text()
    report = audit(pages)
    assert (report.coverage.closed, report.eligible, report.caveats) == (0, 4, [])


def test_a_file_that_answers_503_is_neither_eligible_nor_lost(audit, quick_retries):
    audit(knots("ab"))
    night = audit(knots("ab"), {"/v/a.mp4": BUSY, "/v/b.mp4": BUSY})
    assert (night.eligible, night.lost, night.new_count, night.other_change_count) == (0, [], 0, 2)
    assert "no clear answer" in night.caveats[0]
    morning = audit(knots("ab"))
    assert (morning.eligible, morning.added, morning.other_change_count) == (2, [], 2)


def test_a_check_that_was_never_sent_is_only_a_caveat(audit):
    report = audit(knots("ab"), no_check=True)
    assert (report.eligible, report.unverified) == (2, 2)
    assert "was not checked" in report.caveats[0] and "look eligible" in summary_text()


def test_a_video_whose_canonical_is_on_another_site_is_not_eligible(audit):
    head = '<link rel="canonical" href="https://elsewhere.example/w/a">'
    report = audit(knots("a", head=head))
    assert (report.funnel.found, report.eligible) == (1, 0)
    assert (report.fixes[0].rule, report.fixes[0].gained) == ("canonical-elsewhere", 1)


def test_a_route_that_answers_404_with_an_apps_shell_is_noted(audit, site):
    shell = '<!doctype html><body><div id="root"></div><script src="/app.js"></script></body>'
    report = audit({"/route": Answer(shell, 404), "/gone": Answer("Not found", 404)})
    noted = [each.url for each in report.findings if each.rule == "app-route-not-found"]
    assert noted == [f"{site.url}/route"]


def test_language_hosts_that_were_left_out_are_named(audit, site):
    places = {"en": site.url, "de": "https://de.knots.example", "fr": "https://noeuds.example"}
    head = "".join(f'<link rel="alternate" hreflang="{x}" href="{places[x]}/w/a">' for x in places)
    report = audit(knots("a", head=head))
    assert report.language_hosts == ["de.knots.example", "noeuds.example"]
    assert "de.knots.example, noeuds.example" in report.caveats[0]
    assert rules(report.findings).count("language-left-out") == 2


def test_having_no_sitemap_is_one_finding_so_a_sound_new_video_is_not_new(audit, site):
    audit(knots("ab"))
    report = audit(knots("abc"))
    assert [x.url for x in report.findings if x.rule == "not-in-sitemap"] == [f"{site.url}/"]
    assert (report.added_count, report.new_count) == (1, 0)


@pytest.mark.parametrize(
    ("head", "fixed"),
    [(markup("a"), ["missing-property"]), ("", [])],
    ids=["mended", "removed"],
)
def test_markup_is_fixed_only_if_it_is_still_there(audit, head, fixed):
    audit(knots("a", head=markup("a", uploadDate=None)))
    assert rules(audit(knots("a", head=head)).fixed) == fixed


def test_taking_an_invalid_date_away_does_not_fix_it(audit):
    audit(knots("a", head=markup("a", uploadDate="soon")))
    assert audit(knots("a", head=markup("a", uploadDate=None))).fixed == []


UNSEEN_PLAYERS = {
    "template": f"<template>{player('a')}</template>",
    "noscript": f"<noscript>{player('a')}</noscript>",
    "data": '<div id="app"></div><script type="application/json">'
    '{"video": {"src": "/v/a.mp4", "poster": "/t/a.png"}}</script>',
    "placeholder": '<div class="player" data-video-src="/v/a.mp4" data-poster="/t/a.png"></div>',
    "lightbox": '<a href="/v/a.mp4" data-fancybox><img src="/t/a.png" alt=""></a>',
}


@pytest.mark.parametrize("body", UNSEEN_PLAYERS.values(), ids=UNSEEN_PLAYERS)
def test_a_player_that_is_not_in_the_page_is_not_plainly_eligible(audit, body):
    report = audit({"/w/a": page(body, "Knot a", markup("a"))})
    assert report.funnel.listed == 1
    doubts = {"player-placeholder", "script-only", "player-not-seen", "click-to-load"}
    assert len(doubts.intersection(rules(report.findings))) == 1
    assert not report.eligible or "only a browser could confirm" in report.caveats[0]
    assert "Google can show" not in summary_text()


FAULTY_MARKUP = {
    "name": ["{{ video.title }}", {"text": "Knot"}],
    "description": ["undefined", "[object Object]", {"text": "How to tie it."}],
    "thumbnailUrl": ["${poster}", {"src": "/t/x.png", "width": 160}],
    "uploadDate": ["null", "5 March 2024", {"value": "2024-03-05"}],
    "duration": ["1:05", "NaN", {"value": "PT65S"}],
    "embedUrl": ["{{ embed }}"],
    "expires": ["%EXPIRES%"],
}


def test_an_object_is_invalid_whatever_its_keys(audit):
    head = markup("a", description={"rendered": "How to tie it."}, duration={"seconds": 65})
    assert rules(audit(knots("a", head=head)).findings).count("invalid-value") == 2


def test_placeholders_and_objects_are_invalid_and_the_markup_to_paste_mends_them(audit, site):
    cases = [{name: value} for name, values in FAULTY_MARKUP.items() for value in values]
    dated = f'<meta property="article:published_time" content="{WHEN}">'
    pages = {
        f"/w/{n}": video_page(n, head=dated + markup(n, inLanguage="cy", **case))
        for n, case in enumerate(cases)
    }
    first = audit(pages, ignore=["not-in-sitemap", "no-video-sitemap"])
    invalid = {each.url for each in first.findings if each.rule == "invalid-value"}
    assert [case for n, case in enumerate(cases) if f"{site.url}/w/{n}" not in invalid] == []
    for video in first.videos:
        assert (video.markup["inLanguage"], video.markup_lacks) == ("cy", [])
        number = video.loc.rpartition("/")[2]
        pasted = f'<script type="application/ld+json">{json.dumps(video.markup)}</script>'
        pages[f"/w/{number}"] = video_page(number, head=dated + pasted)
    second = audit(pages, ignore=["not-in-sitemap", "no-video-sitemap"])
    assert (second.findings, second.eligible) == ([], len(cases))


def test_talks_and_transcripts_are_watch_pages_but_an_events_page_is_not(audit, site):
    event = {"@context": "https://schema.org", "@type": "Event", "name": "Rope Fair"}
    event["offers"] = {"@type": "Offer", "price": "20"}
    transcript = f"<h2>Transcript</h2>{words(1200, 'hemp')}"
    report = audit(
        {
            "/2024/sessions/splices": page(words(200) + player("talk"), "Splices at scale"),
            "/learn/hitch": page(player("hitch") + transcript, "The clove hitch"),
            "/fair": page(
                player("fair") + '<a href="/tickets">Buy tickets</a>',
                "Rope Fair",
                f'<script type="application/ld+json">{json.dumps(event)}</script>',
            ),
            "/notes/tar": page(words(200, "tar") + player("tar"), "On tar"),
        }
    )
    assert {each.loc.removeprefix(site.url): each.watch_page for each in report.videos} == {
        "/2024/sessions/splices": True,
        "/learn/hitch": True,
        "/fair": False,
        "/notes/tar": False,
    }


@pytest.mark.parametrize(("posts", "watch_pages"), [(0, 6), (10, 4)], ids=["talks", "a blog"])
def test_a_template_that_is_made_for_one_video_decides_for_its_longer_pages(
    audit, posts, watch_pages
):
    pages = {
        f"/2024/p{n}": themed(page(words(length, f"yarn {n}") + player(n), f"Yarn {n}"))
        for n, length in enumerate([20, 30, 40, 50, 200, 250])
    }
    pages |= {f"/2024/t{n}": themed(page(words(90, n) + links("/"), n)) for n in range(posts)}
    report = audit(pages)
    assert (report.funnel.found, report.funnel.watch_page) == (6, watch_pages)


@pytest.mark.parametrize("kind, path", [("thumbnail", "/t/a.png"), ("media", "/v/a.mp4")])
def test_a_file_that_is_closed_and_dead_needs_both_fixes(audit, kind, path):
    closed = f"User-agent: Googlebot\nDisallow: {path}\n"
    report = audit(knots("a"), {"/robots.txt": closed, path: Answer("", 404)})
    assert sorted(report.videos[0].obstacles) == [f"{kind}-blocked", f"{kind}-dead"]
    assert [(x.gained, x.needing_more) for x in report.fixes] == [(0, 1), (0, 1)]


def test_a_file_that_is_closed_to_all_robots_is_not_requested(audit, site):
    report = audit(knots("a"), {"/robots.txt": "User-agent: *\nDisallow: /t/\n"})
    assert report.videos[0].obstacles == ["thumbnail-blocked"]
    assert "/t/a.png" not in [hit.path for hit in site.hits]


@pytest.mark.parametrize(
    "old, new",
    [
        (" src=", " data-cookieblock-src="),
        (" poster=", " lang="),
        ("</head>", '<link rel="canonical" href="/"></head>'),
    ],
    ids=["consent", "no poster", "wrong canonical"],
)
def test_of_two_copies_the_sound_one_is_kept(audit, site, old, new):
    sound = page(player("a"), "Knot a")
    report = audit({"/a": sound.replace(old, new), "/again/a": sound})
    assert [(x.loc, x.eligible) for x in report.videos if x.best] == [(f"{site.url}/again/a", True)]


def test_a_pattern_to_ignore_that_fits_no_url_is_reported(audit):
    report = audit(knots("a"), ignore=["noindex", "noindex:/w/*", "*:/W/*"])
    [message] = [x.message for x in report.findings if x.rule == "pattern-unmatched"]
    assert "--ignore *:/W/*" in message
