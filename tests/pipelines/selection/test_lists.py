"""Which page lists a video, judged from what the pages hold."""

import pytest

from pipelines.model.verdicts import PageRole
from tests.pipelines.selection.sites import clip, embed, html, judged, listed, meta, post, rules_of

TEXT = "<p>Chop from both faces, and pare to the line.</p>"
MORTISE = post("Cutting a mortise", clip("img_4410") + TEXT)
LINK = '<a href="/mortise/">Cutting a mortise</a>'
TEASERS = {
    "a linked heading": f"<h2>{LINK}</h2>{{player}}",
    "a heading in a link": '<a href="/mortise/"><h1>Cutting a mortise</h1></a>{player}<p>Chop.</p>',
    "a whole post": f"<h2>{LINK}</h2>{TEXT * 20}<h3>The result</h3>{{player}}",
    "a small heading": f"<h4>{LINK}</h4>{TEXT}<h3>The result</h3>{{player}}",
    "a subheading that links away": (
        f'<h2>{LINK}</h2>{TEXT}<h3><a href="https://tools.example/">Chisels</a></h3>{{player}}'
    ),
    "a heading below": f"<article>{{player}}<h3>{LINK}</h3></article>",
    "a plain link": f"<div>{{player}}{LINK}</div>",
    "a link to read on": "<div><h2>Cutting a mortise</h2>{player}<a href=/mortise/>More</a></div>",
}


@pytest.mark.parametrize("teaser", TEASERS)
def test_a_list_yields_to_the_post(teaser):
    archive = post("Joints", TEASERS[teaser].format(player=clip("img_4410")))
    assert list(listed({"/j": archive, "/mortise/": MORTISE})) == ["/mortise/"]
    assert judged({"/j": archive, "/mortise/": MORTISE})[0]["/j"].role is PageRole.LIST
    closed = post("Cutting a mortise", clip("img_4410"), meta("robots", "noindex"))
    assert listed({"/j": archive, "/mortise/": closed}) == {}


def test_a_post_does_not_yield_to_the_category_that_it_links_to():
    linking = post("Cutting a mortise", f'<p><a href="/j">Joints</a></p>{clip("a")}{TEXT}')
    archive = post("Joints", f'<h2><a href="/mortise/">Cutting a mortise</a></h2>{clip("a")}')
    assert list(listed({"/j": archive, "/mortise/": linking})) == ["/mortise/"]


@pytest.mark.parametrize(
    ("path", "copy"),
    [
        (
            "/mortise/kommentare-2/",
            post("Cutting a mortise", clip("img_4410") + TEXT + "<p>Thanks!</p>"),
        ),
        (
            "/mortise/2/",
            post("Cutting a mortise (page 2)", clip("img_4410") + "<p>Now for the tenon.</p>"),
        ),
        ("/mortise/img_4410/", post("img_4410", clip("img_4410"))),
        ("/mortise/chisel-work/", post("Chisel work", clip("img_4410"))),
        ("/?attachment_id=7", post("img_4410", clip("img_4410"))),
        ("/img_4410/", post("img_4410", clip("img_4410") + "<p>Uploaded from my phone.</p>")),
        ("/m", MORTISE),
    ],
)
def test_pages_with_the_same_content_count_once(path, copy):
    pages = {"/": html('<a href="/mortise/">Mortise</a>'), "/mortise/": MORTISE, path: copy}
    assert list(listed(pages)) == ["/mortise/"]


def test_a_post_keeps_its_video_though_its_canonical_is_its_last_comment_page():
    def comments(number):
        canonical = f'<link rel="canonical" href="/mortise/comment-page-{number}/">'
        return post("Cutting a mortise", clip("a") + TEXT, canonical)

    pages = {f"/mortise/comment-page-{n}/": comments(n) for n in (2, 3)} | {
        "/mortise/": comments(3)
    }
    assert list(listed(pages)) == ["/mortise/"]


def test_a_page_is_no_list_if_the_heading_above_its_video_leads_to_a_page_without_it():
    pages = {
        "/a": post("Oars", f'<h3><a href="/b">Paint</a></h3>{clip("a")}'),
        "/b": post("Paint", ""),
    }
    assert listed(pages)["/a"][0].title == "Oars"
    assert judged(pages)[0]["/a"].role is not PageRole.LIST


def test_a_gallery_that_names_its_videos_beats_a_page_that_does_not():
    named = "".join(f"<h2>Film {name}</h2>{embed(n)}" for n, name in enumerate("ABCD"))
    pages = {"/films": post("Films", named), "/old": post("Old", embed(0) + embed(1) + embed(2))}
    assert {path: len(videos) for path, videos in listed(pages).items()} == {"/films": 4}


def test_a_teaser_is_listed_if_its_page_has_no_video():
    slide = '<li data-youtube="https://youtu.be/Kn0t_x9Qw0{0}"><h3>Boat {0}</h3>'
    slide += '<a href="/{0}">More</a></li>'
    pages = {
        "/work": post("Work", slide.format(1) + slide.format(2)),
        "/1": post("One", embed(1)),
        "/2": post("Two", TEXT),
    }
    titles = {path: [video.title for video in videos] for path, videos in listed(pages).items()}
    assert titles == {"/1": ["One"], "/work": ["Boat 2"]}


