import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.rules.page_rules import page_findings
from tests.pipelines.rules.judging import (
    TITLE,
    declared,
    judged,
    meta,
    obstacles,
    page,
    player,
    prose,
    video_object,
)

PLAYER = player()
OTHERS = "".join(map(player, ("hitch", "bend", "splice")))
VIDEO_TYPE = meta("og:type", "video.other") + meta("og:video", "/v/bowline.mp4")
TEASERS = "".join(
    f'<div><h3><a href="/knot/{n}">Another knot</a></h3>{prose(52)}</div>' for n in range(20)
)
PICTURES = '<img src="/still.jpg" width="800">' * 4
LONG = prose(1200)
CELL = "td"

WATCH_PAGES = {
    "a one-video post": page(PLAYER + prose(100), declared("BlogPosting")),
    "a short introduction": page(prose(60) + PLAYER),
    "a long description": page(PLAYER + prose(400), video_object()),
    "a platform's page": page(PLAYER + LONG, VIDEO_TYPE + video_object()),
    "a script-built player": page('<div id="app"></div>', VIDEO_TYPE, heading=""),
    "a main entity": page(
        prose(250), declared("WebPage", mainEntity={"@type": "VideoObject"}) + video_object()
    ),
    "a player in the page's header": page(prose(50), video_object()).replace(
        "<main>", f"<header>{PLAYER}</header><main>"
    ),
    "a video post's class": page(PLAYER + prose(300), body='class="single single-format-video"'),
    "a title that says video": page(PLAYER + prose(300), heading="<h1>Video: the bowline</h1>"),
    "a transcript under a heading": page(f"{PLAYER}<h2>Full transcript</h2>{LONG}"),
    "a transcript under a wrapped heading": page(
        f"{PLAYER}<div><div><h3>Transkript</h3></div></div><div>{LONG}</div>"
    ),
    "a transcript under a bold line": page(f"{PLAYER}<p><strong>Transcript:</strong></p>{LONG}"),
    "a transcript in its box": page(f'{PLAYER}<div id="video-transcript">{LONG}</div>'),
    "a labelled transcript": page(f'{PLAYER}<section aria-label="Transcript">{LONG}</section>'),
    "a folded transcript": page(f"{PLAYER}<details><summary>Text</summary>{LONG}</details>"),
    "timed lines": page(PLAYER + LONG.replace("<p>", "<p>[12:30] ")),
    "timed lines in spans": page(PLAYER + LONG.replace("<p>", "<p><span>12:30</span> ")),
    "comments in their box": page(f'{PLAYER}<ol class="comment-list">{prose(900, "li")}</ol>'),
    "comments under a heading": page(f"{PLAYER}<section><h2>31 comments</h2>{LONG}</section>"),
    "timed rows": page(
        f"{PLAYER}<table>{f'<tr><td>00:12</td>{prose(26, CELL)}</tr>' * 40}</table>"
    ),
    "comments as articles": page(PLAYER + f"<article>{prose(52)}</article>" * 20),
    "teasers without headings": page(PLAYER + TEASERS.replace("h3>", "div>")),
    "hidden text": page(f'<div style="display: none">{LONG}</div>{PLAYER}<div hidden>{LONG}</div>'),
    "teasers": page(PLAYER + TEASERS),
    "related players in their box": page(f'{PLAYER}<div class="related-videos">{OTHERS}</div>'),
    "related players under a heading": page(f"{PLAYER}<h2>More videos</h2>{OTHERS}"),
    "a sidebar and a footer": page(PLAYER, after=f"<aside>{OTHERS}</aside><footer>{LONG}</footer>"),
    "the titled one of several": page(PLAYER + OTHERS, video_object()),
    "a promo in the sidebar first": page(f"<aside>{player('promo')}</aside>{PLAYER}"),
}

