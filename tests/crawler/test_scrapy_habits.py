"""What a Scrapy developer expects of `scrapy crawl videos`, run from the built wheel."""

import json

import pytest
from scrapy.settings import Settings

from crawler.compatibility import with_scrapy_settings
from crawler.config.options import Options
from pipelines.errors import UsageError
from tests.support.pages import OFFLINE, add_videos, contents, listed, page, video_page

COMPONENTS = """
import asyncio
import json
from pathlib import Path

from scrapy import signals
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest

class Editor:
    def process_item(self, item):
        if int(item["loc"].rpartition("/")[2]) % 2:
            raise DropItem("odd")
        item["title"] = item["title"].upper() + "\\x00" * (item["title"] == "Knot 0")
        return item

class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.1)
        return item

class Broken:
    def process_item(self, item):
        raise ValueError("a fault of the user's")

class PageFilter:
    def process_item(self, item):
        if type(item).__name__ == "PageItem" and item.task.url.endswith("/w/1"):
            raise DropItem("not this page")
        return item

class Middleware:
    def process_request(self, request):
        if request.url.endswith("/w/1"):
            raise IgnoreRequest
        request.headers["X-Mine"] = "yes"

    def process_response(self, request, response):
        return response.replace(body=response.body.replace(b"Knot", b"Hitch"))

class Closer:
    def process_request(self, request):
        if request.url.endswith("/w/1"):
            raise CloseSpider("enough")

class Addon:
    def update_settings(self, settings):
        settings.set("HTTPCACHE_ENABLED", True, "addon")

class Stats:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.write, signals.engine_stopped)
        extension.crawler = crawler
        return extension

    def write(self):
        Path("stats.json").write_text(json.dumps(self.crawler.stats.get_stats(), default=str))
"""


@pytest.fixture
def project(python, site, out, tmp_path):
    """Run `scrapy crawl videos` with settings on top of vidmap's own."""
    (tmp_path / "mine.py").write_text(COMPONENTS)
    python.env["SCRAPY_SETTINGS_MODULE"] = "my_settings"
    python.env["PYTHONDONTWRITEBYTECODE"] = "1"

    def configure(**settings):
        settings = {"EXTENSIONS": {"mine.Stats": 1}} | settings
        lines = [f"{name} = {value!r}" for name, value in settings.items()]
        (tmp_path / "my_settings.py").write_text(
            "\n".join(["from crawler.settings import *", *lines])
        )

    def run(*arguments, status=0, **settings):
        configure(**settings)
        given = {"url": site.url, "out": out, "no_check": 1, "no_external": 1, "_job": 1}
        spider_arguments = (f"-a{name}={value}" for name, value in given.items())
        command = ("-m", "scrapy", "crawl", "videos", *spider_arguments, *arguments)
        return python(*command, status=status)

    run.configure = configure
    run.stats = lambda: json.loads((tmp_path / "stats.json").read_text())
    run.feed = lambda: list(map(json.loads, (tmp_path / "items.jsonl").read_text().splitlines()))
    return run


def test_the_files_are_the_commands_and_the_feed_has_each_video(project, vidmap, site, out):
    add_videos(site, 5)
    vidmap("crawl", site.url, "-o", "direct", "--state=s", "--format=sitemap,jsonl", *OFFLINE)
    done = project("-aformat=sitemap,jsonl", "-O", "items.jsonl")
    assert contents(out) == contents(vidmap.folder / "direct")
    assert project.feed() == list(map(json.loads, (out / "videos.jsonl").read_text().splitlines()))
    assert "listening" not in done.stderr.lower() and "WARNING" not in done.stderr
    stats = project.stats()
    assert (stats["item_scraped_count"], stats["finish_reason"]) == (5, "finished")
    assert stats["downloader/request_count"] >= 6 and "item_dropped_count" not in stats


def test_failures_have_vidmaps_exit_statuses(project, site, tmp_path):
    assert "max_pages" in project("-amax_page=3", status=2).stderr
    (tmp_path / "items.jsonl").write_text("{}")
    assert "DEPTH_LIMIT" in project("-sDEPTH_LIMIT=2", "-O", "items.jsonl", status=2).stderr
    assert project.feed() == [{}]
    assert "FEEDS" in project(FEEDS={"a": {"format": "none"}}, status=2).stderr
    assert "HTTPCACHE" in project(ADDONS={"mine.Addon": 1}, status=2).stderr
    assert not site.hits
    assert "404" in project(status=3).stderr


@pytest.mark.parametrize("priority", [1, 1000])
def test_a_pipeline_edits_and_drops_videos(project, site, out, priority):
    add_videos(site, 20)
    project()
    project("-O", "items.jsonl", ITEM_PIPELINES={"mine.Editor": priority})
    titles = {path: videos[0]["title"] for path, videos in listed(out, site.url).items()}
    assert titles == {f"/w/{number}": f"KNOT {number}" for number in range(0, 20, 2)}
    assert len(project.feed()) == project.stats()["item_dropped_count"] == 10


