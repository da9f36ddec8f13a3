"""`submit` against mocks of IndexNow and Search Console. No test reaches a real service."""

import gzip
import json
import shutil
import sys
import threading

import pytest

import vidmap as api
from exporters.engines import indexnow as protocol
from tests.support.engines import ACCOUNT, KEY, TOKEN, Google, IndexNow, google_error
from tests.support.pages import (
    add_videos,
    contents,
    json_ld,
    links,
    page,
    sitemap_index,
    urlset,
    video_page,
)
from tests.support.server import Answer


class Deployment:
    """A site of eight videos that serves a copy of its output folder, and both engines."""

    def __init__(self, site, serve, folder):
        self.site, self.out, self.state = site, folder / "out", folder / "state.sqlite"
        self.indexnow, self.google = IndexNow(serve()), Google(serve(etags=False), folder)
        self.google.properties[f"{site.url}/"] = "siteFullUser"
        self.pages = [site.url + path for path in add_videos(site, 8)]

    def crawl(self, target=None, **options):
        usual = {"no_check": True, "no_external": True, "indexnow_key": KEY}
        api.crawl(target or self.site.url, out=self.out, state=self.state, **usual | options)

    def deploy(self, folder=""):
        for name, content in contents(self.out).items():
            self.site[f"/{folder}{name}"] = content

    def publish(self, **options):
        self.crawl(**options)
        self.deploy()

    def submit(self, **options):
        endpoints = {
            "indexnow_endpoint": self.indexnow.endpoint,
            "google_endpoint": self.google.endpoint,
        }
        return api.submit(state=self.state, **{"indexnow_key": KEY} | endpoints | options)

    def refusal(self, **options):
        with pytest.raises(api.Error) as raised:
            self.submit(**options)
        assert raised.value.exit_status == 3 and KEY not in str(raised.value)
        return str(raised.value)

    @property
    def arguments(self):
        endpoints = (
            "--indexnow-endpoint",
            self.indexnow.endpoint,
            "--google-endpoint",
            self.google.endpoint,
        )
        return "submit", "--state", self.state, "--indexnow-key", KEY, *endpoints


