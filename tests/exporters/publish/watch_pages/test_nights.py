"""Watch pages of a live site, night after night."""

import shutil
from pathlib import Path

import pytest

import vidmap
from tests.exporters.publish.test_remote import endpoint, store  # noqa: F401
from tests.exporters.publish.watch_pages.articles import DATED, article, articles, pages_in
from tests.support.engines import KEY, IndexNow
from tests.support.pages import contents, json_ld, links, page, show, urlset, video_page
from tests.support.server import Answer

NAMES = ["bend", "hitch", "loop", "splice", "stopper"]
OUT = Path("out")


class Nights:
    """With `is_web_root`, the site serves the output folder and its home page links to it."""

    def __init__(self, runs, is_web_root):
        self.runs, self.is_web_root = runs, is_web_root
        self.site = articles(*NAMES)

    def deploy(self):
        show(self.runs.site, self.site)
        if self.is_web_root and OUT.exists():
            self.runs.site["/"] = page(links(*self.site, "/videos/"), "Home")
            for name, content in contents(OUT).items():
                self.runs.site[f"/{name.removesuffix('index.html')}"] = content

    def __call__(self, **options):
        self.deploy()
        return self.runs.crawl(**{"watch_pages": "videos"} | options)

    def names(self):
        """The videos that have a page, which must be just those that are listed on one."""
        pages = pages_in(OUT / "videos")
        locs = {loc for loc in self.runs.listed() if loc.startswith("/videos/")}
        assert locs == {f"/videos/{file.name}" for file in pages.values()}
        index = (OUT / "videos/index.html").read_text()
        assert index.count("<li>") == len(locs) and all(loc in index for loc in locs)
        return list(pages)


@pytest.fixture(params=[True, False], ids=["deployed", "not deployed"])
def night(request, runs):
    return Nights(runs, request.param)


@pytest.fixture
def web_root(runs):
    return Nights(runs, True)


def test_a_page_keeps_its_bytes_and_outlasts_its_title_and_the_state(night, runs):
    assert night().watch_pages == 5 and len(runs.listed()) == 5
    first, file = contents(OUT), pages_in(OUT / "videos")["bend"]
    assert night().written == []
    runs.lose_state()
    assert night().written == []
    night.site["/blog/bend"] = article("bend", title="A better bend")
    runs.lose_state()
    assert night(), runs.error
    assert contents(OUT).keys() == first.keys() and "<h1>A better bend" in file.read_text()
    assert runs.listed()[f"/videos/{file.name}"][0]["title"] == "A better bend"


def test_a_page_goes_with_its_video_or_for_a_page_of_the_sites_own(night, runs):
    night()
    del night.site["/blog/bend"]
    assert night().removed == 1 and night.names() == NAMES[1:]
    night.site["/watch/hitch"] = video_page("hitch")
    assert night(), runs.error
    assert night.names() == NAMES[2:] and "/watch/hitch" in runs.listed()
    expired = json_ld(name="Tying the loop", contentUrl="/v/loop.mp4", expires="2020-01-01")
    night.site["/blog/loop"] = article("loop", head=DATED + expired)
    assert night(), runs.error
    assert night.names() == NAMES[3:]


def test_a_removed_video_does_not_live_on_through_its_page_after_a_lost_state(web_root, runs):
    web_root()
    del web_root.site["/blog/bend"]
    runs.lose_state()
    assert web_root(), runs.error
    assert web_root.names() == NAMES[1:]


def test_an_article_that_fails_for_a_night_keeps_its_page(web_root, runs):
    web_root()
    before = contents(OUT)
    web_root.site["/blog/bend"] = Answer("", 403)
    assert web_root(), runs.error
    assert contents(OUT) == before
    runs.lose_state()
    assert web_root(), runs.error
    web_root.site |= articles("bend")
    assert web_root() and contents(OUT) == before


@pytest.mark.parametrize("has_state", [True, False])
def test_a_refused_night_writes_and_deletes_nothing(web_root, runs, has_state):
    web_root()
    before = contents(OUT)
    web_root.site |= {f"/blog/{name}": page("Soon.", name) for name in NAMES[1:]} | articles("new")
    if not has_state:
        runs.lose_state()
    assert web_root() is None and runs.status == 3 and contents(OUT) == before
    assert web_root(force=True) and web_root.names() == ["bend", "new"]


def test_the_pages_come_move_and_go_with_their_setting(web_root, runs):
    web_root(watch_pages=None)
    plain = contents(OUT)
    assert web_root() and web_root.names() == NAMES
    assert web_root(watch_pages=None) is None and "--forget watch-pages" in runs.error
    assert web_root(watch_pages="media/films"), runs.error
    assert list(pages_in(OUT / "media/films")) == NAMES and not list(OUT.glob("videos/*"))
    assert web_root(watch_pages=None, forget=["watch-pages"]), runs.error
    assert contents(OUT) == plain


