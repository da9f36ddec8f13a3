import gzip
import json
import zlib

import brotli
from lxml import etree

from tests.support.pages import (
    OFFLINE,
    add_videos,
    gzipped,
    json_ld,
    links,
    listed,
    page,
    sitemap_index,
    urlset,
    video_page,
)
from tests.support.reference import official_schema
from tests.support.server import Answer, redirect


def test_a_host_name_is_all_that_is_needed(vidmap, site, tmp_path):
    paths = add_videos(site, 3)
    done = vidmap("crawl", site.host)
    assert list(listed(tmp_path, site.url)) == paths
    assert listed(tmp_path, site.url)["/w/0"] == [
        {
            "thumbnail_loc": f"{site.url}/t/0.png",
            "title": "Knot 0",
            "description": "All about Knot 0.",
            "content_loc": f"{site.url}/v/0.mp4",
        }
    ]
    assert f"Sitemap: {site.url}/video-sitemap.xml" in done.stdout
    assert sorted(site.paths()) == sorted(set(site.paths()))
    assert all("vidmap" in hit.headers["User-Agent"] for hit in site.hits)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["state", "video-sitemap.xml"]


def test_every_kind_of_sitemap_feeds_the_crawl(crawl, site):
    site["/"] = page(head='<link rel="alternate" type="application/atom+xml" href="/atom">')
    for name in "abcdef":
        site[f"/{name}"] = video_page(name)
    children = ("/index", "/zipped.html", "/list", "/rss", "/cut", "/gone")
    site["/robots.txt"] = f"Sitemap: {site.url}/index\n"
    site["/index"] = sitemap_index(*(site.url + child for child in children))
    site["/zipped.html"] = gzip.compress(urlset(f"{site.url}/a").encode())
    site["/list"] = f"{site.url}/b\nhttp://127.0.0.2:9/elsewhere\n"
    site["/rss"] = gzipped(f"<rss><channel><item><link>{site.url}/c</link></item></channel></rss>")
    site["/atom"] = (
        f'<feed xmlns="http://www.w3.org/2005/Atom">'
        f'<entry><link href="{site.url}/d"/></entry></feed>'
    )
    site["/cut"] = urlset(f"{site.url}/e", "/x")[:-30]
    site["/sitemap.xml"] = urlset(f"{site.url}/f")
    assert list(crawl("--json")) == [f"/{name}" for name in "abcdef"]
    assert site.paths().count("/index") == 1
    findings = json.loads(crawl.done.stdout)["findings"]
    unreadable = [each["url"] for each in findings if each["rule"].startswith("sitemap-")]
    assert unreadable == [f"{site.url}/cut", f"{site.url}/gone"]


def test_a_large_index_queues_each_page_once(crawl, site):
    site["/"] = video_page("a")
    site["/sitemap.xml"] = sitemap_index(*(f"{site.url}/part-{n}" for n in range(8)))
    for part in range(8):
        site[f"/part-{part}"] = urlset(*(f"{site.url}/{part * 2000 + n}" for n in range(4000)))
    crawl("--max-pages", 1, "--json")
    assert json.loads(crawl.done.stdout)["pages"]["pending"] == 18_000


def test_a_sitemap_can_be_the_start(vidmap, site, out):
    site["/map.xml"] = urlset(f"{site.url}/a")
    site["/a"] = video_page("a")
    vidmap("crawl", f"{site.url}/map.xml", "-o", out, *OFFLINE)
    assert list(listed(out, site.url)) == ["/a"]


def test_the_scope_is_where_the_start_url_lands(vidmap, serve, out):
    old, new, other = serve(), serve(), serve()
    old.fallback = lambda hit: redirect(new.url + hit.path)
    new["/"] = page(links("/a", f"{old.url}/b", f"{other.url}/c", "/away", "ftp://x/", "http://["))
    new["/a"], new["/b"], other["/c"] = video_page("a"), video_page("b"), video_page("c")
    new["/away"] = redirect(f"{other.url}/c")
    vidmap("crawl", old.url, "-o", out, *OFFLINE)
    assert list(listed(out, new.url)) == ["/a", "/b"]
    assert not other.hits


def test_a_move_to_another_host_is_published_only_when_forced(crawl, vidmap, site, serve, out):
    paths = add_videos(site, 8)
    crawl()
    new = serve()
    new.routes, site.routes = site.routes, {}
    assert "another site" in vidmap("crawl", new.url, "-o", out, *OFFLINE, status=3).stderr
    site.fallback = lambda hit: redirect(new.url + hit.path)
    assert list(crawl(status=3)) == paths and "--force" in crawl.done.stderr
    crawl("--force")
    assert list(listed(out, new.url)) == paths