@pytest.fixture
def live(site, serve, tmp_path, monkeypatch):
    deployment = Deployment(site, serve, tmp_path)
    for name, value in (deployment.google.env | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("googleapiclient.http.random.random", lambda: 0)
    monkeypatch.chdir(tmp_path)
    return deployment


def test_each_change_is_sent_once_and_only_when_it_is_live(live, site):
    live.crawl()
    assert "is not there" in live.refusal()
    live.deploy()
    assert live.submit(indexnow_key=None).pages == 8 and not live.indexnow.batches
    assert live.submit().indexnow.sent == 8 and live.indexnow.take() == live.pages
    assert live.submit().indexnow.sent == 0 and not live.indexnow.batches

    del site["/w/0"]
    live.crawl()
    site["/w/1"] = video_page(1).replace("Knot 1", "A better knot")
    site["/w/2"], site["/new"] = video_page(2, links("/new")), video_page("new")
    live.crawl()
    assert "has other content" in live.refusal(search_console=True)
    assert not live.indexnow.batches and not live.google.sitemaps
    live.deploy()
    counts = live.submit().indexnow
    assert (counts.added, counts.changed, counts.removed) == (1, 1, 1)
    assert live.indexnow.take() == [f"{site.url}/new", *live.pages[:2]]
    assert live.submit().indexnow.sent == 0


def test_a_new_signature_or_view_count_is_no_change(live, site):
    for night in (1, 2):
        thumbnail = f"{site.url}/t.png?Expires=9{night}99999999&Signature=s{night}"
        markup = json_ld(
            name="Knot", contentUrl="/v/0.mp4", thumbnailUrl=thumbnail, interactionCount=night
        )
        site["/w/0"] = page('<video controls src="/v/0.mp4"></video>', head=markup)
        live.publish()
        sent = live.submit().indexnow.sent
    assert b"view_count>2<" in contents(live.out)["video-sitemap.xml"] and sent == 0


def test_the_deploy_may_reformat_the_sitemap_or_leave_no_folder_behind(live, site):
    live.publish()
    sitemap = site.routes["/video-sitemap.xml"]
    site["/video-sitemap.xml"] = gzip.compress(sitemap.replace(b"\n", b"\r\n"))
    assert live.submit(indexnow_key=None).pages == 8
    for wrong in (page("The home page"), sitemap[:-40], urlset()):
        site["/video-sitemap.xml"] = wrong
        assert "not the published one" in live.refusal()
    site["/video-sitemap.xml"] = sitemap
    shutil.rmtree(live.out)
    assert live.submit().indexnow.sent == 8


def test_every_part_of_a_merged_index_must_be_live(live, site):
    live.out.mkdir()
    (live.out / "sitemap.xml").write_text(sitemap_index(f"{site.url}/pages.xml"))
    (live.out / "pages.xml").write_text(urlset(f"{site.url}/", *live.pages[:3]))
    live.publish(merge_into=live.out / "sitemap.xml")
    site["/pages.xml"] = urlset(f"{site.url}/", *live.pages[:3])
    assert "pages.xml has other content" in live.refusal()
    live.deploy()
    live.submit(search_console=True)
    assert live.indexnow.take() == live.pages
    assert list(live.google.sitemaps) == [f"{site.url}/sitemap.xml"]


def test_the_key_file_must_be_live_where_it_covers_the_pages(live, site):
    live.publish(indexnow_key=None)
    assert "vidmap crawl" in live.refusal()
    site[f"/{KEY}.txt"] = page("The home page")
    assert "has other content" in live.refusal()
    live.crawl(output_url=f"{site.url}/maps/")
    live.deploy("maps/")
    assert "site's root" in live.refusal() and not live.indexnow.batches
    site[f"/{KEY}.txt"] = f"{KEY}\r\n"
    assert live.submit().indexnow.sent == 8


@pytest.mark.parametrize("status", [302, 403, 429])
def test_after_a_refusal_only_the_rest_is_sent(live, monkeypatch, status):
    monkeypatch.setattr(protocol, "MAX_URLS", 3)
    live.publish()
    live.indexnow.interfere = lambda accepted: accepted == 1 and status
    assert f"HTTP {status}" in live.refusal(search_console=True)
    assert live.google.sitemaps and len(live.indexnow.batches) == 1
    live.indexnow.interfere = lambda accepted: None
    assert live.submit().indexnow.sent == 5 and live.indexnow.take() == live.pages


def test_indexnows_own_reason_is_passed_on(live):
    live.publish()
    for status, code, may_pass in (
        (403, "SiteVerificationNotCompleted", True),
        (403, "UserForbiddedToAccessSite", False),
        (410, "Gone", False),
    ):
        answer = Answer(json.dumps({"errorCode": code, "message": f"It says {code}"}), status)
        live.indexnow.interfere = lambda accepted, answer=answer: answer
        said = live.refusal()
        assert f"It says {code}" in said and ("Try again" in said) is may_pass


def test_no_request_has_over_ten_thousand_urls():
    changes = protocol.page_changes({"gone": "1"}, {str(n): "1" for n in range(20_000)})
    assert [len(urls) for urls in changes.batches()] == [10_000, 10_000, 1]


def test_a_kill_loses_no_change(live, vidmap, tmp_path):
    live.publish()
    (tmp_path / "sitecustomize.py").write_text(
        "from exporters.engines import indexnow; indexnow.MAX_URLS = 3"
    )
    arrived, killed = threading.Event(), threading.Event()

    def hang(accepted):
        if accepted == 1 and not killed.is_set():
            arrived.set()
            return killed.wait(60) and 500
        return None

    live.indexnow.interfere = hang
    with vidmap.start(*live.arguments, env={"PYTHONPATH": str(tmp_path)}) as process:
        assert arrived.wait(60)
        process.kill()
    killed.set()
    assert live.submit().indexnow.sent == 5 and live.indexnow.take() == live.pages


def test_google_gets_the_sitemap_and_its_status_is_shown(live, site, vidmap, tmp_path):
    live.publish()
    live.google.status = {
        "lastDownloaded": "2026-03-01T04:00:00.000Z",
        "errors": "1",
        "warnings": "0",
        "contents": [{"type": "web", "submitted": "9"}, {"type": "video", "submitted": "7"}],
    }
    done = vidmap(*live.arguments, "--search-console", "--json", "-v", env=live.google.env)
    assert live.google.sitemaps == {f"{site.url}/video-sitemap.xml": f"{site.url}/"}
    assert "2026-03-01, and found 7 videos, 1 error and 0 warnings" in done.stderr
    assert json.loads(done.stdout)["indexnow"] == {
        "added": 8,
        "changed": 0,
        "removed": 0,
        "sent": 8,
    }
    assert TOKEN not in done.stdout + done.stderr
    assert not any(TOKEN.encode() in content for content in contents(tmp_path).values())


def test_googles_refusals_name_their_cause(live, site):
    live.publish()
    live.google.properties[f"{site.url}/"] = "siteRestrictedUser"
    assert f"Add {ACCOUNT}" in live.refusal(search_console=True)
    assert live.indexnow.take() == live.pages
    live.google.properties[f"{site.url}/"] = "siteOwner"
    live.google.failures["submit"] = google_error(429, "rateLimitExceeded")
    assert "quota" in live.refusal(search_console=True)
    live.google.failures = {"get": google_error(404, "notFound")}
    assert live.submit(search_console=True).search_console.status is None


def test_only_the_public_urls_of_a_staging_site_are_sent(live, site, serve, monkeypatch):
    staging = serve()
    add_videos(staging, 8)
    monkeypatch.setenv("VIDMAP_AUTH", "user:secret")
    live.publish(target=staging.url, public_url=site.url, staging=True)
    staging.hits.clear()
    live.submit(target=staging.url)
    assert live.indexnow.take() == live.pages
    assert not staging.hits and not any(hit.headers["Authorization"] for hit in site.hits)


def test_a_site_that_is_private_or_closed_is_not_sent(live, site, serve, monkeypatch):
    live.publish()
    proxy = serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    assert "--public-url" in live.refusal(indexnow_endpoint="http://engine.test/indexnow")
    site["/video-sitemap.xml"] = Answer(status=401)
    assert "HTTP 401" in live.refusal()
    assert not proxy.hits and not live.indexnow.batches


def test_wrong_usage_is_told_before_any_request(live, site, monkeypatch):
    monkeypatch.setitem(sys.modules, "googleapiclient", None)
    for attempt, cause in [
        (lambda: live.crawl(indexnow_key="../a-long-key"), "8 to 128"),
        (lambda: live.submit(indexnow_key="short"), "8 to 128"),
        (lambda: live.submit(indexnow_endpoint="ftp://127.0.0.1/"), "indexnow_endpoint"),
        (lambda: live.submit(search_console=True), "google extra"),
    ]:
        with pytest.raises(api.Error, match=cause) as raised:
            attempt()
        assert raised.value.exit_status == 2
    assert not site.hits
