"""A page's own title, text and date, told from what the whole site shares."""

import pytest

from tests.pipelines.selection.sites import (
    clip,
    embed,
    html,
    judged,
    listed,
    meta,
    post,
    rules_of,
    videos_on,
)
from tests.support.pages import json_ld

BOATS = ["Dinghy", "Skiff", "Yawl"]
LEAD = "How we built the {} from larch and copper rivets."
THEMES = {
    "the site's name in an h1": ("{name} - Boatyard", "<h1>Boatyard</h1><h2>{name}</h2>"),
    "a linked logo": ("Boatyard", '<h1><a href="/">Boatyard</a></h1><h1>{name}</h1>'),
    "one title for all pages": ("Boatyard", "<h2>{name}</h2>"),
    "two h1s and one title": ("Boatyard", "<div><h1>Boatyard</h1></div><h1>{name}</h1>"),
    "the site's name first": ("Boatyard: {name}", ""),
    "a section and a tagline": ("{name} | Boats | Boatyard - wooden boats", "<h1>Boats</h1>"),
    "one title in two parts": ("Ann Lee | Portfolio", "<h1>{name}</h1>"),
    "a permalink sign": ("{name}", '<h1>{name}<a class="headerlink" href="#top">¶</a></h1>'),
    "a byline": ("{name}", "<h1>{name}</h1><p>Posted on 3 May 2024 by Ann in Boats.</p>"),
    "a tagline": ("Boatyard", "<p>Ann builds wooden boats by the estuary.</p><h2>{name}</h2>"),
    "a plea": ("{name}", "<h1>{name}</h1><p>Please support our work with a small gift.</p>"),
}


@pytest.mark.parametrize("theme", THEMES)
def test_title_and_description_are_the_pages_own(theme):
    title, top = THEMES[theme]
    shared = meta("description", "Wooden boats, built by hand.")
    pages = {"/": html("", "Boatyard - wooden boats", shared)} | {
        f"/{name}": html(
            f"{top.format(name=name)}<p>{LEAD.format(name)}</p>{embed(number)}",
            title.format(name=name),
            shared,
        )
        for number, name in enumerate(BOATS)
    }
    found = [(video.title, video.description) for [video] in listed(pages).values()]
    assert found == [(name, LEAD.format(name)) for name in BOATS]


def test_pages_without_video_show_the_template_to_a_sites_only_video():
    shared = meta("description", "Wooden boats, built by hand.") + meta("og:image", "/yard.png")
    pages = {f"/{name}": html("", f"{name} ~ The Yard", shared) for name in BOATS}
    pages["/film"] = html('<video controls src="/a.mp4"></video>', "Launch ~ The Yard", shared)
    [verdict] = judged(pages)[0]["/film"].verdicts
    assert (verdict.video.title, verdict.fallbacks) == ("Launch", ["description", "thumbnail_loc"])
    assert rules_of(pages) == ["boilerplate-description"]


def test_a_series_keeps_its_name():
    pages = {f"/{n}": post(f"Lofting - Week {n}", embed(n)) for n in range(12)}
    assert listed(pages)["/3"][0].title == "Lofting - Week 3"


def test_a_new_page_changes_no_other_entry():
    pages = {
        f"/{n}": post(name, embed(n) + f"<p>{LEAD.format(name)}</p>")
        for n, name in enumerate(BOATS)
    }
    more = listed(pages | {"/new": post("Ketch", embed(9) + f"<p>{LEAD.format('Ketch')}</p>")})
    assert more.pop("/new") and more == listed(pages)


@pytest.mark.parametrize(
    ("caption", "title"),
    [
        ("Hanging the rudder", "Hanging the rudder"),
        ("The rudder hangs on two bronze pins.", "Steering"),
        *((credit, "Steering") for credit in ("Video: Ann Lee", "Shot by Ines", "© Boatyard 2024")),
    ],
)
def test_a_caption_is_the_title_only_if_it_names_the_video(caption, title):
    [video] = videos_on(
        post("Steering", f"<figure>{clip('a')}<figcaption>{caption}</figcaption></figure>")
    )
    assert video.title == title


@pytest.mark.parametrize(
    "stated",
    [
        "Steering",
        "Steering - Boatyard",
        "https://youtu.be/Kn0t_x9Qw01",
        "[embed]https://youtu.be/a[/embed]",
    ],
)
def test_a_description_that_says_nothing_gives_way_to_the_lead(stated):
    [video] = videos_on(
        post("Steering", embed(1) + "<p>Two pins hold it.</p>", meta("description", stated))
    )
    assert video.description == "Two pins hold it."


def test_escaped_text_stays_as_the_reader_sees_it():
    name = "&lt;b&gt;Bold&lt;/b&gt; &amp;amp; more"
    [video] = videos_on(post(name, f"{clip('a')}<p>Write {name} in the page.</p>"))
    assert (video.title, video.description) == (
        "<b>Bold</b> &amp; more",
        "Write <b>Bold</b> &amp; more in the page.",
    )


TIME = '<time datetime="2024-05-03">3 May</time>'
OTHER_TIME = '<time datetime="2020-01-01">1 January</time>'


@pytest.mark.parametrize(
    ("body", "head", "date"),
    [
        ("", meta("article:published_time", "2024-05-03"), "2024-05-03"),
        (
            "",
            json_ld(**{"@type": "Article", "datePublished": "2024-05-03"}),
            "2024-05-03",
        ),
        (f"<p>Posted {TIME}</p>", "", "2024-05-03"),
        (
            f'<time class="updated" datetime="2025-01-01"></time><footer>{TIME}</footer>',
            "",
            "2024-05-03",
        ),
        (f'<ol class="comments"><li>{OTHER_TIME}</li></ol>', "", None),
        (f'<article><h3><a href="/other">Other</a></h3>{OTHER_TIME}</article>', "", None),
        (f'<ul><li><a href="/other">Other</a> {OTHER_TIME}</li></ul>', "", None),
        (f"<p>She was launched on {OTHER_TIME} in the rain.</p>", "", None),
        ("", meta("article:published_time", "2099-01-01"), None),
        (TIME + clip("b"), "", None),
    ],
)
def test_the_date_of_a_page_that_is_about_its_video(body, head, date):
    assert videos_on(post("Steering", clip("a") + body, head))[0].publication_date == date


def test_the_title_says_more_than_the_sites_tagline():
    tagline = meta("description", "Ann builds wooden boats by the estuary.")
    pages = {"/": html("", head=tagline), "/yawl": post("The yawl", clip("yawl"), tagline)}
    [video] = listed(pages)["/yawl"]
    assert video.description == "The yawl"
