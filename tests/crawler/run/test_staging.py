import base64
import gzip
import json
from urllib.parse import quote

import pytest

from crawler.config.scope import Scope
from tests.support.pages import (
    MP4,
    OFFLINE,
    add_videos,
    contents,
    json_ld,
    links,
    listed,
    page,
    png,
    urlset,
    video_page,
)
from tests.support.server import Answer, redirect

PUBLIC = "https://www.example.com"
SECRET = "s3cret-word"


def protect(site):
    expected = "Basic " + base64.b64encode(f"staff:{SECRET}".encode()).decode()
    answer = site.answer
    site.answer = lambda hit: (
        answer(hit) if hit.headers["Authorization"] == expected else Answer("", 401)
    )


def test_staging_is_published_under_its_public_address(vidmap, site, out, tmp_path):
    protect(site)
    noindex = '<meta name="robots" content="noindex,nofollow">'
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    site["/"] = page(links("/a", f"{PUBLIC}/b"), head=noindex)
    site["/a"] = video_page("a", head=f'{noindex}<link rel="canonical" href="{PUBLIC}/a">')
    site["/b"] = page(
        json_ld(
            name="B",
            description=f"First shown at {site.url}/b",
            thumbnailUrl=f"{PUBLIC}/t/b.png",
            embedUrl=f"{site.url}/embed?file={quote(site.url, safe='')}%2Fb",
        )
    )
    site["/c"] = video_page("c")
    site["/sitemap.xml"] = urlset(f"{site.url}/c")
    site.routes |= {f"/t/{name}.png": png() for name in "abc"} | {f"/v/{n}.mp4": MP4 for n in "ac"}
    flags = (site.url, "--public-url", PUBLIC, "--no-external", "--state", "s.sqlite")
    secrets = {"VIDMAP_AUTH": f"staff:{SECRET}", "VIDMAP_COOKIE": f"pass={SECRET}"}

    assert "VIDMAP_AUTH" in vidmap("crawl", *flags, "-o", out, status=3).stderr
    assert "--staging" in vidmap("crawl", *flags, "-o", out, status=3, env=secrets).stderr
    runs = [
        vidmap("crawl", *flags, "--staging", "-o", out, "--json", "-v", env=secrets),
        vidmap(
            "audit", *flags, "--staging", "-o", out / "audit", "--fail-on", "never", env=secrets
        ),
        vidmap("export", "--state", "s.sqlite", "-o", out, "--format", "mrss,csv,jsonl"),
    ]
    assert list(listed(out, PUBLIC)) == ["/a", "/b", "/c"]
    assert "/t/b.png" in site.paths(200)
    for text in (*contents(out).values(), *(run.stdout.encode() for run in runs)):
        assert b"127.0.0.1" not in text
    for text in (*contents(tmp_path).values(), *(run.stderr.encode() for run in runs)):
        assert SECRET.encode() not in text


def test_credentials_go_to_the_named_origin_only(vidmap, site, serve, out):
    cdn = serve()
    add_videos(site, 1)
    site["/t/0.png"] = redirect(f"{cdn.url}/t.png", 302)
    cdn["/t.png"] = png()
    target = site.url.replace("//", f"//staff:{SECRET}@")
    done = vidmap("crawl", target, "-o", out, "--header", f"X-Pass: {SECRET}", "--cookie", "a=b")
    sent = ("Authorization", "X-Pass", "Cookie")
    assert all(hit.headers[name] for hit in site.hits for name in sent)
    assert cdn.hits and not any(hit.headers[name] for hit in cdn.hits for name in sent)
    assert SECRET not in done.stdout + done.stderr


def test_an_export_can_move_a_crawl_to_its_public_address(crawl, vidmap, site, tmp_path):
    add_videos(site, 2)
    crawl("--exclude", "/w/1")
    vidmap("export", site.url, "-o", "public", "--public-url", "www.example.com")
    assert list(listed(tmp_path / "public", PUBLIC)) == ["/w/0"]
    assert b"127.0.0.1" not in (tmp_path / "public/video-sitemap.xml").read_bytes()