OTHER_PAGES = {
    "several players in a library's boxes": (
        page("".join(f'<div class="captions-box">{player(x)}</div>' for x in ("hitch", "bend"))),
        "several-videos",
    ),
    "several players that a script has hidden": (
        page(OTHERS.replace("<video", '<video style="display: none"')),
        "several-videos",
    ),
    "a video at an article's foot": (page(LONG + PLAYER), "article"),
    "a video at an article's head": (page(PLAYER + LONG, video_object()), "article"),
    "a news story's lead video": (
        page(PLAYER + prose(260), declared("NewsArticle") + video_object()),
        "article",
    ),
    "an article in line breaks": (
        page(f"<div>{PLAYER}</div>" + LONG.replace("<p>", "").replace("</p>", "<br>")),
        "article",
    ),
    "an article in Japanese": (
        page(PLAYER + f"<p>{'もやい結びの結び方です。' * 90}</p>"),
        "article",
    ),
    "an article after related links": (
        page(f"{PLAYER}<h3>Related</h3><ul><li>Knots</li></ul>{LONG}"),
        "article",
    ),
    "an article after a transcript": (
        page(f"{PLAYER}<h2>Transcript</h2>{prose(52)}<h2>History</h2>{LONG}"),
        "article",
    ),
    "an article with a sidebar": (
        page(f'<div class="has-sidebar">{PLAYER}</div><div class="has-sidebar">{LONG}</div>'),
        "article",
    ),
    "a script-built article": (
        page("", declared("NewsArticle") + video_object(name="Another title")),
        "article",
    ),
    "a note that ends in a video": (page(prose(130) + PLAYER), "player-far-down"),
    "pictures before the video": (page(PICTURES + PLAYER), "player-far-down"),
    "a video in the sidebar": (
        page(prose(52), after=f"<aside>{PLAYER}</aside>"),
        "player-far-down",
    ),
    "an article that a plug-in calls a video": (
        page(PLAYER + LONG, VIDEO_TYPE + declared("Article") + video_object()),
        "article",
    ),
    "a recipe that a plug-in calls a video": (
        page(PLAYER + prose(300), VIDEO_TYPE + declared("Recipe")),
        "other-subject",
    ),
    "an article in a box that names its tags": (
        page(f'{PLAYER}<div class="post tag-cookies comments-open author-ann">{LONG}</div>'),
        "article",
    ),
    "a French how-to": (page(f"{PLAYER}<h2>Comment faire</h2>{LONG}"), "article"),
    "a landing page": (
        page(PLAYER + '<section><h2>Strong</h2><b>Holds</b><a href="/go">Go</a></section>' * 12),
        "article",
    ),
    "a news story behind a paywall": (
        page(PLAYER + prose(52), declared("NewsArticle")),
        "article",
    ),
    "ingredients": (page(f"{PLAYER}<h2>Ingredients</h2>{prose(52)}"), "other-subject"),
    "a product's link": (
        page(f'{PLAYER}<a href="/cart?add=1">Add to cart</a>'),
        "other-subject",
    ),
    "a recipe": (page(PLAYER, declared("Recipe") + video_object()), "other-subject"),
    "a product's og:type": (page(PLAYER, meta("og:type", "product")), "other-subject"),
    "a product's microdata": (
        page(f'<div itemscope itemtype="https://schema.org/Product">{PLAYER}</div>'),
        "other-subject",
    ),
    "a product's button": (page(f"{PLAYER}<button>Add to cart</button>"), "other-subject"),
    "a gallery": (page(OTHERS), "several-videos"),
    "a gallery of lightbox links": (
        page(
            "".join(
                f'<div class="tile"><a data-fancybox href="/v/{name}.mp4"><img src="/{name}.jpg">'
                f"</a><h3>The {name}</h3></div>"
                for name in ("hitch", "bend", "splice")
            )
        ),
        "several-videos",
    ),
    "two videos": (page(PLAYER + player("hitch")), "several-videos"),
    "a gallery with tags for its first video": (
        page(PLAYER + OTHERS, meta("og:video", "/v/bowline.mp4") + video_object(name="First")),
        "several-videos",
    ),
    "an archive of video posts": (
        page(
            "".join(
                f'<article><h2><a href="/{name}">The {name}</a></h2>{player(name)}</article>'
                for name in ("hitch", "bend")
            )
        ),
        "list",
    ),
    "a collection": (page(PLAYER, declared("CollectionPage")), "list"),
}