def test_a_teaser_for_a_page_with_another_video_has_a_finding():
    slide = '<li data-youtube="https://youtu.be/Kn0t_x9Qw01"><a href="/2">More</a></li>'
    pages = {"/work": post("Work", slide), "/2": post("Two", embed(2) + TEXT)}
    assert rules_of(pages) == ["listed-nowhere"]
    assert rules_of(pages | {"/1": post("One", embed(1) + "<p>The first of the two.</p>")}) == []


def test_only_the_home_page_can_name_its_translations():
    default = '<link rel="alternate" hreflang="x-default" href="/">'
    pages = {
        "/": html("", head='<link rel="alternate" hreflang="de" href="/de/">'),
        "/de/": post("Willkommen", clip("a") + "<p>Wir bauen Boote aus Holz.</p>", default),
        "/mortise/": post("Cutting a mortise", clip("a") + TEXT, default),
    }
    assert list(listed(pages)) == ["/mortise/"]


def test_a_video_in_many_articles_is_listed_once():
    pages = {f"/p/{n}": post(f"Story {n}", clip("e") * (n < 10)) for n in range(30)}
    assert list(listed(pages)) == ["/p/0"]


def test_a_video_on_half_of_a_small_site_is_listed_once():
    pages = {f"/{n}": post(f"Shoe {n}", clip("e") * (n < 4)) for n in range(7)}
    assert list(listed(pages)) == ["/0"]


def test_a_page_with_teasers_under_its_own_video_is_no_list():
    teaser = f"<h2>Up next</h2><div><h3>{LINK}</h3>{clip('img_4410')}</div>"
    page = judged({"/a": post("Oars", clip("a") + teaser), "/mortise/": MORTISE})[0]["/a"]
    assert [video.title for video in page.entry().videos] == ["Oars"]
    assert page.role is not PageRole.LIST


def test_a_video_that_no_page_lists_has_one_finding():
    pages = {
        f"/{n}": post(f"Story {n}", TEXT) + f"<footer>{clip('promo')}</footer>" for n in range(5)
    }
    assert (listed(pages), rules_of(pages)) == ({}, ["listed-nowhere"])


def test_a_locked_video_has_a_finding():
    page = post("Film", '<div data-movie="/v/film.mp4" data-password="x"></div>')
    assert rules_of({"/film": page}) == ["locked-video"]


def test_a_page_that_only_gathers_two_posts_is_a_list():
    posts = {"/a": post("Oars", embed(1) + TEXT), "/b": post("Cleats", embed(2))}
    older = post("Older posts", f"{embed(1)}<p>Three coats.</p>{embed(2)}<p>Two turns.</p>")
    assert list(listed(posts | {"/page/2/": older})) == ["/a", "/b"]


@pytest.mark.parametrize(
    ("opener", "expected"),
    [("<div>{}</div>", {"/work": ["Launch day"]}), ("<footer>{}</footer>", {})],
)
def test_a_pop_up_belongs_to_the_part_of_the_page_that_opens_it(opener, expected):
    body = opener.format('<a data-toggle="modal" href="#film">Watch</a>')
    body += f'<div class="modal" id="film" role="dialog">{embed(1)}</div>'
    pages = listed({"/": html(body), "/work": html(body, "Launch day")})
    assert {path: [one.title for one in videos] for path, videos in pages.items()} == expected


def lesson(token, poster):
    return f'<video controls src="/lesson.mp4?token={token}" poster="/t/{poster}.png"></video>'


def test_posters_tell_whether_a_lone_token_is_an_id_or_a_signature():
    lessons = {f"/{n}": post(f"Lesson {n}", lesson(f"k{n}", n)) for n in range(12)}
    assert len(listed(lessons)) == 12
    assert len(listed({"/all": post("Lessons", lesson("a", 1) + lesson("b", 2))})["/all"]) == 2
    promo = {
        f"/{n}": html(f"<h1>Post {n}</h1><footer>{lesson(f'k{n}', 'promo')}</footer>")
        for n in range(12)
    }
    assert listed(promo) == {}


@pytest.mark.parametrize("path", ["/?c=3", "/knots/bowline/player"])
def test_pages_with_nothing_but_the_same_player_are_one(path):
    pages = {"/knots/bowline": post("The bowline", embed(1)), path: post("Bends", embed(1))}
    assert list(listed(pages)) == ["/knots/bowline"]


def test_a_bare_front_page_is_no_original_of_the_pages_in_its_section():
    pages = {"/knots/": post("Knots", embed(1)), "/knots/bowline": post("The bowline", embed(1))}
    pages["/knots/hitch"] = post("The hitch", embed(2))
    assert list(listed(pages)) == ["/knots/bowline", "/knots/hitch"]