def test_an_audit_with_credentials_adds_nothing_to_a_crawl_without(crawl, vidmap, site):
    add_videos(site, 5)
    site["/w/0"] = lambda hit: video_page(0) if hit.headers["Cookie"] else Answer("", 401)
    public = crawl()
    vidmap("audit", site.url, *OFFLINE, "--cookie", "member=1", "--fail-on", "never")
    vidmap("audit", site.url, *OFFLINE, "--exclude", "/w/1", "--fail-on", "never")
    assert json.loads(vidmap("export", "-o", "out", "--json").stdout)["listed_videos"] == 4
    assert crawl() == public


@pytest.mark.parametrize(
    ("staged", "published"),
    [
        ("See\nstage.example.com/a", "See\nwww.example.com/a"),
        ("https://stage.example.com:443/v.mp4", f"{PUBLIC}/v.mp4"),
        ("?src=%2F%2Fstage.example.com%2Fv", "?src=%2F%2Fwww.example.com%2Fv"),
        ("?u=https%253A%252F%252Fstage.example.com", "?u=https%253A%252F%252Fwww.example.com"),
        ("?q=parent%3Dstage.example.com", "?q=parent%3Dwww.example.com"),
        ("backstage.example.com", "backstage.example.com"),
        ("https://stage.example.com:4433/", "https://stage.example.com:4433/"),
    ],
)
def test_a_staging_address_is_rewritten_however_it_is_spelled(staged, published):
    scope = Scope("https://stage.example.com/", f"{PUBLIC}/")
    assert scope.publicise(staged, str) == published


@pytest.mark.parametrize("target", ["https://staff:{}/x@localhost", "staff:{}@nowhere"])
def test_a_mistyped_address_is_shown_without_its_password(vidmap, target):
    assert SECRET not in vidmap("crawl", target.format(SECRET), status=2).stderr


def test_a_sitemap_that_breaks_off_shows_no_staging_address(vidmap, site, out):
    add_videos(site, 1)
    video = '<v:video xmlns:v="http://www.google.com/schemas/sitemap-video/1.1"/></url>'
    sitemap = urlset(*(f"{site.url}/w/0?utm_id={n}" for n in range(9000)))
    site["/sitemap.xml"] = gzip.compress(sitemap.replace("</url>", video, 3).encode())[:-100]
    vidmap("audit", site.url, "--public-url", PUBLIC, "-o", out, *OFFLINE, status=1)
    assert b"gzip" in contents(out)["audit.json"]
    assert not any(b"127.0.0.1" in text for text in contents(out).values())


def test_an_international_staging_name_is_rewritten_in_its_own_letters():
    scope = Scope("https://stage.xn--bcher-kva.example/", f"{PUBLIC}/")
    assert scope.publicise("https://stage.bücher.example/v.mp4", str) == f"{PUBLIC}/v.mp4"


def test_overrides_may_name_the_staging_address(vidmap, site, out, tmp_path):
    add_videos(site, 3)
    (tmp_path / "rights.csv").write_text(
        f"page,thumbnail,exclude\n/w/1,{site.url}/t/better.png,\n{site.url}/w/2,,yes\n"
    )
    vidmap("crawl", site.url, *OFFLINE, "--public-url", PUBLIC, "--overrides", "rights.csv")
    vidmap("export", "-o", out)
    thumbnails = {loc: videos[0]["thumbnail_loc"] for loc, videos in listed(out, PUBLIC).items()}
    assert thumbnails == {"/w/0": f"{PUBLIC}/t/0.png", "/w/1": f"{PUBLIC}/t/better.png"}


def test_a_closed_staging_site_still_names_its_sitemaps(crawl, site, out):
    add_videos(site, 1)
    site["/robots.txt"] = f"User-agent: *\nDisallow: /\nSitemap: {site.url}/maps/all.xml"
    site["/maps/all.xml"] = urlset(f"{site.url}/unlinked")
    site["/unlinked"] = video_page("unlinked")
    assert list(crawl("--staging", "--public-url", PUBLIC)) == [
        f"{PUBLIC}/unlinked",
        f"{PUBLIC}/w/0",
    ]
