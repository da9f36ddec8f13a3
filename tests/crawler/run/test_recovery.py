"""What the runs after a bad night, a lost state file or a mix-up publish."""

import shutil
from urllib.parse import parse_qs, urlsplit

from tests.support.pages import OFFLINE, add_videos, contents, links, listed, page, png, urlset
from tests.support.server import Answer, redirect

BACK_SOON = page("We are back soon.", "Back soon")


def test_a_back_soon_page_does_not_pass_the_guard_in_slices(crawl, site, out):
    add_videos(site, 40)
    crawl()
    before = contents(out)
    site.routes, site.fallback = {}, BACK_SOON
    for _ in range(3):
        crawl("--max-pages", 9, status=3)
        assert "page loads without it" in crawl.done.stderr
        assert contents(out) == before


def test_a_short_run_removes_what_it_proves_gone(crawl, site):
    paths = add_videos(site, 40)
    crawl()
    for path in paths[:6]:
        site[path] = Answer("", 404)
    assert set(crawl("--max-pages", 9)) == set(paths[6:])


def test_a_bad_night_is_no_proof_for_the_next_short_run(crawl, site):
    paths = add_videos(site, 20)
    crawl()
    routes, site.routes, site.fallback = site.routes, {}, BACK_SOON
    crawl(status=3)
    site.routes = routes
    assert set(crawl("--max-pages", 18)) == set(paths)


def test_a_temporary_redirect_to_another_host_does_not_move_the_site(crawl, serve, site):
    paths = add_videos(site, 6)
    crawl()
    home, elsewhere = site.routes["/"], serve()
    elsewhere.fallback = BACK_SOON
    site["/"] = redirect(elsewhere.url, 302)
    crawl(status=3)
    assert "redirects temporarily" in crawl.done.stderr
    site["/"] = home
    assert set(crawl("--max-pages", 2)) == set(paths)


def test_another_sites_state_file_is_refused(vidmap, serve, site, out):
    paths, other = add_videos(site, 3), serve(host="127.0.0.2")
    add_videos(other, 1)
    state = ("--state", "site.sqlite")
    vidmap("crawl", site.url, *state, *OFFLINE, "--public-url", "https://example.com")
    for command in (("crawl", *OFFLINE), ("export",)):
        done = vidmap(*command, other.url, *state, "-o", "other", status=3)
        assert "belongs to https://example.com/" in done.stderr
    vidmap("export", *state, "-o", out)
    assert list(listed(out, "https://example.com")) == paths


def test_a_lost_state_and_a_silent_host_remove_nothing(vidmap, serve, site, out, tmp_path):
    host, limited = serve(), set()

    def look_up(hit):
        if parse_qs(urlsplit(hit.path).query)["url"][0][-1] in limited:
            return Answer("", 429, {"Retry-After": "0"})
        return f'{{"type": "video", "title": "Knot", "thumbnail_url": "{host.url}/t.png"}}'

    host["/oembed"], host["/t.png"] = look_up, png()
    (tmp_path / "vidmap.toml").write_text(
        f"""
        [providers.club]
        hosts = ["127.0.0.1"]
        embeds = ['^/embed/(?P<id>\\w+)']
        player = "{host.url}/embed/{{id}}"
        oembed = "{host.url}/oembed"
        """
    )
    site["/"] = page(links("/a", "/b"))
    for name in "ab":
        site[f"/{name}"] = page(f'<iframe src="{host.url}/embed/{name}"></iframe>', name)
    vidmap("crawl", site.url, "-o", out)
    shutil.rmtree(tmp_path / "state")
    limited.add("a")
    vidmap("crawl", site.url, "-o", out)
    assert list(listed(out, site.url)) == ["/a", "/b"]


def test_its_own_sitemap_is_not_the_sites_word_on_dates(crawl, site, out):
    paths = add_videos(site, 4)
    site["/robots.txt"] = f"Sitemap: {site.url}/video-sitemap.xml\nSitemap: {site.url}/pages.xml"
    site["/pages.xml"] = urlset(*((site.url + path, "2024-05-01") for path in paths))
    crawl()
    site["/video-sitemap.xml"] = (out / "video-sitemap.xml").read_text()
    site["/pages.xml"] = urlset((site.url + paths[0], "2023-01-01"))
    crawl()
    written = (out / "video-sitemap.xml").read_text()
    assert ("2023-01-01" in written, "2024-05-01" in written) == (True, False)


def test_a_changed_page_goes_first_whichever_sitemap_says_so(crawl, site):
    paths = add_videos(site, 8)
    site["/robots.txt"] = f"Sitemap: {site.url}/a.xml\nSitemap: {site.url}/b.xml"
    site["/a.xml"] = urlset(*((site.url + path, "2020-01-01") for path in paths))
    site["/b.xml"] = urlset(*((site.url + path, "2024-05-01") for path in paths))
    crawl()
    site["/b.xml"] = urlset(
        *((site.url + path, "2024-05-01") for path in paths[:-1]),
        (site.url + paths[-1], "2024-06-01"),
    )
    # Requests that are sent together may arrive in any order.
    crawl("--trust-lastmod", "--concurrency", 1)
    changed, _sample = (path for path in site.paths() if path in paths)
    assert changed == paths[-1]
