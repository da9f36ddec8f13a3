import sqlite3
from contextlib import closing

import pytest

import vidmap
from tests.support.pages import listed


class Nights:
    """Crawls one site again and again in this process, with one state file."""

    def __init__(self, site, folder):
        self.site, self.out, self.state = site, folder / "out", folder / "state.sqlite"

    def __call__(self, target=None, **options):
        """Give what is listed, by path."""
        self.site.hits.clear()
        options = {"out": self.out, "state": self.state, "no_external": True} | options
        self.report = vidmap.crawl(target or self.site.url, **options)
        return listed(options["out"], options.get("public_url", self.site.url))

    def requests(self, prefix=""):
        return [path for path in self.site.paths() if path.startswith(prefix)]

    def sql(self, statement):
        with closing(sqlite3.connect(self.state)) as db, db:
            return db.execute(statement).fetchall()

    @property
    def rows(self):
        return self.sql("SELECT count(*) FROM tasks")[0][0]


@pytest.fixture
def night(site, tmp_path):
    return Nights(site, tmp_path)