def test_vidmaps_commands_read_the_same_settings(project, python, site, out, tmp_path):
    add_videos(site, 4)
    feeds = {"items.jsonl": {"format": "jsonlines", "overwrite": True}}
    project.configure(ITEM_PIPELINES={"mine.Editor": 300}, FEEDS=feeds)
    python("-m", "vidmap", "crawl", site.url, "-o", out, *OFFLINE)
    python("-m", "vidmap", "export", "-o", "exported")
    python("-m", "vidmap", "audit", site.url, *OFFLINE, "--fail-on=never")
    assert list(listed(out, site.url)) == ["/w/0", "/w/2"]
    assert contents(tmp_path / "exported") == contents(out)
    assert len(project.feed()) == 2


def test_a_pipeline_that_fails_publishes_nothing(project, python, site, out):
    add_videos(site, 2)
    project.configure(ITEM_PIPELINES={"mine.Broken": 300})
    with python.start("-m", "vidmap", "crawl", site.url, "-o", out, *OFFLINE) as process:
        assert "a fault of the user's" in process.communicate()[1]
    assert process.returncode == 3 and not list(out.glob("*.xml"))


def test_a_spider_that_cannot_start_is_a_failure(project, python, site):
    project.configure(ITEM_PIPELINES={"mine.Misspelled": 300})
    with python.start("-m", "scrapy", "crawl", "videos", f"-aurl={site.url}") as process:
        assert "Misspelled" in process.communicate()[1]
    assert process.returncode == 3


def test_a_pipeline_before_the_store_can_drop_pages(project, site, out):
    add_videos(site, 3)
    project(ITEM_PIPELINES={"mine.PageFilter": -15})
    assert list(listed(out, site.url)) == ["/w/0", "/w/2"]


def test_a_downloader_middleware_sees_every_request(project, site, out):
    add_videos(site, 3)
    project(DOWNLOADER_MIDDLEWARES={"mine.Middleware": 543}, USER_AGENT="mine/1")
    assert {(hit.headers["X-Mine"], hit.headers["User-Agent"]) for hit in site.hits} == {
        ("yes", "mine/1")
    }
    assert [videos[0]["title"] for videos in listed(out).values()] == ["Hitch 0", "Hitch 2"]


def test_a_spider_that_is_closed_early_publishes_nothing(project, site, out):
    add_videos(site, 3)
    done = project(DOWNLOADER_MIDDLEWARES={"mine.Closer": 543}, status=3)
    assert "closed early (enough)" in done.stderr and not list(out.glob("*.xml"))


def test_a_page_count_is_a_limited_run(project, site, out):
    add_videos(site, 30)
    project("-O", "items.jsonl", "-sCLOSESPIDER_PAGECOUNT=3")
    assert len(project.feed()) == len(listed(out)) == 2
    assert project.stats()["finish_reason"] == "closespider_pagecount"


def test_an_item_count_cuts_the_feed_and_not_the_sitemap(project, site, out):
    add_videos(site, 100)
    project()
    before = contents(out)
    site.hits.clear()
    project("-O", "items.jsonl", "-sCLOSESPIDER_ITEMCOUNT=5")
    assert 5 <= len(project.feed()) < 10 and len(site.hits) < 60
    assert contents(out) == before
    assert project.stats()["finish_reason"] == "closespider_itemcount"


def test_a_spider_that_closes_while_items_are_in_a_pipeline_publishes_nothing(project, site, out):
    add_videos(site, 3)
    project("-sCLOSESPIDER_ITEMCOUNT=2", ITEM_PIPELINES={"mine.Slow": 300})
    assert not list(out.glob("*.xml"))


def test_a_run_of_pages_without_video_ends_the_fetching(project, site, out):
    add_videos(site, 2)
    site["/w/0"] = video_page(0, '<a href="/text/a">a</a>')
    site.fallback = lambda hit: page(f'<a href="{hit.path}{"xyz"[len(hit.path) % 3]}">next</a>')
    project("-sCLOSESPIDER_PAGECOUNT_NO_ITEM=5")
    assert len(listed(out)) == 2
    assert project.stats()["finish_reason"] == "closespider_pagecount_no_item"


@pytest.mark.parametrize(
    "settings",
    [
        {"ROBOTSTXT_OBEY": False},
        {"RETRY_TIMES": 5},
        {"JOBDIR": "jobs"},
        {"ITEM_PIPELINES": {"mine.TooLate": 20_000}},
        {"HTTPCACHE_ENABLED": "1"},
        {"ITEM_PIPELINES": {"pipelines.persist.StorePipeline": None}},
        {"DOWNLOADER_MIDDLEWARES": {"scrapy.downloadermiddlewares.retry.RetryMiddleware": 550}},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_setting_that_cannot_be_honoured_is_refused_by_name(settings):
    with pytest.raises(UsageError, match=next(iter(settings))):
        with_scrapy_settings(Options(), Settings(settings))


def test_settings_that_stand_for_options():
    settings = {"ROBOTSTXT_OBEY": True, "CLOSESPIDER_TIMEOUT": "60", "CLOSESPIDER_PAGECOUNT": 50}
    settings |= {"CONCURRENT_REQUESTS": 1000, "DOWNLOAD_TIMEOUT": 5, "USER_AGENT": "theirs"}
    given = Options(max_pages=10, user_agent="mine")
    assert with_scrapy_settings(given, Settings(settings)) == Options(
        max_pages=10, max_time=60, timeout=5, user_agent="mine"
    )
