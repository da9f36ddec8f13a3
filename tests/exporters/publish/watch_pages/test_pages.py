"""What a watch page holds, and which videos get one."""

import json
from html import escape
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.exporters.publish.watch_pages.articles import (
    DATED,
    PROSE,
    PUBLIC,
    Build,
    article,
    articles,
    findings_on_pages,
    markup,
    parsed,
    player,
)
from tests.support.pages import OFFLINE, json_ld, page, video_page
from tests.support.reference import ROOT

CAPTIONS = """WEBVTT

00:00.000 --> 00:02.000
<v Ann>Take a turn.

00:02.000 --> 00:04.000
Haul &amp; hold.

00:09.000 --> 00:10.000
<v Bo>Right.
"""
TEMPLATE = "<!doctype html><html><head><title>{{ title }}</title></head><body>%s</body></html>"


def declared(name, /, **properties):
    return article(name, head=DATED + json_ld(contentUrl=f"/v/{name}.mp4", **properties))


def test_the_command_names_its_pages_and_says_to_link_to_them(build, vidmap):
    build.put(articles(*(f"knot{number}" for number in range(6))))
    command = "crawl", "dist", "-o", "dist", "--public-url", PUBLIC, "--watch-pages", "videos"
    before = build.contents()
    trial = vidmap(*command, *OFFLINE, "--dry-run").stdout
    assert build.contents() == before
    assert f"Link to {PUBLIC}/videos/ from" in vidmap(*command, *OFFLINE).stdout
    assert [file.name in trial for file in build.pages().values()] == [True] * 6


def test_a_page_has_the_videos_words_and_links_to_each_article(build):
    video = player("bend", '<track kind="captions" src="/bend.vtt">')
    again = article("sheet", video=video, title="Sheets and sails")
    build.crawl({"/blog/bend": article("bend", video=video), "/bend.vtt": CAPTIONS})
    build.crawl({"/blog/sheet": again})
    (file,) = build.pages().values()
    html, url = parsed(file), f"{PUBLIC}/videos/{file.name}"
    assert html.find("body/main")[0].get("src") == f"{PUBLIC}/v/bend.mp4"
    assert (
        html.xpath("//link[@rel='canonical']/@href|//*[@property='og:url']/@content") == [url] * 2
    )
    assert html.xpath("//nav//a/@href") == [
        f"{PUBLIC}/{path}/" for path in ("blog/bend", "blog/sheet", "videos")
    ]
    assert html.xpath("//section/p/text()") == ["Ann: Take a turn. Haul & hold.", "Bo: Right."]
    assert html.findtext(".//h1") == markup(file)["name"] == "Tying the bend"
    assert list(build.listed()) == [f"/videos/{file.name}"]


def test_only_a_video_for_everyone_with_words_and_a_picture_of_its_own_gets_a_page(build):
    Path("overrides.csv").write_text("video,watch_page,no_watch_page\nno.mp4,no,\nyes.mp4,,yes\n")
    signed = player("signed").replace(".mp4", ".mp4?Expires=4000000000&Signature=a&Key-Pair-Id=K")
    shared = {x: player(x).replace(f"/t/{x}", "/t/both") for x in ("one", "two")}
    pages = articles("open", "no", "yes") | {
        "/blog/members": declared("members", requiresSubscription=True),
        "/blog/priced": declared("priced", offers={"price": "2", "priceCurrency": "EUR"}),
        "/blog/signed": article("signed", video=signed),
        "/blog/hidden": article("hidden", head='<meta name="robots" content="noindex">'),
        "/blog/watch": video_page("watch"),
        **{f"/blog/{name}": article(name, video=video) for name, video in shared.items()},
    }
    build.crawl(pages, overrides=["overrides.csv"])
    assert list(build.pages()) == ["open"]
    stay = {"no", "yes", "members", "priced", "signed", "watch", "one", "two"}
    assert {loc.split("/")[2] for loc in build.listed() if "/blog/" in loc} == stay


def test_a_video_that_is_for_members_on_one_page_and_open_on_another_shows_only_the_open_one(build):
    members = json_ld(contentUrl="/v/bend.mp4", name="For members", requiresSubscription=True)
    club = article("club", video=player("bend"), head=DATED + members)
    build.crawl(articles("bend") | {"/blog/a-club": club})
    assert markup(build.pages()["bend"])["name"] == "Tying the bend"


