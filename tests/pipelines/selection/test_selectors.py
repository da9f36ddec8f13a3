import pytest

import vidmap
from pipelines.errors import UsageError
from pipelines.selectors import Selectors
from tests.pipelines.selection.sites import clip, embed, judged, post, videos_on
from tests.pipelines.world import SITE
from tests.support.pages import add_videos, listed, video_page


def card(number, more=""):
    return f'<div><h2>Wrong {number}</h2>{embed(number)}<i class="x">Right {number}</i>{more}</div>'


def titles(page, css):
    return [video.title for video in videos_on(page, [{"page": "/films", "title": css}])]


def test_a_selector_is_read_within_each_card():
    assert titles(post("Films", card(1) + card(2)), ".x") == ["Right 1", "Right 2"]


def test_a_card_without_a_match_does_not_take_another_cards():
    page = post("Films", card(1) + f"<div><h2>Own</h2>{embed(2)}</div>")
    assert titles(page, ".x") == ["Right 1", "Own"]


def test_players_without_cards_are_paired_with_the_matches_in_order():
    page = post("Films", f"<q>One.</q>{embed(1)}<q>Two.</q>{embed(2)}")
    assert titles(page, "q::text") == ["One.", "Two."]


def test_any_field_is_read_in_the_card_or_else_the_page():
    details = '<b data-length="4:05"></b><img src="/own.jpg"><u>oak</u><u>ash</u>'
    page = post("Films", card(1, details) + card(2) + '<time datetime="2024-05-03">May</time>')
    rule = {"duration": "b::attr(data-length)", "thumbnail": "img", "tags": "u", "date": "time"}
    first, second = videos_on(page, [{"page": "/*"} | rule])
    assert (first.duration, first.thumbnail_loc, first.tag) == (
        245,
        f"{SITE}/own.jpg",
        ("oak", "ash"),
    )
    assert (second.duration, second.publication_date) == (None, "2024-05-03")


def test_a_selector_can_name_a_file_that_nothing_else_finds():
    page = post(
        "Films", '<p data-k="/stream/17"></p>', '<meta property="og:image" content="/a.png">'
    )
    [video] = videos_on(page, [{"page": "/*", "content_loc": "p::attr(data-k)"}])
    assert (video.content_loc, video.title) == (f"{SITE}/stream/17", "Films")


def test_what_never_matches_is_reported():
    rules = [
        {"page": "/films", "title": "h1", "description": ".none"},
        {"page": "/x/*", "title": "h1"},
    ]
    faults = judged({"/films": post("Films", clip("a"))}, rules)[1]
    assert [(fault.rule, fault.detail) for fault in faults] == [
        ("selector-unmatched", "description = '.none' on /films"),
        ("selector-unmatched", "title = 'h1' on /x/*"),
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"page": "/*", "title": "h1["}, "not a valid CSS selector"),
        ({"page": "/*", "title": "h1::before"}, "not a valid CSS selector"),
        ({"page": "/*", "title": "svg|a"}, "not a valid CSS selector"),
        ({"page": "/*", "title": ""}, "not a valid CSS selector"),
        ({"page": "/*", "title": 3}, "in quotes"),
        ({"page": "/*", "titel": "h1"}, "titel is not a field"),
        ({"page": "^(", "title": "h1"}, "regular expression"),
        ({"page": "/*"}, "names no field"),
        ({"title": "h1"}, "needs a page pattern"),
    ],
)
def test_an_invalid_rule_stops_with_its_line(rule, message):
    with pytest.raises(UsageError, match=f"line 7.*{message}"):
        Selectors([rule | {"line": {"": 7}}])


def test_a_changed_selector_has_unchanged_pages_read_again(site, tmp_path, out):
    add_videos(site, 1)
    site["/w/0"] = video_page(0, "<i>First</i><u>Second</u>")
    settings = tmp_path / "vidmap.toml"
    for css, title in (("i", "First"), ("u", "Second")):
        settings.write_text(f'[[selector]]\npage = "/w/*"\ntitle = "{css}"\n')
        vidmap.crawl(site.url, config=settings, out=out, state=tmp_path / "state", no_external=True)
        assert listed(out, site.url)["/w/0"][0]["title"] == title


@pytest.mark.parametrize(
    "body",
    [
        f"<i>Hello</i><i>Oars</i>{embed(1)}<i>Cleats</i>{embed(2)}",
        f"{embed(1)}<i>Oars</i>{embed(2)}<i>Cleats</i><i>Goodbye</i>",
    ],
)
def test_a_spare_match_does_not_give_every_video_the_first(body):
    videos = videos_on(post("Films", body), [{"page": "/*", "description": "i"}])
    assert [video.description for video in videos] == ["Oars", "Cleats"]


def test_a_label_before_a_value_is_passed_over():
    page = post("Films", f"{embed(1)}<i>Length: 4:05</i>")
    assert videos_on(page, [{"page": "/*", "duration": "i"}])[0].duration == 245


def test_an_invalid_selector_is_named_by_its_own_line(tmp_path):
    config = tmp_path / "vidmap.toml"
    rule = '[[selector]]\npage = "/*"\n\ntitle = "{}"\n'
    config.write_text(rule.format("h1") + rule.format("h1..name"))
    with pytest.raises(UsageError, match="rule on line 5: title on line 8"):
        vidmap.crawl(tmp_path, public_url=SITE, config=config, no_external=True, out=tmp_path)
