import os

from tests.conftest import INSTALLED, Program
from tests.support.pages import add_videos, contents
from tests.support.reference import ROOT


def test_scrapy_crawl_writes_the_same_files(crawl, site, out, tmp_path):
    add_videos(site, 5)
    crawl()
    scrapy = Program(ROOT, INSTALLED.with_name("scrapy"))
    scrapy.env |= {"XDG_STATE_HOME": os.fspath(tmp_path)}
    arguments = {"url": site.url, "out": tmp_path / "by-scrapy", "state": tmp_path / "s.sqlite"}
    command = ["crawl", "videos", *(f"-a{name}={value}" for name, value in arguments.items())]
    done = scrapy(*command, "-a_job=1")
    assert contents(tmp_path / "by-scrapy") == contents(out)
    assert "listening" not in done.stderr.lower() and "Deprecat" not in done.stderr
    assert "max_pages" in scrapy(*command, "-amax_page=3", status=2).stderr
    del site["/"]
    assert "404" in scrapy(*command, status=3).stderr