def test_the_audit_does_not_take_a_page_for_a_copy_of_its_article(build):
    def post(name):
        lead = f"The {name} holds in wet rope, and comes undone with one hand after any load."
        html = article(name).replace("<article>", f"<article><p>{lead}</p>")
        return html.replace(f"All about Tying the {name}.", lead)

    build.crawl({f"/blog/{name}": post(name) for name in ("bend", "hitch")})
    audit = build.audit()
    assert (audit.eligible, findings_on_pages(audit)) == (2, [])


@pytest.mark.parametrize("field", ["name", "description"])
def test_videos_that_share_their_words_get_no_page(build, field):
    def head(name):
        own = {"name": f"Tying the {name}", "description": f"How the {name} is tied at sea."}
        shared = {field: "A knot that every sailor should know."}
        return DATED + json_ld(contentUrl=f"/v/{name}.mp4", **own | shared)

    alike = {f"/blog/{name}": article(name, head=head(name)) for name in ("hitch", "loop")}
    assert build.crawl(articles("bend") | alike), build.runs.error
    assert list(build.pages()) == ["bend"] and len(build.listed()) == 3


def test_an_owners_watch_page_that_begins_as_its_article_does_is_no_copy(build):
    lead = f"<p>This is the bend that joins two ropes of any size. {PROSE}</p>"
    story = page(f"<article>{lead}<p>{PROSE * 60}</p>{player('bend')}</article>", "The bend", DATED)
    own = page(f"<article>{player('bend')}{lead}</article>", "The bend", DATED)
    assert build.crawl({"/blog/bend": story, "/blog/bend-on-film": own}), build.runs.error
    assert "/blog/bend-on-film/" in build.listed() and not build.pages()


def test_restrictions_are_carried_over(build):
    limits = {"regionsAllowed": ["GB"], "expires": "2099-01-01T00:00:00+00:00"}
    limits["isFamilyFriendly"] = False
    robots = DATED + '<meta name="robots" content="nosnippet">'
    build.crawl({"/blog/a": declared("a", **limits), "/blog/b": article("b", head=robots)})
    a, b = build.pages().values()
    assert limits.items() <= markup(a).items()
    assert build.listed()[f"/videos/{a.name}"][0]["restriction"] == "GB"
    assert parsed(b).xpath("//meta[@name='robots']/@content") == ["nosnippet"]


def test_limits_on_previews_and_those_of_a_second_article_are_carried_over(build):
    rules = "max-image-preview:none, max-video-preview:0, noimageindex, max-snippet:-1"
    head = f'{DATED}<meta name="robots" content="{rules}"><meta name="rating" content="adult">'
    head += '<meta name="googlebot" content="unavailable_after: 2099-01-01">'
    second = json_ld(contentUrl="/v/a.mp4", regionsAllowed=["GB"])
    again = article("sheet", video=player("a"), head=head + second, title="Sheets and sails")
    build.crawl({"/blog/a": declared("a"), "/blog/sheet": again})
    (file,) = build.pages().values()
    assert parsed(file).xpath("//meta[@name='robots' or @name='rating']/@content") == [
        "max-image-preview:none, max-video-preview:0, noimageindex, unavailable_after: 2099-01-01",
        "adult",
    ]
    assert markup(file)["regionsAllowed"] == ["GB"]


@pytest.mark.parametrize("where", ["article", "part"])
def test_a_video_in_a_paywalled_article_gets_no_page(build, where):
    closed = {"isAccessibleForFree": "False"}
    about = closed if where == "article" else {"hasPart": [closed | {"cssSelector": ".paid"}]}
    head = DATED + json_ld(**{"@type": "NewsArticle"} | about)
    build.crawl(articles("open") | {"/blog/paid": article("paid", head=head)})
    assert list(build.pages()) == ["open"]


def test_a_folder_that_is_closed_to_google_is_refused(build):
    assert not build.crawl(articles("a") | {"/robots.txt": "User-agent: *\nDisallow: /videos/"})
    assert "robots.txt closes" in build.runs.error and not build.pages()


def test_a_video_with_no_date_gets_a_page_with_no_video_object(build):
    build.crawl({"/blog/bend": article("bend", head="")})
    assert "VideoObject" not in build.pages()["bend"].read_text() and build.audit().eligible == 1