def test_only_indexable_canonical_pages_are_listed(crawl, site):
    canonical = f'<link rel="canonical" href="{site.url}/w/a">'
    pages = {
        "/w/a": video_page("a", head=canonical),
        "/amp/w/a": video_page("a", head=canonical),
        "/by-header": Answer(video_page("a"), headers={"Link": '</w/a>; rel="canonical"'}),
        "/moved": redirect("/w/b"),
        "/refresh": video_page("r", head='<meta http-equiv="refresh" content="0; url=/w/c">'),
        "/refresh-header": Answer(video_page("q"), headers={"Refresh": "0; URL=/w/c"}),
        "/meta": video_page("m", head='<meta name="ROBOTS" content="NoIndex">'),
        "/header": Answer(video_page("h"), headers={"X-Robots-Tag": "googlebot: none"}),
        "/bing": Answer(video_page("g"), headers={"X-Robots-Tag": "bingbot: noindex"}),
        "/broken": video_page("k", head='<link rel="canonical" href="/nowhere">'),
        "/blocked": video_page("x"),
        "/missing": Answer(video_page("y"), 404),
    }
    site.routes |= pages | {"/w/b": video_page("b"), "/w/c": video_page("c")}
    site["/"] = page(links(*pages, "/w/a?ref=nav", "/w/b?utm_source=x#top"))
    site["/robots.txt"] = "User-agent: Googlebot\nDisallow: /blocked\n"
    assert list(crawl()) == ["/bing", "/broken", "/w/a", "/w/b", "/w/c"]


def test_base_and_non_ascii_urls(crawl, site):
    site["/"] = page(links("café", "caf%c3%a9", "a b", "50%", "q?x[]=1"), head='<base href="/d/">')
    paths = ["/d/50%25", "/d/a%20b", "/d/caf%C3%A9", "/d/q?x%5B%5D=1"]
    for number, path in enumerate(paths):
        site[path] = video_page(number)
    assert list(crawl()) == paths
    assert site.paths().count("/d/caf%C3%A9") == 1


def test_the_sitemap_passes_the_official_schema(crawl, site, out):
    schema = official_schema()
    markup = json_ld(
        name="Rope\b work\0 &amp; Ship&rsquo;s",
        description="Tie a bowline.",
        thumbnailUrl="/t/a.jpg",
        contentUrl="/v/a.mp4",
        uploadDate="Tue, 05 Mar 2024 09:30:00 +0100",
        duration="PT1H2M3S",
        isAccessibleForFree=False,
    )
    site["/"] = page('<script type="application/ld+json">{oops</script>' + markup)
    [video] = crawl()["/"]
    schema.assertValid(etree.parse(out / "video-sitemap.xml"))
    assert video["title"] == "Rope work & Ship\u2019s"
    assert (video["duration"], video["requires_subscription"]) == ("3723", "yes")
    assert video["publication_date"] == "2024-03-05T09:30:00+01:00"


def test_every_content_coding_and_charset_is_read(crawl, site):
    text = video_page("a").encode()
    site["/"] = page(links("/br", "/deflate", "/gzip", "/latin", "/twice"))
    for path, coding, body in (
        ("/br", "br", brotli.compress(text.replace(b"a.", b"1."))),
        ("/deflate", "deflate", zlib.compress(text.replace(b"a.", b"2."))),
        ("/gzip", "gzip", gzip.compress(text.replace(b"a.", b"3."))),
        ("/twice", "gzip", gzip.compress(text[:99]) + gzip.compress(text[99:])),
    ):
        site[path] = Answer(body, headers={"Content-Encoding": coding})
    latin = {"Content-Type": "text/html; charset=iso-8859-1"}
    site["/latin"] = Answer(video_page("é").encode("latin-1"), headers=latin)
    found = crawl()
    assert list(found) == ["/br", "/deflate", "/gzip", "/latin", "/twice"]
    assert found["/latin"][0]["title"] == "Knot é"


def test_other_files_are_dropped_at_their_headers(crawl, site):
    sent = []

    def download():
        for _ in range(2000):
            sent.append(1)
            yield bytes(100_000)

    add_videos(site, 1)
    site["/"] = page(links("/w/0", "/download", "/photo.jpg"))
    site["/download"] = Answer(download(), headers={"Content-Type": "application/zip"})
    assert list(crawl()) == ["/w/0"]
    assert 0 < len(sent) < 200
    assert "/photo.jpg" not in site.paths()


def test_a_thumbnail_that_leads_where_google_may_not_go_gives_way(vidmap, site, out):
    add_videos(site, 1)
    site["/w/0"] = video_page(0, head='<meta property="og:image" content="/open.png">')
    site["/open.png"] = site["/closed/0.png"] = site.routes["/t/0.png"]
    site["/t/0.png"] = redirect("/closed/0.png")
    site["/robots.txt"] = "User-agent: Googlebot-Image\nDisallow: /closed/"
    vidmap("crawl", site.url, "-o", out)
    assert listed(out, site.url)["/w/0"][0]["thumbnail_loc"] == f"{site.url}/open.png"


def test_broken_output_streams_do_not_stop_the_work(vidmap, site, out):
    add_videos(site, 1)
    program, vidmap.path = vidmap.path, "sh"
    command = f"{program} crawl {site.url} -o {out} --no-check"
    vidmap("-c", f"{command} 2>/dev/full >&-")
    assert list(listed(out, site.url)) == ["/w/0"]
    assert vidmap("-c", f"({command}; echo $? >&2) | true").stderr.endswith("0\n")
    assert "standard output" in vidmap("-c", f"{command} --json >/dev/full", status=3).stderr


def test_include_and_exclude(crawl, site):
    add_videos(site, 12)
    assert list(crawl("--include", "/w/1*", "--exclude", "/w/11$")) == ["/w/1", "/w/10"]
    assert sorted(path for path in site.paths() if path.startswith("/w")) == ["/w/1", "/w/10"]
    found = crawl("--exclude", r"^/w/\d$", "--forget", "include")
    assert list(found) == ["/w/10", "/w/11"]
