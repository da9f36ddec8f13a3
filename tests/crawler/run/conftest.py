import time
from pathlib import Path

import pytest

import vidmap
from pipelines.values.durations import DAY
from tests.support.pages import listed


class Runs:
    """vidmap's commands on one site and one state, run in this process."""

    def __init__(self, site):
        self.site = site
        self.error = None

    def crawl(self, out="out", start="", **options):
        self.site.hits.clear()
        options = {"no_check": True, "no_external": True} | options
        return self._run(vidmap.crawl, self.site.url + start, out=out, **options)

    def export(self, out="out", **options):
        return self._run(vidmap.export, None, out=out, **options)

    def audit(self, **options):
        return self._run(vidmap.audit, self.site.url, no_check=True, no_external=True, **options)

    def listed(self, out="out"):
        exists = Path(out, "video-sitemap.xml").exists()
        return listed(Path(out), self.site.url) if exists else {}

    def lose_state(self):
        for file in Path().glob("state.sqlite*"):
            file.unlink()

    def _run(self, command, target, **options):
        """Give the result or, if the command fails, None, with its message in `error`."""
        self.error = None
        try:
            return command(target, **{"state": "state.sqlite"} | options)
        except vidmap.Error as error:
            self.error = str(error)
            return None


@pytest.fixture
def runs(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Runs(site)


@pytest.fixture
def pass_days(monkeypatch):
    """A function that moves this process's clock."""
    real_time, passed = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real_time() + sum(passed) * DAY)
    return passed.append