def test_hosted_players_set_no_cookies(build):
    urls = "https://www.youtube.com/embed/aB3dE5fG7_-", "https://player.vimeo.com/video/700000001"
    for number, url in enumerate(urls):
        head = DATED + json_ld(embedUrl=url, thumbnailUrl=f"/t/{number}.png")
        video = f'<iframe src="{url}"></iframe>'
        build.put({f"/blog/{number}": article(number, video=video, head=head)})
    build.crawl()
    assert [parsed(file).find(".//iframe").get("src") for file in build.pages().values()] == [
        f"{urls[1]}?dnt=1",
        urls[0].replace("youtube", "youtube-nocookie"),
    ]
    audit = build.audit()
    assert (audit.eligible, findings_on_pages(audit)) == (2, [])


def test_each_language_has_a_page_in_its_own_words_and_direction(build):
    titles = {"de-AT": "Der Palstek", "ar": "عقدة الحبل", "fry": "De knoop"}
    for code, title in titles.items():
        html = article(code, video=player("bend"), title=title)
        build.put({f"/blog/{code}": html.replace('lang="en"', f'lang="{code}"')})
    build.crawl()
    pages = map(parsed, build.folder.glob("videos/bend-*"))
    said = {x.get("lang"): (x.get("dir"), x.findtext(".//h1"), x.findtext(".//h2")) for x in pages}
    assert said == {
        "de-AT": ("ltr", titles["de-AT"], "Mehr dazu"),
        "ar": ("rtl", titles["ar"], "Read more"),
        "fry": ("ltr", titles["fry"], "Read more"),
    }


def test_no_file_of_the_sites_own_is_replaced_or_deleted(build):
    ours = {"/videos/index.html": page("Ours"), "/videos/ours-0123abcd.html": page("Ours too")}
    assert build.crawl(articles("bend") | ours).watch_index == f"{PUBLIC}/videos/all-videos.html"
    assert all((build.folder / path[1:]).read_text() == text for path, text in ours.items())
    build.pages()["bend"].write_text(page("Mine now"))
    build.put(articles("hitch"))
    before = build.contents()
    assert build.crawl(force=True) is None and build.runs.status == 3
    assert build.pages()["bend"].name in build.runs.error and build.contents() == before


def test_inject_leaves_the_pages_alone_and_a_second_run_changes_nothing(build):
    build.crawl(articles("bend") | {"/blog/hitch": video_page("hitch", head=DATED)}, inject=True)
    before = build.contents()
    assert [name for name, text in before.items() if b"data-vidmap" in text] == [
        "blog/hitch/index.html"
    ]
    assert build.crawl(inject=True).written == [] and build.contents() == before


def test_a_pipelines_edits_reach_the_pages(build, vidmap, tmp_path):
    Path("mine.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "from crawler.settings import *\n"
        "ITEM_PIPELINES = {'mine.Editor': 300}\n"
        "class Editor:\n"
        "    def process_item(self, item):\n"
        "        if 'hitch' in item['title']:\n"
        "            raise DropItem('no')\n"
        "        item['title'] = item['title'].upper()\n"
        "        return item\n"
    )
    chapters = "<p>0:00 Lay<br>0:20 Turn<br>0:40 Haul</p>"
    build.put(articles("hitch") | {"/blog/bend": article("bend", chapters)})
    env = {"SCRAPY_SETTINGS_MODULE": "mine", "PYTHONPATH": str(tmp_path)}
    options = "--public-url", PUBLIC, "--watch-pages", "videos", *OFFLINE
    vidmap("crawl", "dist", "-o", "dist", *options, env=env)
    (written,) = map(markup, build.pages().values())
    assert written["name"] == "TYING THE BEND" and len(written["hasPart"]) == 3


def test_a_template_gets_its_variables_escaped_and_can_extend_another(build):
    Path("base.html").write_text(TEMPLATE % "{% block main %}{% endblock %}")
    names = [
        "title",
        "description",
        "url",
        "thumbnail",
        "date",
        "duration",
        "language",
        "direction",
        "index_url",
    ]
    body = "".join(f"<p>{{{{ {name} }}}}</p>" for name in names)
    body += "<p>{{ chapters[1].time }} {{ chapters[1].title }} {{ articles[0].url }}</p>"
    Path("watch.html").write_text(
        '{% extends "base.html" %}{% block main %}{{ player }}' + body + "{% endblock %}"
    )
    text = "0:00 Lay\n0:20 Turn\n0:40 Haul"
    source = declared("bend", name="Rope & rail <3", description=text, duration="PT65S")
    assert build.crawl({"/blog/bend": source}, watch_template="watch.html"), build.runs.error
    file = build.pages()["bend"]
    assert "<p>Rope &amp; rail &lt;3</p>" in file.read_text()
    assert parsed(file).xpath("//p/text()")[2:] == [
        *(f"{PUBLIC}/videos/{file.name}", f"{PUBLIC}/t/bend.png", "2024-02-11", "1:05", "en"),
        *("ltr", f"{PUBLIC}/videos/", f"0:20 Turn {PUBLIC}/blog/bend/"),
    ]
    assert markup(file)["name"] == "Rope & rail <3"


