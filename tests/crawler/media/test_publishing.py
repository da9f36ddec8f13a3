"""Which videos get a frame, and what becomes of it from run to run."""

import json
import shutil

import pytest

from tests.crawler.media.videos import BLUE, GREEN, RED, Picture, halves, plain, write, write_large
from tests.support.pages import contents, json_ld, listed, page, png, urlset, video_page
from tests.support.server import Answer

PUBLIC = "https://example.com"


@pytest.fixture
def one(gallery):
    """A site with one posterless video, of 3 seconds."""
    write(gallery.files / "a.mp4", [halves()] * 30)
    gallery.serve()
    gallery.show("a.mp4")
    return gallery


@pytest.fixture
def without_av(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/sitecustomize.py").write_text("import sys; sys.modules['av'] = None")
    return {"PYTHONPATH": str(tmp_path / "plain")}


def image(path):
    return f'<meta property="og:image" content="{path}">'


def test_only_a_listed_video_with_no_thumbnail_of_its_own_is_read(gallery):
    site, clip = gallery.site, write(gallery.files / "a.mp4", [halves()] * 30)

    def titled(name, **properties):
        return json_ld(name=f"Knot {name}.mp4", contentUrl=f"/v/{name}.mp4", **properties)

    own = {
        "poster": {"attributes": 'poster="/own.png"'},
        "card": {"head": image("/card.png") + '<meta property="og:video" content="/v/card.mp4">'},
        "article": {"head": image("/article.png")},
        "subject": {"head": image("/subject.png") + titled("subject")},
    }
    framed = {
        "bare": {},
        "dead-poster": {"attributes": 'poster="/gone.png"'},
        "logo": {"head": image("/logo.png") + titled("logo")},
        "shared": {"head": image("/site.png") + titled("shared")},
        "timed": {"head": image("/site.png") + titled("timed", duration="PT1M")},
    }
    unlisted = {"noindex": {"head": '<meta name="robots" content="noindex">'}}
    for name in ("own", "card", "subject", "article", "logo", "site"):
        site[f"/{name}.png"] = png()
    for name, markup in (own | framed | unlisted).items():
        site[f"/v/{name}.mp4"] = clip
        gallery.show(f"{name}.mp4", **markup)
    videos = gallery.crawl()
    assert {name: video.get("duration") for name, video in videos.items()} == (
        dict.fromkeys(own | framed, "3") | {"timed": "60"}
    )
    (frame,) = gallery.frames()
    for name, video in videos.items():
        is_frame = video["thumbnail_loc"] == f"{site.url}/video-thumbnails/{frame}"
        assert is_frame == (name in framed) == ("frame-used" in gallery.findings(name))
    assert all(site.paths().count(f"/v/{name}.mp4") == 1 for name in own | unlisted)
    assert not any("video-thumbnails" in path for path in site.paths())


def test_a_file_is_read_again_only_when_it_has_changed(gallery):
    write_large(gallery.files / "a.mp4", 2)
    gallery.serve()
    gallery.show("a.mp4")
    served = gallery.site.routes["/v/a.mp4"]
    gallery.crawl("--recheck-after", "0")
    before, served.sent = contents(gallery.out), 0
    gallery.crawl("--recheck-after", "0")
    assert contents(gallery.out) == before and 0 < served.sent <= 40 * 1024
    write(gallery.files / "a.mp4", [halves(GREEN, RED)] * 10)
    assert gallery.picture(gallery.crawl()["a"]).halves == (GREEN, RED)
    assert len(gallery.frames()) == 1
    assert gallery.crawl()["a"]["duration"] == "1"
    assert "/v/a.mp4" not in gallery.site.paths()


def test_a_frame_survives_a_file_that_arrives_cut_short(gallery):
    whole = {
        name: write(
            gallery.files / name, [plain()] * 5 + [halves()] * 5 + [halves(GREEN)] * 50, codec=codec
        )
        for name, codec in (("a.mp4", "libx264"), ("b.webm", "libvpx"))
    }
    gallery.serve()
    for name in whole:
        gallery.show(name)
    videos = gallery.crawl("--recheck-after", "0")
    for name, data in whole.items():
        (gallery.files / name).write_bytes(data[: len(data) // 2])
    assert gallery.crawl("--recheck-after", "0") == videos and len(gallery.frames()) == 2
    assert "media-corrupt" in gallery.findings("a").keys() & gallery.findings("b").keys()
    for name, data in whole.items():
        (gallery.files / name).write_bytes(data)
    assert gallery.crawl() == videos and "media-corrupt" not in gallery.findings("a")


def test_nothing_but_a_poster_removes_a_frame(one, tmp_path, without_av):
    videos = one.crawl("--recheck-after", "0")
    before, served = contents(one.out), one.site.routes["/v/a.mp4"]
    assert one.crawl("--no-check") == one.crawl("--recheck-after", "0", env=without_av) == videos
    one.site["/v/a.mp4"] = Answer("", 403)
    one.crawl()
    assert contents(one.out) == before
    shutil.rmtree(tmp_path / "state")
    one.crawl()
    assert contents(one.out) == before
    one.site["/v/a.mp4"], one.site["/own.png"] = served, png()
    one.show("a.mp4", attributes='poster="/own.png"')
    one.crawl()
    assert one.frames() == []


def test_an_entry_that_stands_in_for_its_page_keeps_its_frame(one, tmp_path):
    one.crawl()
    before = contents(one.out)
    shutil.rmtree(tmp_path / "state")
    one.site["/w/a"] = Answer("", 403)
    one.crawl("--force", "--no-check")
    assert contents(one.out) == before


@pytest.mark.parametrize("flags", [("--format", "mrss"), ("--merge-into", "out/pages.xml")])
def test_a_frame_stays_while_any_file_lists_it(one, vidmap, flags):
    one.show("b.mp4", attributes='poster="/t/b.png"')
    one.site["/v/b.mp4"], one.site["/t/b.png"] = one.site.routes["/v/a.mp4"], png()
    one.out.mkdir()
    (one.out / "pages.xml").write_text(urlset(f"{one.site.url}/"))
    vidmap("crawl", one.site.url, "-o", one.out, "--no-external", *flags)
    (frame,) = one.frames()
    for name in ("jsonl", "sitemap"):
        vidmap("export", "-o", one.out, "--format", name, "--include", "/w/b")
        assert one.frames() == [frame]


def test_a_file_that_is_signed_anew_keeps_its_frame(one):
    one.show("a.mp4?Expires=1900000000&Signature=a")
    frame = one.crawl()["a"]["thumbnail_loc"]
    one.show("a.mp4?Expires=1900086400&Signature=b")
    one.site["/v/a.mp4"] = Answer("", 403)
    assert one.crawl()["a"]["thumbnail_loc"] == frame and len(one.frames()) == 1


def test_a_frame_that_became_the_poster_stays(one):
    url = one.crawl()["a"]["thumbnail_loc"]
    one.site[url.removeprefix(one.site.url)] = png()
    one.show("a.mp4", attributes=f'poster="{url}"')
    assert one.picture(one.crawl()["a"]).halves == (RED, BLUE)


def test_export_needs_neither_the_site_nor_the_decoder(one, vidmap, tmp_path, without_av):
    staged = one.crawl("--public-url", PUBLIC, "--output-url", f"{PUBLIC}/maps/")
    assert staged["a"]["thumbnail_loc"] == f"{PUBLIC}/maps/video-thumbnails/{one.frames()[0]}"
    one.site.hits.clear()
    vidmap("export", "-o", "again", env=without_av)
    assert contents(tmp_path / "again") == contents(one.out) and one.site.hits == []
    vidmap("export", "-o", "feed", "--format", "mrss")
    assert 'width="320" height="180"' in (tmp_path / "feed/video-feed.xml").read_text()


def test_no_frame_is_taken_without_checks_or_the_extra(one, vidmap, without_av):
    assert one.crawl("--no-check", status=3) == {}
    assert "/v/a.mp4" not in one.site.paths()
    done = vidmap("crawl", one.site.url, "--no-external", env=without_av, status=3)
    assert "vidmap[media]" in done.stderr


def test_a_frame_must_be_open_to_googlebot(one):
    one.site["/robots.txt"] = "User-agent: Googlebot-Image\nDisallow: /video-thumbnails/"
    assert one.crawl(status=3) == {} and one.frames() == []
    assert "video-thumbnails" in one.findings("a")["thumbnail-blocked"]


def test_an_audit_counts_a_frame_only_once_it_is_published(vidmap, tmp_path):
    dist = tmp_path / "dist"
    (dist / "v").mkdir(parents=True)
    write_large(dist / "v/a.mp4", 2)
    (dist / "index.html").write_text(page())
    (dist / "a.html").write_text(video_page("a").replace(' poster="/t/a.png"', ""))
    flags = ("dist", "--public-url", PUBLIC, "--no-external")

    def audited(status):
        report = json.loads(vidmap("audit", *flags, "--json", status=status).stdout)
        return {finding["rule"] for finding in report["findings"]}

    vidmap("crawl", *flags, "-o", "elsewhere")
    assert "missing-thumbnail" in audited(status=1)
    assert "1 thumbnail taken" in vidmap("crawl", *flags, "-o", "dist").stdout
    frame = listed(dist, PUBLIC)["/a.html"][0]["thumbnail_loc"].removeprefix(f"{PUBLIC}/")
    assert Picture((dist / frame).read_bytes()).size == (640, 360)
    assert "only-in-sitemap" in audited(status=0)