@pytest.mark.parametrize("html", WATCH_PAGES.values(), ids=WATCH_PAGES)
def test_watch_pages(html):
    found = judged(html)
    assert [one.video.content_loc for one in found.verdicts if not one.misplacements] == [
        "https://a.test/v/bowline.mp4"
    ]


@pytest.mark.parametrize(("html", "obstacle"), OTHER_PAGES.values(), ids=OTHER_PAGES)
def test_other_pages(html, obstacle):
    found = judged(html)
    assert not found.is_watch_page
    assert {obstacles(one)[0] for one in found.verdicts} == {obstacle}


@pytest.mark.parametrize(
    ("path", "is_one"),
    [
        ("/news/videos/bowline", True),
        ("/watch?id=7", True),
        ("/course/lessons/3", True),
        ("/%D0%B2%D0%B8%D0%B4%D0%B5%D0%BE/3", True),
        ("/video-production/", False),
        ("/blog/bowline", False),
    ],
)
def test_a_video_url_allows_more_text(path, is_one):
    assert judged(page(PLAYER + prose(400)), path).is_watch_page is is_one


@pytest.mark.parametrize(
    "path", ["/", "/en/", "/index.html", "/about", "/videos/", "/products/rope"]
)
def test_a_home_index_or_business_page_must_have_its_videos_title(path):
    assert not judged(page(PLAYER), path).is_watch_page
    assert judged(page(PLAYER, video_object()), path).is_watch_page


def test_a_recipe_on_a_video_page_is_a_watch_page():
    assert judged(page(PLAYER, declared("Recipe")), "/videos/bowline").is_watch_page


def test_the_second_video_of_a_watch_page_is_told_why():
    second = video_object("hitch", name=f"{TITLE} again") + player("hitch")
    found = judged(page(PLAYER + second, video_object()))
    assert list(map(obstacles, found.verdicts)) == [[], ["other-video"]]
    assert [one.video for one in page_findings(found) if one.rule == "not-a-watch-page"] == [
        "a.test/v/hitch.mp4"
    ]


def test_counting_stops_only_past_what_a_page_is_allowed():
    """This page has every point that needs no declaration."""
    titled = PLAYER.replace("<video", f'<video title="{TITLE}"')
    assert judged(page(titled + prose(450), body='class="format-video"')).is_watch_page
    assert not judged(page(titled + LONG, body='class="format-video"')).is_watch_page


def test_a_page_without_video_is_no_watch_page():
    assert not judged(page(prose(52))).is_watch_page


PIECES = (
    *(PLAYER, OTHERS, prose(130), PICTURES, TEASERS[:400], VIDEO_TYPE, video_object()),
    *("<div hidden>", "<aside>", "</div>", "<article>", "<a href=/b>", "<b>", "<li>", "</main>"),
    *("<h1>Knot</h1>", "<h2>Transcript</h2>", "<h3>Related</h3>", "<p>00:10", declared("Recipe")),
    *(f'<iframe {name}="https://youtu.be/Ab3_x9QwE-1"></iframe>' for name in (":src", "{a", "{}")),
)


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_page_is_the_watch_page_of_one_video_at_most(pieces):
    found = judged(page("".join(pieces), heading=""))
    assert sum(not one.misplacements for one in found.verdicts) == found.is_watch_page
    assert all(fault.value for one in found.verdicts for fault in one.misplacements)
    assert "has  " not in " ".join(finding.message for finding in page_findings(found))