def test_the_manuals_template_makes_a_sound_watch_page(build):
    manual = (ROOT / "docs/watch-pages.md").read_text(encoding="utf-8")
    Path("watch.html").write_text(manual.partition("```html\n")[2].partition("```")[0])
    build.crawl(articles("bend"), watch_template="watch.html")
    audit = build.audit()
    assert (audit.eligible, findings_on_pages(audit)) == (1, [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "no template"),
        (TEMPLATE % "{{ player }}{% if %}", "line 1"),
        (TEMPLATE % "{{ player }}{{ titel }}", "titel"),
        (TEMPLATE % "{{ player }}{{ 1 / chapters|length }}", "watch.html"),
        (TEMPLATE % "{{ title }}", "no player"),
        (TEMPLATE.replace("</head>", "{{ head }}</head>") % "{{ title }}", "no player"),
        ("{{ player }}", "<head>"),
    ],
    ids=["absent", "syntax", "misspelt", "division", "no player", "only head", "fragment"],
)
def test_a_bad_template_writes_nothing(build, text, words):
    if text:
        Path("watch.html").write_text(text)
    assert build.crawl(articles("bend"), watch_template="watch.html") is None
    assert build.runs.status == 2 and words in build.runs.error
    assert sorted(build.contents()) == ["blog/bend/index.html", "index.html"]


HOSTILE = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "{{ 7*7 }}"]
HOSTILE += ["<!--", "a < b & c", "&amp;lt;", "\u2028", "🪢", "]]>", "\\", "'", "../..", "結び"]
WORDS = st.lists(st.sampled_from(HOSTILE), max_size=3).map(" ".join)
VIDEOS = st.fixed_dictionaries(
    {"name": WORDS, "uploadDate": st.sampled_from(["2024-03-31", "2024-03-05T10:00:00Z", None])},
    optional={
        "author": st.sampled_from(["Ann", {"@type": "Person", "name": "Bo", "url": "/bo"}]),
        "duration": st.integers(1, 4000).map("PT{}S".format),
        "hasPart": st.lists(
            st.fixed_dictionaries(
                {"name": WORDS, "startOffset": st.integers(0, 90)},
                optional={"endOffset": st.integers(0, 200)},
            ),
            max_size=4,
        ),
        "publication": st.fixed_dictionaries(
            {"isLiveBroadcast": st.booleans(), "startDate": st.just("2024-03-05T10:00:00Z")},
            optional={"endDate": st.sampled_from(["2024-03-05T09:00:00Z", "2099-01-01T00:00:00Z"])},
        ),
    },
)


@settings(max_examples=4, suppress_health_check=list(HealthCheck), phases=["generate"])
@given(videos=st.lists(VIDEOS, min_size=20, max_size=20))
def test_what_vidmap_writes_passes_its_own_audit(tmp_path_factory, monkeypatch, videos):
    monkeypatch.chdir(tmp_path_factory.mktemp("random"))
    build = Build()
    for at, video in enumerate(videos):
        title = f"Knot {at} {video['name']}"
        data = {"@type": "VideoObject", **video, "name": title, "contentUrl": f"/v/k{at}.mp4"}
        script = json.dumps(data).replace("<", "\\u003c")
        head = f'{DATED}<script type="application/ld+json">{script}</script>'
        build.put({f"/blog/k{at}": article(f"k{at}", head=head, title=escape(title))})
    build.crawl(timezone="Europe/Berlin")
    listed = build.listed()
    for file in build.pages().values():
        html, title = parsed(file), listed[f"/videos/{file.name}"][0]["title"]
        assert html.findtext(".//h1") == markup(file)["name"] == title
        assert len(html.xpath("//script")) == 2 and not html.xpath("//img|//*[@onerror]")
    audit = build.audit()
    assert (len(build.pages()), audit.eligible, findings_on_pages(audit)) == (20, 20, [])