def test_an_export_of_another_format_leaves_the_pages_alone(web_root, runs):
    web_root()
    before = contents(OUT)
    assert runs.export(format=["csv"]), runs.error
    assert runs.export(format=["mrss"], exclude=["/blog/bend"]), runs.error
    assert before.items() < contents(OUT).items()
    assert all(loc in (OUT / "videos.csv").read_text() for loc in runs.listed())


def test_an_export_can_add_the_pages(web_root, runs):
    web_root(watch_pages=None)
    assert runs.export(watch_pages="videos").watch_pages == 5 and web_root.names() == NAMES


def test_a_merged_sitemap_gains_and_loses_the_pages(web_root, runs, site):
    OUT.mkdir()
    (file := OUT / "sitemap.xml").write_text(urlset(*(site.url + x for x in web_root.site)))
    assert web_root(merge_into=file), runs.error
    pages = pages_in(OUT / "videos")
    assert list(pages) == NAMES and all(x.name in file.read_text() for x in pages.values())
    del web_root.site["/blog/bend"]
    assert web_root(merge_into=file), runs.error
    assert not pages["bend"].exists() and pages["bend"].name not in file.read_text()
    assert f"{site.url}/blog/hitch<" in file.read_text()


def test_a_bucket_gets_the_same_pages_as_a_folder(runs, site, store):  # noqa: F811
    store.mkdir("watch")
    store.pipe_file("watch/www/videos/ours-0123abcd.html", b"Ours")
    for names in (NAMES, NAMES[1:]):
        show(site, articles(*names))
        assert runs.crawl("s3://watch/www", watch_pages="videos"), runs.error
    runs.export(from_="s3://watch/www")
    held = {x.removeprefix("watch/www/"): store.cat_file(x) for x in store.find("watch")}
    assert held == contents(OUT) | {"videos/ours-0123abcd.html": b"Ours"} and len(held) == 7
    assert store.info("watch/www/videos/index.html")["ContentType"].startswith("text/html")


def test_submit_announces_the_pages_and_their_going(web_root, runs, site, serve):
    engine = IndexNow(serve())

    def announced():
        web_root(indexnow_key=KEY)
        web_root.deploy()
        vidmap.submit(state="state.sqlite", indexnow_key=KEY, indexnow_endpoint=engine.endpoint)
        return engine.take()

    urls = announced()
    assert urls == [f"{site.url}/videos/{x.name}" for x in pages_in(OUT / "videos").values()]
    del web_root.site["/blog/bend"]
    assert announced() == urls[:1]


def test_deleted_pages_are_written_again(web_root):
    web_root()
    before = contents(OUT)
    shutil.rmtree(OUT / "videos")
    assert web_root() and contents(OUT) == before


@pytest.mark.parametrize(
    "options",
    [
        {"cookie": ["member=12345678"]},
        {"output_url": "https://cdn.example.net/"},
        {"watch_pages": "../videos"},
        {"watch_pages": "https://example.com/videos"},
        {"timezone": "Mars/Olympus"},
        {"seek_param": "t=1&x"},
    ],
    ids=str,
)
def test_settings_that_cannot_work_stop_before_any_request(web_root, runs, site, options):
    assert web_root(**options) is None and runs.status == 2
    assert not site.hits and not list(OUT.rglob("*.html"))


@pytest.mark.parametrize(
    ("answer", "stays"),
    [
        (Answer("", 401), False),
        (Answer("", 302, headers={"Location": "/login?next=/blog/bend"}), False),
        (Answer("", 302, headers={"Location": "/maintenance"}), True),
        (Answer("", 403), True),
    ],
)
def test_a_page_goes_once_its_article_asks_for_a_login(web_root, answer, stays):
    web_root()
    web_root.site |= {"/blog/bend": answer, "/login": page(), "/maintenance": page()}
    assert web_root() and ("bend" in web_root.names()) == stays


def test_with_no_state_a_forgotten_flag_is_still_noticed(web_root, runs):
    web_root()
    runs.lose_state()
    assert not web_root(watch_pages=None) and "lost its watch page" in runs.error


def test_a_feed_beside_the_sitemap_changes_none_of_its_pages(web_root, runs):
    web_root(exclude="/blog/bend")
    before = contents(OUT / "videos")
    assert not web_root(format="mrss") and "--exclude /blog/bend" in runs.error
    Path("titles.csv").write_text("page,title\n/blog/hitch,For the podcast\n")
    assert runs.export(format="mrss", overrides="titles.csv")
    elsewhere = {"from_": "out", "output_url": f"{runs.site.url}/feeds/"}
    assert runs.export("out/feeds", format="mrss", **elsewhere)
    assert contents(OUT / "videos") == before
    assert list(contents(OUT / "feeds")) == ["video-feed.xml"]
